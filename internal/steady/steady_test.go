package steady_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/steady"
	"github.com/berth-addon/berth/pkg/manifest"
)

func TestSteady(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Steady")
}

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func objects(format string, args ...any) []*unstructured.Unstructured {
	GinkgoHelper()
	objs, err := manifest.Decode(fmt.Appendf(nil, format, args...))
	Expect(err).NotTo(HaveOccurred())
	return objs
}

// certificate lasts 90 days, and is in base64.
func certificate(name string, age time.Duration) string {
	GinkgoHelper()
	cert, _ := pair(name, age)
	return cert
}

func pair(name string, age time.Duration) (cert, key string) {
	GinkgoHelper()
	public, private, _ := ed25519.GenerateKey(nil)
	keyDER, _ := x509.MarshalPKCS8PrivateKey(private)
	template := &x509.Certificate{DNSNames: []string{name}, NotBefore: now.Add(-age), NotAfter: now.Add(90*24*time.Hour - age)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Expect(err).NotTo(HaveOccurred())
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

var _ = DescribeTable("Keep", func(first, second, earlier, want string) {
	const thing = "{apiVersion: test/v1, kind: Thing, metadata: {name: a}, spec: %s}"
	Expect(steady.Keep(objects(thing, first), objects(thing, second), objects(thing, earlier), now)).To(Equal(objects(thing, want)))
},
	Entry("passes a real change on", "{a: new}", "{a: new}", "{a: old}", "{a: new}"),
	Entry("keeps what differs between calls, beside a change", "{a: new, b: r1}", "{a: new, b: r2}", "{a: old, b: r0}", "{a: new, b: r0}"),
	Entry("takes a new field as it comes", "{b: r1}", "{b: r2}", "{}", "{b: r2}"),
	Entry("gives a new copy the kept value", "{a: r1, b: r1}", "{a: r2, b: r2}", "{a: r0}", "{a: r0, b: r0}"),
	Entry("keeps a text whose fixed part stands", "{a: port 1 key r1}", "{a: port 1 key r2}", "{a: port 1 key r0}", "{a: port 1 key r0}"),
	Entry("drops no change of that part, nor the value", "{a: port 2 key random-1}", "{a: port 2 key random-2}", "{a: port 1 key random-0}", "{a: port 2 key random-0}"),
	Entry("nor in JSON", `{a: '{"p":2,"k":"random-1"}'}`, `{a: '{"p":2,"k":"random-2"}'}`, `{a: '{"p":1,"k":"random-0"}'}`, `{a: '{"p":2,"k":"random-0"}'}`),
	Entry("nor in assignments", `{a: "P=2\nK=random-1\n"}`, `{a: "P=2\nK=random-2\n"}`, `{a: "K=random-0\n"}`, `{a: "P=2\nK=random-0\n"}`),
	Entry("nor in a URL", `{a: "db://u:random-1@new"}`, `{a: "db://u:random-2@new"}`, `{a: "db://u:random-0@old"}`, `{a: "db://u:random-0@new"}`),
	Entry("gives a new text the kept value", "{a: random-1, b: key random-1}", "{a: random-2, b: key random-2}", "{a: random-0}", "{a: random-0, b: key random-0}"),
	Entry("keeps the order of a shuffled list", "[a, b, c]", "[b, a, c]", "[c, a, b]", "[c, a, b]"),
	Entry("but not its old items", "[a, b]", "[b, a]", "[a, x]", "[b, a]"),
	Entry("passes on an order that is meant", "[a, b]", "[a, b]", "[b, a]", "[a, b]"),
	Entry("finds an item by its name", "[{name: x}, {name: k, v: r1}]", "[{name: x}, {name: k, v: r2}]", "[{name: k, v: r0}]", "[{name: x}, {name: k, v: r0}]"),
	Entry("keeps the order of named items", "[{name: a}, {name: b}]", "[{name: b}, {name: a}]", "[{name: a}, {name: b}]", "[{name: a}, {name: b}]"),
	Entry("takes no unnamed item for another", "[-v, r1]", "[-v, r2]", "[r0, -q]", "[-v, r2]"),
)

var _ = Describe("Keep", func() {
	const release = `{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: %s}, data: {password: %s, ca.crt: %s, tls.crt: %s}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {metadata: {annotations: {checksum: %s}}}}}`

	DescribeTable("keeps a password, and certificates together while they serve", func(name string, age time.Duration, kept bool) {
		oldCA, oldLeaf, ca, leaf := certificate("ca", 0), certificate(name, age), certificate("ca", 0), certificate("a.here", 0)
		want := objects(release, "here", "b2xk", ca, leaf, "s2")
		if kept {
			want = objects(release, "here", "b2xk", oldCA, oldLeaf, "s0")
		}
		Expect(steady.Keep(objects(release, "here", "b25l", certificate("ca", 0), certificate("a.here", 0), "s1"),
			objects(release, "here", "dHdv", ca, leaf, "s2"), objects(release, "there", "b2xk", oldCA, oldLeaf, "s0"), now)).To(Equal(want))
	},
		Entry("halfway through their life", "a.here", 45*24*time.Hour, true),
		Entry("not near its end", "a.here", 61*24*time.Hour, false),
		Entry("not for another name", "a.there", time.Hour, false),
	)

	It("renews a certificate with its own key, and no other", func() {
		const secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {tls.crt: %s, tls.key: %s, seal.key: %s}}"
		made := func(age time.Duration) (cert, key, seal string) {
			cert, key = pair("a", age)
			_, seal = pair("b", 0)
			return cert, key, seal
		}
		with := func(cert, key, seal string) []*unstructured.Unstructured { return objects(secret, cert, key, seal) }
		cert, key, seal := made(0)
		oldCert, oldKey, oldSeal := made(80 * 24 * time.Hour)
		Expect(steady.Keep(with(made(0)), with(cert, key, seal), with(oldCert, oldKey, oldSeal), now)).To(Equal(with(cert, key, oldSeal)))
	})

	It("refuses to replace a part of a Secret that it cannot find again", func() {
		const secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {file: %s}}"
		Expect(steady.Keep(objects(secret, "pass random-1"), objects(secret, "pass random-2"), objects(secret, "key random-0"), now)).
			Error().To(MatchError(HavePrefix("Secret a has a part at .stringData.file")))
	})

	It("refuses objects whose names are random", func() {
		const secret = "{apiVersion: v1, kind: Secret, metadata: {name: %s}}"
		Expect(steady.Keep(objects(secret, "r1"), objects(secret, "r2"), nil, now)).Error().To(MatchError(ContainSubstring("a fixed name")))
	})
})
