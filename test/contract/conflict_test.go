package contract_test

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// gate is a webhook that notes which clusters' addons are given a config named "new", and holds those writes until it opens.
type gate struct {
	addon string
	open  chan struct{}

	mu      sync.Mutex
	called  bool
	arrived []string
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer GinkgoRecover()
	var review admissionv1.AdmissionReview
	var mca addon
	Expect(json.NewDecoder(r.Body).Decode(&review)).To(Succeed())
	Expect(json.Unmarshal(review.Request.Object.Raw, &mca)).To(Succeed())
	references := mca.Status.ConfigReferences
	held := mca.Name == g.addon && len(references) == 1 && references[0].DesiredConfig.Name == "new"

	g.mu.Lock()
	g.called = true
	if held && !slices.Contains(g.arrived, mca.Namespace) {
		g.arrived = append(g.arrived, mca.Namespace)
	}
	g.mu.Unlock()
	if held {
		select {
		case <-g.open:
		case <-r.Context().Done():
		}
	}
	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	_ = json.NewEncoder(w).Encode(review)
}

func (g *gate) order() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.arrived)
}

// gateFor returns once the hub asks the gate about status writes, which it tries out on probe.
func gateFor(probe *addon) *gate {
	GinkgoHelper()
	g := &gate{addon: probe.Name, open: make(chan struct{})}
	server := httptest.NewTLSServer(g)
	DeferCleanup(server.Close)
	DeferCleanup(hub.Client.Delete, ctx, create(hub, &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: unique("gate")},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name: "gate.example.com",
			ClientConfig: registrationv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Update},
				Rule: registrationv1.Rule{
					APIGroups: []string{addonv1beta1.GroupName}, APIVersions: []string{"v1beta1"}, Resources: []string{"managedclusteraddons/status"},
				},
			}},
			FailurePolicy: ptr.To(registrationv1.Ignore), SideEffects: ptr.To(registrationv1.SideEffectClassNone),
			TimeoutSeconds: ptr.To[int32](30), AdmissionReviewVersions: []string{"v1"},
		}},
	}))
	Eventually(func() (bool, error) {
		err := hub.Client.Status().Patch(ctx, probe.DeepCopy(), client.RawPatch(client.Merge.Type(), []byte("{}")), client.DryRunAll)
		g.mu.Lock()
		defer g.mu.Unlock()
		return g.called, err
	}).Should(BeTrue())
	return g
}

var _ = It("The addon manager patches one addon at a time, and fails on one whose status was written since its snapshot", func() {
	clusters := threeClusters()
	cma := create(hub, newManagement("old"))
	for _, cluster := range clusters {
		Eventually(stored(hub, create(hub, addonOn(cluster, cma)))).Should(And(
			desire("old", ""), beOwnedByManagement(cma), haveCondition(isProgressing, metav1.ConditionFalse)))
	}
	first, second, third := clusters[0], clusters[1], clusters[2]
	g := gateFor(addonOn(first, cma))
	// The pause also lets the manager's cache catch up, so that only our write below is news to it.
	Consistently(g.order).Should(BeEmpty())

	edit(hub, cma, func(live *management) { live.Spec.DefaultConfigs = configs("new") })
	Eventually(g.order).Should(Equal([]string{first}))
	Consistently(g.order).Should(HaveLen(1))
	editStatus(hub, addonOn(second, cma), func(live *addon) { meta.SetStatusCondition(&live.Status.Conditions, holds("Available", 0)) })
	close(g.open)

	Eventually(g.order).Should(Equal([]string{first, third, second}), "the second must wait for another pass")
	Eventually(stored(hub, addonOn(second, cma))).Should(And(desire("new", ""), haveCondition("Available", metav1.ConditionTrue)))
})
