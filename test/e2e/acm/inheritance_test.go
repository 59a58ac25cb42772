package acm_test

import (
	"context"
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

func inheritedAgentWork() (*workv1.ManifestWork, error) {
	return harness.Get[workv1.ManifestWork](world.Hub, lab.ClusterName, "addon-volsync-deploy-1")()
}

// inheritance is what the predecessor left on the managed cluster.
type inheritance struct {
	claim      harness.Claim
	deployment *appsv1.Deployment
	crds       map[string]string
}

// inherit has the predecessor install VolSync, and a user put a claim beside it. It leaves Berth down.
func inherit(configs ...harness.Config) inheritance {
	GinkgoHelper()
	manager.Down()
	volsync.InstallAsPredecessor(configs...)
	Eventually(crds).Should(HaveLen(2))
	return inheritance{claim: world.NewClaim(home), deployment: harness.Must(volsync.Deployment(home)), crds: harness.Must(crds)}
}

// takeOver starts Berth, and checks that the managed cluster notices nothing but the lost owner reference.
func (i inheritance) takeOver() {
	GinkgoHelper()
	manager.Start()
	Eventually(inheritedAgentWork).Should(HaveField("Labels", HaveKeyWithValue("berth.dev/role", "agent")))
	volsync.AwaitIn(home)
	Eventually(func(g Gomega) {
		for _, name := range []string{"addon-volsync-deploy-0", "addon-volsync-deploy-1"} {
			w, err := harness.Get[workv1.ManifestWork](world.Hub, lab.ClusterName, name)()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(w.Status.Conditions).To(ContainElement(And(
				HaveField("Type", "Applied"), HaveField("Status", BeEquivalentTo("True")), HaveField("ObservedGeneration", w.Generation))))
		}
	}).Should(Succeed())

	Expect(volsync.Deployment(home)()).To(And(HaveField("UID", i.deployment.UID), HaveField("Spec.Template", i.deployment.Spec.Template)))
	Expect(crds()).To(Equal(i.crds))
	Expect(harness.Get[corev1.Namespace](world.Managed, "", home)()).To(HaveField("OwnerReferences", BeEmpty()))
}

// crds returns the UID and the versions of each of VolSync's CRDs, without descriptions.
func crds() (map[string]string, error) {
	var list apiextensionsv1.CustomResourceDefinitionList
	if err := world.Managed.Client.List(context.Background(), &list); err != nil {
		return nil, err
	}
	found := map[string]string{}
	for _, crd := range list.Items {
		if crd.Spec.Group != "volsync.backube" {
			continue
		}
		schema := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		undescribe(schema)
		text, err := json.Marshal(schema)
		if err != nil {
			return nil, err
		}
		found[crd.Name] = string(crd.UID) + string(text)
	}
	return found, nil
}

func undescribe(schema *apiextensionsv1.JSONSchemaProps) {
	schema.Description = ""
	for name, property := range schema.Properties {
		undescribe(&property)
		schema.Properties[name] = property
	}
	if schema.Items != nil {
		undescribe(schema.Items.Schema)
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		undescribe(schema.AdditionalProperties.Schema)
	}
}
