package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/internal/redact"
	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestRedact(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "redact")
}

func of(texts ...string) redact.Set { return redact.Set{}.With(texts...) }

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

var _ = DescribeTable("Hide", func(text, want string, values ...string) {
	Expect(redact.Set{}.Hide(text)).To(Equal(text))
	Expect(of(values...).Hide(text)).To(Equal(want))
},
	Entry("finds a value inside a longer string", "xsesamex, sesame", "x(hidden)x, (hidden)", "sesame"),
	Entry("finds it in base64", "is "+encoded("sesame!"), "is (hidden)", "sesame!"),
	Entry("finds it in a URL", "db://a:p%40ss+word@host", "db://a:(hidden)@host", "p@ss word"),
	Entry("finds it quoted", `value "a\"b\u003ccd"`, `value "(hidden)"`, `a"b<cd`),
	Entry("finds it quoted twice", `"{\"k\":\"a\\\"bcde\"}"`, `"{\"k\":\"(hidden)\"}"`, `a"bcde`),
	Entry("finds it in YAML", `k: 'it''s mine'`, `k: '(hidden)'`, "it's mine"),
	Entry("finds it without its last newline", "is sesame.", "is (hidden).", "sesame\n"),
	Entry("finds one line of it, but not its punctuation", "{ second line }", "{ (hidden) }", "{\n  first line\n  second line\n}"),
	Entry("finds the password of a URL alone", "bad: p@ssword", "bad: (hidden)", "db://app:p%40ssword@host/app"),
	Entry("takes values that overlap as one", "<abcdefghij>", "<(hidden)>", "abcdefg", "defghij"),
	Entry("takes a value inside another as one", "<abcdefghij>", "<(hidden)>", "abcdefghij", "bcdefg"),
	Entry("finds a short value only as a word", "app: 1 of 10 apps, myapp", "(hidden): (hidden) of 10 apps, myapp", "app", "1"),
	Entry("takes an escape for the end of a word", `a\napp b%3Aapp`, `a\n(hidden) b%3A(hidden)`, "app"),
	Entry("leaves its own marker whole", "(hidden)", "(hidden)", "hidden"),
	Entry("ignores blank values", "a b", "a b", "", " "),
)

var _ = DescribeTable("A supplied text", func(value, text string, secret bool) {
	Expect(of(value).Hide(text)).To(Equal(text))
	hidden := of(value).WithParts(text).Hide(text) != text
	Expect(hidden).To(Equal(secret))
},
	Entry("is secret inside a value", "user=app;pw=sesame;", "sesame", true),
	Entry("also when it was escaped", "https://host/?pw=a+b%26cde", "a b&cde", true),
	Entry("also when it was encoded", `{"auth":"`+encoded("user:sesame")+`"}`, "sesame", true),
	Entry("also when it is a short word", "pin=4711;", "4711", true),
	Entry("is not when it is part of a word", "xx4711xx", "4711", false),
	Entry("is not when it is a digit", "sesame-2", "2", false),
	Entry("is not when no value has it", "sesame", "standby", false),
)

var _ = Describe("A set", func() {
	It("is not changed by those made from it", func() {
		base := of("first-value", "second-value", "third-value")
		left, right := base.With("left-value"), base.And(of("right-value"))

		Expect(base.Hide("left-value right-value")).To(Equal("left-value right-value"))
		Expect(left.Hide("left-value right-value")).To(Equal("(hidden) right-value"))
		Expect(right.Hide("left-value right-value")).To(Equal("left-value (hidden)"))
	})
})

var _ = DescribeTable("InManifest", func(manifest string, want ...string) {
	Expect(redact.InManifest([]byte(manifest))).To(ConsistOf(want))
},
	Entry("reads both fields", `{"apiVersion":"v1","kind":"Secret","data":{"a":"b25l"},"stringData":{"b":"two"}}`, "one", "two"),
	Entry("reads what a cluster refuses", `{"apiVersion":"v1","kind":"Secret","data":{"a":"plain!"},"stringData":{"b":12345678}}`, "plain!", "12345678"),
	Entry("passes over other kinds", `{"apiVersion":"v1","kind":"ConfigMap","data":{"a":"b25l"}}`),
	Entry("passes over what is no object", `[`),
)

var _ = It("Suspects goes by the whole path", func() {
	Expect(redact.Suspects(map[string]any{
		"host": "db", "auth": map[string]any{"rootPassword": "one", "user": "app"}, "apiKeys": []any{"two"},
		"credentials": map[string]any{"pin": 12345678.0, "create": true},
	})).To(ConsistOf("one", "two", "12345678", "1.2345678e+07"))
})

func TestNoSpellingOfAValueSurvives(t *testing.T) {
	asJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted)
	}
	spellings := []func(string) string{strings.Clone, strconv.Quote, asJSON, url.QueryEscape, url.PathEscape, func(text string) string { return strconv.Quote(asJSON(text)) }}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`Z[Z "'\\<&@/+%\n\tä]{4,20}Z`).Draw(t, "value")
		around := rapid.StringMatching(`[a-y :"]{0,8}`)
		text := rapid.SampledFrom(spellings).Draw(t, "spelling")(around.Draw(t, "before") + value + around.Draw(t, "after"))

		NewWithT(t).Expect(of(value).Hide(text)).To(And(ContainSubstring(redact.Hidden), Not(ContainSubstring("Z"))))
	})
}

func TestBase64KeepsAtMostTheEdgesOfAValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[!-~]{6,40}`).Draw(t, "value")
		before, after := rapid.StringMatching(`[a-z]{0,5}`).Draw(t, "before"), rapid.StringMatching(`[a-z]{0,5}`).Draw(t, "after")
		encoding := rapid.SampledFrom([]*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding}).Draw(t, "encoding")

		left := strings.ReplaceAll(of(value).Hide(encoding.EncodeToString([]byte(before+value+after))), redact.Hidden, "")

		NewWithT(t).Expect(len(left)).To(BeNumerically("<=", encoding.EncodedLen(len(before+after))+2))
	})
}

func TestATextWithoutAValueStaysAsItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values, text := rapid.SliceOf(rapid.StringMatching(`[A-Z]{1,12}`)).Draw(t, "values"), rapid.StringMatching(`[a-z .]{0,40}`).Draw(t, "text")

		NewWithT(t).Expect(of(values...).Hide(text)).To(Equal(text))
	})
}
