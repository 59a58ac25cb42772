package render_test

import (
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/render"
)

var _ = Describe("A generated certificate", Ordered, func() {
	const day = 24 * time.Hour
	chart := `{{ $ca := genCA "ca" 300 }}{{ $leaf := genSignedCert "app" (list "10.0.0.1") (list (print "app." .Release.Namespace)) 90 $ca }}` +
		secret("s", "tls.crt: {{ quote $leaf.Cert }}\ntls.key: {{ quote $leaf.Key }}\n"+
			"{{ if not .Values.noCA }}ca.crt: {{ quote $ca.Cert }}{{ end }}\n{{ if .Values.caKey }}ca.key: {{ quote $ca.Key }}{{ end }}")
	var in render.Input
	var running render.Output
	BeforeAll(func() { running = rendered(template(chart)) })
	BeforeEach(func() { in = template(chart) })

	valid := func(out render.Output, at time.Time) *x509.Certificate {
		GinkgoHelper()
		pair, err := tls.X509KeyPair([]byte(secrets(out)["tls.crt"]), []byte(secrets(out)["tls.key"]))
		Expect(err).NotTo(HaveOccurred())
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM([]byte(secrets(out)["ca.crt"]))
		Expect(pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "app." + in.Namespace, CurrentTime: at})).NotTo(BeEmpty())
		return pair.Leaf
	}

	It("is due with a third of its life left, and only its CA expires", func() {
		Expect(running.RenewAt).To(BeTemporally("~", time.Now().Add(60*day), time.Hour))
		Expect(running.Expires).To(BeTemporally("~", time.Now().Add(300*day), time.Hour))
	})

	It("keeps a CA that is in no object, and counts it", func() {
		in.Values = map[string]any{"noCA": true}
		first := rendered(in)
		in.Content, in.Generated = fromChart(files{"templates/renamed.yaml": chart}).Content, first.Generated
		Expect(rendered(in)).To(And(HaveField("Objects", first.Objects), HaveField("Expires", BeTemporally("~", running.Expires, time.Hour))))
	})

	It("is signed again when it is due, and neither the works nor the cluster bring the old one back", func() {
		in.Generated, in.Renew = running.Generated, running.RenewAt.Add(-time.Second)
		Expect(rendered(in)).To(Equal(running))

		in.Renew = running.RenewAt
		out, known := remember(Default, in)
		Expect(valid(out, in.Renew)).To(And(HaveField("NotAfter", BeTemporally("~", in.Renew.Add(90*day), time.Hour)), HaveField("IPAddresses", HaveLen(1))))
		Expect(out.RenewAt).To(BeTemporally("~", in.Renew.Add(60*day), time.Hour))
		Expect(secrets(out)).To(And(HaveKeyWithValue("ca.crt", secrets(running)["ca.crt"]), HaveKeyWithValue("tls.key", secrets(running)["tls.key"])))

		in.Generated, in.Renew = known, time.Time{}
		for _, in.Existing = range [][]render.Field{held(running.Fields), running.Fields} {
			Expect(rendered(in).Objects).To(Equal(out.Objects))
		}
	})

	It("is recovered without its CA's key, and then expires", func() {
		in.Existing = running.Fields
		out, _ := remember(Default, in)
		Expect(out).To(And(HaveField("Objects", running.Objects), HaveField("RenewAt", BeZero())))
		Expect(out.Expires).To(BeTemporally("~", time.Now().Add(90*day), time.Hour))
	})

	It("is recovered with its CA's key from the record", func() {
		in.Existing, in.Generated = running.Fields, running.Generated
		Expect(rendered(in)).To(Equal(running))
	})

	It("from the works does not replace the recorded one", func() {
		other := rendered(in)
		in.Existing, in.Generated = held(running.Fields), other.Generated
		Expect(rendered(in).Objects).To(Equal(other.Objects))
	})

	DescribeTable("gets a new CA if the lost key is needed", func(change func()) {
		in.Existing = running.Fields
		in.Generated = rendered(in).Generated
		change()
		out, _ := remember(Default, in)
		valid(out, time.Now())
		Expect(secrets(out)["ca.crt"]).NotTo(Equal(secrets(running)["ca.crt"]))
	},
		Entry("for a move", func() { in.Namespace = "team-red" }),
		Entry("for another name", func() { in.Content = template(strings.Replace(chart, `"10.0.0.1"`, `"10.0.0.2"`, 1)).Content }),
		Entry("in an object", func() { in.Values = map[string]any{"caKey": true} }),
	)

	It("is not recovered if another CA signed it", func() {
		in.Generated = rendered(in).Generated
		in.Existing = slices.DeleteFunc(slices.Clone(running.Fields), func(f render.Field) bool { return f.Path == `.data.ca\.crt` })
		valid(rendered(in), time.Now())
	})

	It("has its fields found when the chart rebuilds its CA", func() {
		out := rendered(template(`{{ $ca := genCAWithKey "ca" 9 (genPrivateKey "ecdsa") }}{{ $ca = buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) }}` +
			secret("s", "ca: {{ quote $ca.Cert }}")))
		Expect(out.Fields).To(HaveLen(1))
	})
})
