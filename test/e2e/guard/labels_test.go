package guard_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/test/e2e/harness"
)

const (
	enforce             = "pod-security.kubernetes.io/enforce"
	privilegedNamespace = `apiVersion: v1
kind: Namespace
metadata:
  name: "{{ .Release.Namespace }}"
  labels: {` + enforce + `: privileged}
  annotations: {example.test/node-pool: infra, ` + guard.MarkerAnnotation + `: chosen}`
)

var _ = Describe("an addon's labels and annotations", Ordered, ContinueOnFailure, func() {
	var creator, guest tiny

	BeforeAll(func() {
		creator, guest = newChart("node-agent", privilegedNamespace), newChart("node-guest", privilegedNamespace)
		serve([]tiny{creator, guest})
		harness.Create(world.Managed, "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s: baseline}}}", guest.Name, enforce)
		guest.Install()
	})

	It("are on its namespace before its agent is, leave the marker alone, and come off a namespace that is kept", func() {
		creator.Install()
		Eventually(creator.Deployment(creator.Name)).ShouldNot(BeNil())
		namespace := harness.Must(readNamespace(creator.Name))
		Expect(namespace.Labels).To(HaveKeyWithValue(enforce, "privileged"))
		Expect(namespace.Annotations).To(And(HaveKeyWithValue("example.test/node-pool", "infra"), HaveKeyWithValue(guard.MarkerAnnotation, Not(Equal("chosen")))))
		world.NewClaim(creator.Name)

		creator.Uninstall()
		Expect(creator.AwaitKept(creator.Name)).To(ContainSubstring(": PersistentVolumeClaim"))
		Expect(readNamespace(creator.Name)()).To(And(HaveField("Labels", Not(HaveKey(enforce))),
			HaveField("Annotations", Equal(map[string]string{guard.MarkerAnnotation: namespace.Annotations[guard.MarkerAnnotation]}))))
	})

	It("do not loosen a user's namespace, and the status says how to add them", func() {
		guest.AwaitIn(guest.Name)
		guest.awaitApplied()
		Expect(readNamespace(guest.Name)()).To(And(HaveField("Labels", HaveKeyWithValue(enforce, "baseline")), HaveField("Annotations", BeEmpty())))
		Eventually(guest.Console).Should(ContainSubstring("kubectl label namespace %s --overwrite '%s=privileged'", guest.Name, enforce))
	})
})
