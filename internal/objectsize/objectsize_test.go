package objectsize_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/internal/objectsize"
)

func TestObjectSize(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Object size")
}

// Each @ stands for a text of two thirds of the limit.
var _ = DescribeTable("Check", func(text, line string) {
	err := objectsize.Check([]byte(strings.ReplaceAll(text, "@", strings.Repeat("x", objectsize.Max*2/3))))
	if line == "" {
		Expect(err).NotTo(HaveOccurred())
	} else {
		Expect(err).To(MatchError(HavePrefix(line + ":")))
	}
},
	Entry("takes many documents", "a: @\n---\na: @\n", ""),
	Entry("takes them with CRLF", "a: @\r\n---\r\na: @\r\n", ""),
	Entry("takes a List", "kind: List\nitems:\n- a: @\n- a: @\n", ""),
	Entry("takes an indented List", "items:\n  - a: @\n  - a: @\nkind: List\n", ""),
	Entry("takes a List in JSON", `{"items": [{"a": "@"}, {"a": "\"@"}]}`, ""),
	Entry("takes a stream of JSON", `{"a": "@"} {"a": "@"}`, ""),
	Entry("refuses an object", "a: @\nb: @\n", "line 1"),
	Entry("refuses one with a long list of its own", "spec:\n- @\n- @\n", "line 1"),
	Entry("refuses one in a List", "items:\n- a: b\n- a:\n  - @\n  - @\n", "line 3"),
	Entry("refuses a later one in JSON", "a: b\n---\n{\"spec\": [{\"a\": \"@\"}, {\"a\": \"@\"}]}", "line 3"),
)
