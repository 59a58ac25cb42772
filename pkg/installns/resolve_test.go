package installns_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/installns"
)

const (
	crdDefault = installns.CRDDefault
	ownDefault = "agent-system"

	ownsField       = `{"f:spec":{"f:agentInstallNamespace":{}}}`
	ownsOther       = `{"f:spec":{"f:nodePlacement":{}}}`
	ownsLastApplied = `{"f:metadata":{"f:annotations":{"f:` + corev1.LastAppliedConfigAnnotation + `":{}}},"f:spec":{"f:agentInstallNamespace":{}}}`

	namesIt  = `{"metadata":{"name":"place"},"spec":{"agentInstallNamespace":"` + crdDefault + `"}}`
	omitsIt  = `{"metadata":{"name":"place"},"spec":{}}`
	exported = `{"metadata":{"name":"place","resourceVersion":"7"},"spec":{"agentInstallNamespace":"` + crdDefault + `"}}`
)

type trace func(*addonv1.AddOnDeploymentConfig)

func stored(value string, traces ...trace) *addonv1.AddOnDeploymentConfig {
	config := &addonv1.AddOnDeploymentConfig{ObjectMeta: metav1.ObjectMeta{Namespace: "edge", Name: "place", UID: "stored"}}
	config.Spec.AgentInstallNamespace = value
	for _, leave := range traces {
		leave(config)
	}
	return config
}

func annotated(key, value string) trace {
	return func(c *addonv1.AddOnDeploymentConfig) { metav1.SetMetaDataAnnotation(&c.ObjectMeta, key, value) }
}

func intent(value string) trace     { return annotated(installns.IntentAnnotation, value) }
func lastApplied(text string) trace { return annotated(corev1.LastAppliedConfigAnnotation, text) }

func managed(manager string, operation metav1.ManagedFieldsOperationType, fields string) trace {
	return func(c *addonv1.AddOnDeploymentConfig) {
		c.ManagedFields = append(c.ManagedFields, metav1.ManagedFieldsEntry{Manager: manager, Operation: operation, FieldsV1: metav1.NewFieldsV1(fields)})
	}
}

func updated(manager, fields string) trace {
	return managed(manager, metav1.ManagedFieldsOperationUpdate, fields)
}

func applied(fields string) trace { return managed("flux", metav1.ManagedFieldsOperationApply, fields) }

func about(config *addonv1.AddOnDeploymentConfig) installns.Question {
	return installns.Question{Namespaces: addon.Namespaces{Default: ownDefault}, Config: config}
}

var _ = DescribeTable("The evidence for a config's namespace",
	func(config *addonv1.AddOnDeploymentConfig, want installns.Evidence) {
		fresh, running := ownDefault, ownDefault
		switch want {
		case installns.Chosen:
			fresh, running = config.Spec.AgentInstallNamespace, config.Spec.AgentInstallNamespace
		case installns.Undecidable:
			running = crdDefault
		}
		q := about(config)
		Expect(installns.Resolve(q)).To(And(HaveField("Evidence", want), HaveField("Namespace", fresh)), "for a new install")
		q.Running = "team-red"
		Expect(installns.Resolve(q)).To(HaveField("Namespace", fresh), "for an agent elsewhere")
		q.Running = crdDefault
		Expect(installns.Resolve(q)).To(HaveField("Namespace", running), "for an agent in the API's default")
	},
	Entry("no config", nil, installns.Unset),
	Entry("another name", stored("team-blue"), installns.Chosen),
	Entry("another name, whatever the annotation says", stored("team-blue", intent("unset")), installns.Chosen),
	Entry("an empty name", stored("", intent("explicit")), installns.Unset),
	Entry("annotated explicit, against the traces", stored(crdDefault, intent("explicit"), applied(ownsOther)), installns.Chosen),
	Entry("annotated unset, against the traces", stored(crdDefault, intent("unset"), applied(ownsField)), installns.Unset),
	Entry("applied on the server with the field", stored(crdDefault, applied(ownsField)), installns.Chosen),
	Entry("the same, after an older file without it", stored(crdDefault, lastApplied(omitsIt), applied(ownsField)), installns.Chosen),
	Entry("applied on the server without it", stored(crdDefault, applied(ownsOther)), installns.Unset),
	Entry("applied by kubectl with the field", stored(crdDefault, lastApplied(namesIt), updated("kubectl-client-side-apply", ownsLastApplied)), installns.Chosen),
	Entry("applied by kubectl without it", stored(crdDefault, lastApplied(omitsIt), updated("kubectl-client-side-apply", ownsLastApplied)), installns.Unset),
	Entry("exported and applied again", stored(crdDefault, lastApplied(exported), updated("kubectl-client-side-apply", ownsLastApplied)), installns.Undecidable),
	Entry("last applied by kubectl create", stored(crdDefault, lastApplied(namesIt), updated("kubectl-create", ownsLastApplied)), installns.Undecidable),
	Entry("last applied by kubectl replace", stored(crdDefault, lastApplied(namesIt), updated("kubectl-replace", ownsLastApplied)), installns.Undecidable),
	Entry("created by Helm 3 or a Go client", stored(crdDefault, updated("helm", ownsField)), installns.Undecidable),
	Entry("restored without managed fields", stored(crdDefault), installns.Undecidable),
	Entry("with unreadable managed fields", stored(crdDefault, applied(ownsOther), applied("[")), installns.Undecidable),
	Entry("with an unreadable last-applied annotation", stored(crdDefault, lastApplied("{"), updated("helm", ownsField)), installns.Undecidable),
	Entry("an author's file that no server has seen", stored(crdDefault, func(c *addonv1.AddOnDeploymentConfig) { c.UID = "" }), installns.Chosen),
)

var _ = Describe("Resolve", func() {
	DescribeTable("considers the MCA's installNamespace after the config",
		func(config *addonv1.AddOnDeploymentConfig, named string, honoured bool, want string, source installns.Source) {
			q := about(config)
			q.Annotations, q.Namespaces.HonourInstallNamespace = map[string]string{addonv1.InstallNamespaceAnnotation: named}, honoured
			Expect(installns.Resolve(q)).To(And(HaveField("Namespace", want), HaveField("Source", source)))
		},
		Entry("the config wins", stored("team-blue"), "team-red", true, "team-blue", installns.FromConfig),
		Entry("it counts when the config is unset", stored(""), "team-red", true, "team-red", installns.FromAddOn),
		Entry("its default is no choice", nil, crdDefault, true, ownDefault, installns.FromDefault),
		Entry("the addon may not honour it", nil, "team-red", false, ownDefault, installns.FromDefault),
	)

	It("says what it ignored, and how to opt in", func() {
		q := about(stored(crdDefault))
		q.Annotations = map[string]string{addonv1.InstallNamespaceAnnotation: "team-red"}
		Expect(installns.Resolve(q)).To(HaveField("Message", And(ContainSubstring("team-red"), ContainSubstring(installns.IntentAnnotation+"=explicit"))))
	})

	DescribeTable("refuses bad input, and names the config",
		func(config *addonv1.AddOnDeploymentConfig, fix string) {
			q := about(config)
			q.Namespaces.Allowed = []string{"team-*"}
			_, err := installns.Resolve(q)
			Expect(err).To(MatchError(And(ContainSubstring("edge/place"), ContainSubstring(fix))))
		},
		Entry("a misspelt annotation", stored(crdDefault, intent("Explicit")), "explicit or unset"),
		Entry("no namespace's name", stored("Team_Blue"), "lower-case"),
		Entry("too long a name", stored("team-"+strings.Repeat("x", 59)), "63"),
		Entry("a namespace that is not allowed", stored("kube-system"), "team-*"),
	)
})

func TestOnlyAnAuthorsTraceMakesTheDefaultAChoice(t *testing.T) {
	innocent := []trace{
		applied(ownsOther), updated("helm", ownsField), updated("kubectl-edit", ownsOther), updated("kubectl-create", ownsLastApplied),
		lastApplied(omitsIt), lastApplied(exported), lastApplied("null"), applied("3"),
	}
	rapid.Check(t, func(t *rapid.T) {
		config := stored(crdDefault)
		for _, i := range rapid.SliceOf(rapid.IntRange(0, len(innocent)-1)).Draw(t, "traces") {
			innocent[i](config)
		}
		NewWithT(t).Expect(installns.Resolve(about(config))).To(HaveField("Namespace", ownDefault))
	})
}

// FuzzTraces checks that no trace is an error or outweighs the annotation, and that the default is never chosen without a basis.
func FuzzTraces(f *testing.F) {
	f.Add(namesIt, ownsLastApplied, "kubectl-create", false)
	f.Add(omitsIt, ownsField, "flux", true)
	f.Add(exported, ownsOther, "", true)
	f.Add(`{"spec":{"agentInstallNamespace":7}}`, `{"f:spec":[]}`, "helm", false)
	f.Fuzz(func(t *testing.T, annotation, fields, manager string, serverSide bool) {
		g, writer := NewWithT(t), updated(manager, fields)
		if serverSide {
			writer = applied(fields)
		}
		answer, err := installns.Resolve(about(stored(crdDefault, lastApplied(annotation), writer)))

		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(answer.Namespace == crdDefault).To(Equal(answer.Evidence == installns.Chosen)) //nolint:ginkgolinter // It asserts an equivalence.
		if escaped := strings.Contains(annotation, `\u`); !serverSide && !escaped && !strings.Contains(annotation, crdDefault) {
			g.Expect(answer.Namespace).To(Equal(ownDefault))
		}
		g.Expect(installns.Resolve(about(stored(crdDefault, lastApplied(annotation), writer, intent("unset"))))).To(HaveField("Namespace", ownDefault))
	})
}
