package plan_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"

	"github.com/berth-addon/berth/internal/steady"
	"github.com/berth-addon/berth/pkg/plan"
)

var _ = Describe("A value that an addon's code makes anew", func() {
	const secret = `{"apiVersion":"v1","kind":"Secret","type":"Opaque","metadata":{"name":"login","namespace":"agent-system"},"data":{%s}}`
	stored := func(pairs ...string) string {
		var data []string
		for i := 0; i < len(pairs); i += 2 {
			data = append(data, fmt.Sprintf("%q:%q", pairs[i], base64.StdEncoding.EncodeToString([]byte(pairs[i+1]))))
		}
		return fmt.Sprintf(secret, strings.Join(data, ","))
	}
	kept := func(pairs ...string) string { return annotated(stored(pairs...), marked) }
	computed := func(data string) *scene {
		s := newScene().with(chart(deployment + "\n---\n" + annotated(fmt.Sprintf(secret, data), `"helm.sh/resource-policy":"keep"`)))
		s.Addon.Values, s.Addon.Fresh = map[string]any{"password": "new-password"}, []string{"new-password"}
		return s
	}
	// recovering does what the runner of the code does before each pass.
	recovering := func(s *scene) *scene {
		for range 60 {
			for _, w := range s.works {
				s.answer(w)
			}
			swaps := steady.Swaps(s.planner.Earlier(s.snapshot()))
			if s.Addon.Values, s.Addon.Fresh = swaps.Map(s.Addon.Values), swaps.Fresh(s.Addon.Fresh); !s.pass() {
				break
			}
		}
		return s
	}
	const (
		whole  = `"password":"{{ .Values.password | b64enc }}"`
		inURL  = `"url":"{{ printf "db://app:%s@new.test" .Values.password | b64enc }}"`
		hashed = `"hash":"{{ .Values.password | sha256sum | b64enc }}"`
	)
	oldHash := fmt.Sprintf("%x", sha256.Sum256([]byte("old-password")))

	DescribeTable("is taken", func(data string, arrange func(*scene)) {
		s := computed(data)
		arrange(s)
		Expect(console(recovering(s))).To(HavePrefix("Available: "))
		Expect(s.Addon.Values).To(HaveKeyWithValue("password", "old-password"))
		Expect(s.body("Secret")).NotTo(BeEmpty())
	},
		Entry("from a kept Secret", whole, func(s *scene) { s.having(kept("password", "old-password")) }),
		Entry("from a text that has changed", inURL, func(s *scene) { s.having(kept("url", "db://app:old-password@old.test")) }),
		Entry("beside its hash", whole+","+hashed, func(s *scene) { s.having(kept("password", "old-password", "hash", oldHash)) }),
		Entry("from an adopted Secret", whole, func(s *scene) {
			s.having(stored("password", "old-password")).MCA.Annotations[plan.AdoptAnnotation] = "true"
		}),
		Entry("from the previous manager's work", whole, func(s *scene) { s.inheriting(stored("password", "old-password")) }),
		Entry("from a release in which it was fixed", whole, func(s *scene) {
			values, fresh := s.Addon.Values, s.Addon.Fresh
			s.Addon.Values, s.Addon.Fresh = map[string]any{"password": "old-password"}, nil
			s.run()
			s.Addon.Values, s.Addon.Fresh = values, fresh
		}),
	)

	DescribeTable("stops the change if it cannot be carried over", func(data string, arrange func(*scene)) {
		s := computed(data)
		arrange(s)
		before := s.body("Secret")
		Expect(console(recovering(s))).To(And(HavePrefix("Degraded: Secret agent-system/login has a value at .data."), Not(ContainSubstring("-password"))))
		Expect(s.body("Secret")).To(Equal(before))
	},
		Entry("from a hash", hashed, func(s *scene) { s.having(kept("hash", oldHash)) }),
		Entry("from another kind of text", inURL, func(s *scene) { s.having(kept("url", "password=old-password")) }),
		Entry("in a takeover", hashed, func(s *scene) { s.inheriting(stored("hash", oldHash)) }),
	)

	It("is not another argument that stood in its place", func() {
		withArgs := func(args string) string {
			return strings.Replace(deployment, `"image"`, `"args":[`+args+`],"image"`, 1)
		}
		s := newScene().with(manifests(withArgs(`"--verbose"`))).run().with(manifests(withArgs(`"new-password","--verbose"`)))
		s.Addon.Fresh = []string{"new-password"}
		Expect(s.planner.Earlier(s.snapshot())).To(BeEmpty())
	})

	It("is a certificate only together with its key", func() {
		pair := func() (string, string) {
			certificate, key, err := cert.GenerateSelfSignedCertKey("agent", nil, nil)
			Expect(err).NotTo(HaveOccurred())
			return string(certificate), string(key)
		}
		oldCert, oldKey := pair()
		newCert, newKey := pair()
		finding := func(resident string) *scene {
			s := computed(`"cert":"{{ .Values.cert | b64enc }}","key":"{{ .Values.key | b64enc }}"`).having(resident)
			s.Addon.Values, s.Addon.Fresh = map[string]any{"cert": newCert, "key": newKey}, []string{newCert, newKey}
			return recovering(s)
		}
		Expect(finding(kept("cert", oldCert, "key", oldKey)).Addon.Values).To(Equal(map[string]any{"cert": oldCert, "key": oldKey}))
		Expect(console(finding(kept("cert", oldCert)))).To(HavePrefix("Degraded: Secret agent-system/login has a value at .data.cert"))
	})
})

var _ = Describe("A kept workload", func() {
	kept := annotated(deployment, `"helm.sh/resource-policy":"keep"`)

	It("is named in the status when a move leaves it running", func() {
		s := newScene().with(manifests(kept)).run().configured("blue").run()
		Expect(s.at()).To(ConsistOf("blue"))
		Expect(s.MCA.Status.Conditions).To(ContainElement(HaveField("Message", MatchRegexp(`Deployment agent-system/agent is no longer .* runs on until`))))
	})

	It("is not once the addon has gone back to it", func() {
		s := newScene().with(manifests(kept)).run()
		s.with(manifests(strings.Replace(kept, "agent:1", "agent:broken", 1))).configured("blue").run().overdue()
		Expect(s.at()).To(ConsistOf(home))
		Expect(s.MCA.Status.Conditions).To(And(ContainElement(HaveField("Message", ContainSubstring("Deployment blue/agent is no longer"))),
			Not(ContainElement(HaveField("Message", ContainSubstring("Deployment agent-system/agent is no longer"))))))
	})
})
