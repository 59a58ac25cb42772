package render_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/source"
)

const greeterChart = "../../manifests/examples/greeter/chart"

var _ = Describe("Generated values", func() {
	generating := func(expression string) render.Input {
		return fromChart(files{
			"templates/_helpers.tpl": `{{ define "password" }}{{ randAlphaNum 20 }}{{ end }}`,
			"templates/a.yaml":       `{{ $key := genPrivateKey "ecdsa" }}` + configMap("a", "k: {{ "+expression+" | toString | quote }}"),
		})
	}

	DescribeTable("are the same on every pass and differ between clusters", func(expression string) {
		in := generating(expression)
		first := rendered(in)
		Expect(data(rendered(in), "a")).NotTo(Equal(data(first, "a")))

		in.Generated = first.Generated
		Expect(rendered(in)).To(Equal(first))
	},
		Entry(nil, `genCA "ca" 1`),
		Entry(nil, `genSelfSignedCert "a" nil (list "a.example") 1`),
		Entry(nil, `genSelfSignedCertWithKey "a" (list "127.0.0.1") nil 1 $key`),
		Entry(nil, `genSignedCertWithKey "a" nil nil 1 (genCAWithKey "ca" 1 $key) $key`),
		Entry(nil, `randAlpha 20`), Entry(nil, `randAscii 20`), Entry(nil, `randNumeric 20`), Entry(nil, `randBytes 20`),
		Entry(nil, `randInt 0 9000000000000000000`),
		Entry(nil, `uuidv4`), Entry(nil, `now`),
		Entry(nil, `shuffle "abcdefghijklmnopqrstuvwxyz"`),
		Entry(nil, `htpasswd "user" "secret"`), Entry(nil, `bcrypt "secret"`), Entry(nil, `encryptAES "key" "secret"`),
		Entry(nil, `include "password" .`),
		Entry(nil, `tpl "{{ include \"password\" . }}" .`),
	)

	It("pass on a function's error", func() {
		Expect(failure(generating(`genCAWithKey "ca" 1 "not a key"`))).To(MatchError(ContainSubstring("private key")))
	})

	It("differ between calls, and survive a call coming and going in another file", func() {
		in := fromChart(files{
			"templates/a.yaml": configMap("a", "one: {{ randAlpha 20 }}\ntwo: {{ randAlpha 20 }}"),
			"templates/z.yaml": "{{ if .Values.more }}" + configMap("z", "k: {{ randAlpha 20 }}") + "{{ end }}",
		})
		first := rendered(in)
		Expect(data(first, "a")["one"]).NotTo(Equal(data(first, "a")["two"]))

		in.Generated, in.Namespace, in.Values = first.Generated, "team-red", map[string]any{"more": true}
		second := rendered(in)
		Expect(data(second, "a")).To(Equal(data(first, "a")))
		Expect(data(second, "a")).NotTo(ContainElement(data(second, "z")["k"]))

		in.Generated, in.Values = second.Generated, nil
		Expect(rendered(in).Generated).To(Equal(first.Generated), "an unused entry is dropped")
	})

	It("are the shipped ones when another file includes them for a checksum", func() {
		out := rendered(fromChart(files{
			"templates/a.yaml": configMap("a", "k: {{ randAlpha 20 }}"),
			"templates/b.yaml": configMap("b", `k: {{ include "demo/templates/a.yaml" . | b64enc }}`),
		}))
		Expect(base64.StdEncoding.DecodeString(data(out, "b")["k"].(string))).To(ContainSubstring(data(out, "a")["k"].(string)))
	})

	It("are not needed for the order of a map", func() {
		out := rendered(fromChart(files{
			"values.yaml":      "m: {a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9}",
			"templates/a.yaml": configMap("a", `k: {{ keys .Values.m | join "" }}{{ values .Values.m | join "" }}`),
		}))
		Expect(data(out, "a")).To(HaveKeyWithValue("k", "abcdefghi123456789"))
		Expect(out.Generated).To(BeEmpty())
	})

	It("are never made again because their record is damaged", func() {
		in := generating("uuidv4")
		good := rendered(in).Generated
		for _, in.Generated = range []render.Generated{"junk", "v9" + good[2:], good[:len(good)-4], good[:40] + good[44:]} {
			Expect(failure(in)).To(MatchError(ContainSubstring("cannot be read")))
		}
	})

	DescribeTable("expire with the first certificate that is shipped", func(expression string, days int) {
		out := rendered(fromChart(files{"templates/a.yaml": `{{ $key := genPrivateKey "ecdsa" }}` +
			`{{ $long := genCAWithKey "ca" 30 $key }}{{ $short := genCAWithKey "ca" 10 $key }}` +
			configMap("a", "k: {{ "+expression+" | quote }}")}))
		if days == 0 {
			Expect(out.Expires).To(BeZero())
			return
		}
		Expect(out.Expires).To(BeTemporally("~", time.Now().Add(time.Duration(days)*24*time.Hour), time.Hour))
	},
		Entry("as text", `print $long.Cert $short.Cert`, 10),
		Entry("in a bundle in base64", `print "#" $long.Cert $short.Cert | b64enc`, 10),
		Entry("in base64 within base64", `printf "ca: %s\n" (b64enc $short.Cert) | b64enc`, 10),
		Entry("in base64 three times, each at another offset", `b64enc $short.Cert | print "#" | b64enc | print "##" | b64enc`, 10),
		Entry("when an earlier one is never used", `b64enc $long.Cert`, 30),
		Entry("when none is used", `uuidv4`, 0),
	)
})

var _ = It("gives the greeter example a certificate that both webhooks trust, before and after a move", func() {
	content, err := source.Chart(greeterChart)
	Expect(err).NotTo(HaveOccurred())
	in := render.Input{Definition: &addon.Definition{Name: "greeter"}, Content: content}
	var authorities [][]byte
	for _, in.Namespace = range []string{"team-blue", "team-red"} {
		out := rendered(in)
		secret := typed[corev1.Secret](object(out, "Secret", "greeter-tls"))
		admission := typed[admissionv1.ValidatingWebhookConfiguration](object(out, "ValidatingWebhookConfiguration", "")).Webhooks[0].ClientConfig
		conversion := typed[apiextensionsv1.CustomResourceDefinition](object(out, "CustomResourceDefinition", "")).Spec.Conversion.Webhook.ClientConfig
		Expect([]string{admission.Service.Namespace, conversion.Service.Namespace}).To(HaveEach(in.Namespace))
		Expect(conversion.CABundle).To(Equal(admission.CABundle))

		pair, err := tls.X509KeyPair(secret.Data["tls.crt"], secret.Data["tls.key"])
		Expect(err).NotTo(HaveOccurred())
		roots := x509.NewCertPool()
		Expect(roots.AppendCertsFromPEM(admission.CABundle)).To(BeTrue())
		Expect(pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "greeter." + in.Namespace + ".svc"})).NotTo(BeEmpty())

		in.Generated, authorities = out.Generated, append(authorities, admission.CABundle)
	}
	Expect(authorities[1]).To(Equal(authorities[0]))
})
