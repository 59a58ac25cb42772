package goaddon

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"open-cluster-management.io/addon-framework/pkg/agent"
	"open-cluster-management.io/addon-framework/pkg/utils"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

func TestGoAddon(t *testing.T) {
	suite = t
	RegisterFailHandler(Fail)
	RunSpecs(t, "Addons in Go")
}

const workload = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: agent, namespace: %[1]s},
  spec: {template: {spec: {containers: [{name: agent, image: example.test/agent:1, args: [--namespace=%[1]s]}]}}}}`

// sample is an agent that finds its namespace as the framework's factory does, with one cluster.
type sample struct {
	agent.AgentAddonOptions
	objects func(namespace string) ([]runtime.Object, error)
	config  *addonv1.AddOnDeploymentConfig
	cluster clusterv1.ManagedCluster
	works   []*work.Seen
	calls   *calls
}

func decoded(text string) (objs []runtime.Object, _ error) {
	all, err := manifest.Decode([]byte(text))
	for _, obj := range all {
		objs = append(objs, obj)
	}
	return objs, err
}

func (a *sample) GetAgentAddonOptions() agent.AgentAddonOptions { return a.AgentAddonOptions }

func (a *sample) Get(context.Context, string, string) (*addonv1.AddOnDeploymentConfig, error) {
	return a.config, nil
}

func (a *sample) Manifests(ctx context.Context, _ *clusterv1.ManagedCluster, mca *addonv1.ManagedClusterAddOn) ([]runtime.Object, error) {
	own, err := adapter{options: a.AgentAddonOptions}.installNamespace(ctx, mca)
	if own == "" {
		own = mca.Annotations[addonv1.InstallNamespaceAnnotation]
	}
	objs, other := a.objects(own)
	return objs, errors.Join(err, other)
}

// following takes the namespace from the config, or else the default, which may be empty.
func (a *sample) following(otherwise string) {
	a.AgentInstallNamespace = func(ctx context.Context, mca *addonv1.ManagedClusterAddOn) (string, error) {
		namespace, err := utils.AgentInstallNamespaceFromDeploymentConfigFunc(a)(ctx, mca)
		if namespace == "" {
			namespace = otherwise
		}
		return namespace, err
	}
}

func (a *sample) configured(spec addonv1.AddOnDeploymentConfigSpec) {
	a.config = &addonv1.AddOnDeploymentConfig{ObjectMeta: metav1.ObjectMeta{Namespace: "edge", Name: "config", UID: "config"}, Spec: spec}
}

func (a *sample) snapshot() (s plan.Snapshot) {
	GinkgoHelper()
	served, program, err := ForAgent(a)
	Expect(err).NotTo(HaveOccurred())
	given := plan.Snapshot{
		Cluster: "edge", Addon: served, ManagedCluster: a.cluster.DeepCopy(), CMA: &addonv1.ClusterManagementAddOn{}, Works: a.works,
		MCA: &addonv1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: "edge", Name: "agent", Annotations: map[string]string{addonv1.InstallNamespaceAnnotation: installns.CRDDefault}}},
	}
	given.MCA.Status.Conditions = []metav1.Condition{{Type: addonv1.ManagedClusterAddOnConditionConfigured, Status: metav1.ConditionTrue}}
	if ref := (addonv1.ConfigReferent{Namespace: "edge", Name: "config"}); a.config != nil {
		given.Configs = map[addonv1.ConfigReferent]plan.Config{ref: {AddOnDeploymentConfig: a.config, Hash: "hash"}}
		given.MCA.Spec.Configs = []addonv1.AddOnConfig{{ConfigGroupResource: plan.ConfigType, ConfigReferent: ref}}
		given.MCA.Status.ConfigReferences = []addonv1.ConfigReference{{ConfigGroupResource: plan.ConfigType, DesiredConfig: &addonv1.ConfigSpecHash{ConfigReferent: ref}}}
	}
	Eventually(func() error {
		s, err = program.complete(a.calls, site{Snapshot: given, cluster: given.ManagedCluster, planner: new(plan.Planner)})
		return err
	}).WithTimeout(time.Minute).WithPolling(time.Millisecond).Should(Succeed())
	return s
}

func (a *sample) intent() plan.Intent {
	GinkgoHelper()
	intent, trouble := new(plan.Planner).Intend(a.snapshot())
	Expect(trouble).NotTo(HaveOccurred())
	return intent
}

// inheriting gives the cluster the previous manager's work, with this feedback of its Deployment.
func (a *sample) inheriting(feedback ...workv1.FeedbackValue) {
	w := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Name: "addon-agent-deploy-0", Labels: map[string]string{addonv1.AddonLabelKey: "agent"}}}
	w.Spec.Workload.Manifests = []workv1.Manifest{{RawExtension: runtime.RawExtension{
		Raw: []byte(`{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"agent","namespace":"blue"}}`),
	}}}
	w.Status.ResourceStatus.Manifests = []workv1.ManifestCondition{{
		ResourceMeta:    workv1.ManifestResourceMeta{Group: "apps", Kind: "Deployment", Resource: "deployments", Namespace: "blue", Name: "agent"},
		StatusFeedbacks: workv1.StatusFeedbackResult{Values: feedback},
	}}
	a.works = []*work.Seen{work.Observe(w)}
}

// finding answers the look, round by round, as a cluster does whose only object is the addon's own Secret with these fields.
func (a *sample) finding(fields map[string]string) {
	GinkgoHelper()
	var asked *workv1.ManifestWork
	for range 4 {
		for _, step := range new(plan.Planner).Plan(a.snapshot(), time.Time{}).Steps {
			if work.Observe(step.Work).Role() == work.Look {
				asked = step.Work
			}
		}
		Expect(asked).NotTo(BeNil())
		asked.Status = workv1.ManifestWorkStatus{Conditions: []metav1.Condition{{Type: workv1.WorkApplied}}}
		for _, config := range asked.Spec.ManifestConfigs {
			if id := config.ResourceIdentifier; id.Resource == "secrets" {
				asked.Status.ResourceStatus.Manifests = []workv1.ManifestCondition{answered(config, fields)}
			}
		}
		a.works = []*work.Seen{work.Observe(asked)}
	}
}

func answered(config workv1.ManifestConfigOption, fields map[string]string) workv1.ManifestCondition {
	id := config.ResourceIdentifier
	answer := workv1.ManifestCondition{
		ResourceMeta: workv1.ManifestResourceMeta{Version: "v1", Kind: "Secret", Resource: id.Resource, Namespace: id.Namespace, Name: id.Name},
		Conditions: []metav1.Condition{{Type: workv1.ManifestAvailable, Status: metav1.ConditionTrue},
			{Type: look.OwnerCondition, Status: metav1.ConditionTrue, Reason: workv1.ConditionRuleEvaluated, Message: `{"mark":"true"}`},
		},
	}
	for _, rule := range config.FeedbackRules {
		for _, path := range rule.JsonPaths {
			text := fields[path.Path]
			if path.Path == ".metadata.uid" {
				text = "true"
			}
			answer.StatusFeedbacks.Values = append(answer.StatusFeedbacks.Values, workv1.FeedbackValue{Name: path.Name, Value: workv1.FieldValue{String: &text}})
		}
	}
	return answer
}

var _ = Describe("An agent of the addon-framework", func() {
	var a *sample
	BeforeEach(func() {
		ctx, stop := context.WithCancel(context.Background())
		DeferCleanup(stop)
		a = &sample{AgentAddonOptions: agent.AgentAddonOptions{AddonName: "agent"}, calls: newCalls(ctx, time.Minute, func(string) {})}
		a.objects = func(namespace string) ([]runtime.Object, error) { return decoded(fmt.Sprintf(workload, namespace)) }
		a.cluster.ResourceVersion = "1"
	})
	choose := func(namespace string) {
		a.configured(addonv1.AddOnDeploymentConfigSpec{AgentInstallNamespace: namespace})
	}
	hardCode := func() {
		a.objects = func(string) ([]runtime.Object, error) { return decoded(fmt.Sprintf(workload, "fixed")) }
	}
	ownDeployment := workv1.ResourceIdentifier{Group: "apps", Resource: "deployments", Namespace: installns.CRDDefault, Name: "agent"}

	DescribeTable("runs where Berth chooses", func(want string, arrange func()) {
		arrange()
		Expect(a.intent()).To(And(HaveField("To.Namespace", want),
			HaveField("Items", ConsistOf(And(HaveField("ID.Namespace", want), HaveField("Raw", ContainSubstring("--namespace="+want+`"`)))))))
	},
		Entry("in the framework's default", installns.CRDDefault, func() {}),
		Entry("in a chosen namespace that its code does not ask for", "blue", func() { choose("blue") }),
		Entry("in one that it does", "blue", func() { choose("blue"); a.following("") }),
		Entry("in its own default", "own", func() { a.following("own") }),
		Entry("there too when the API server has filled in the config", "own", func() { choose(installns.CRDDefault); a.following("own") }),
		Entry("where its objects say", "fixed", hardCode),
		Entry("in a chosen namespace although they say otherwise", "blue", func() { hardCode(); choose("blue") }),
		Entry("where its previous manager put it", "blue", func() { a.inheriting() }),
	)

	DescribeTable("changes nothing", func(message string, arrange func()) {
		a.inheriting()
		arrange()
		_, trouble := new(plan.Planner).Intend(a.snapshot())
		Expect(trouble).To(And(HaveField("Reason", plan.CodeFailed), HaveField("Message", ContainSubstring(message))))
	},
		Entry("when it gives no object", "would uninstall", func() { a.objects = func(string) ([]runtime.Object, error) { return nil, nil } }),
		Entry("when an object has no kind", "*v1.Secret", func() {
			a.objects = func(string) ([]runtime.Object, error) { return []runtime.Object{&corev1.Secret{}}, nil }
		}),
		Entry("when it cannot tell its namespace", "failed: no hub", func() {
			a.AgentInstallNamespace = func(context.Context, *addonv1.ManagedClusterAddOn) (string, error) { return "", errors.New("no hub") }
		}),
		Entry("when it asks for hosted mode", "hosted mode", func() {
			a.HostedModeInfoFunc = func(*addonv1.ManagedClusterAddOn, *clusterv1.ManagedCluster) (string, string) {
				return "Hosted", "host"
			}
		}),
	)

	It("has the previous manager's namespace protected before its code is asked", func() {
		served, program, err := ForAgent(a)
		Expect(err).NotTo(HaveOccurred())
		s := a.snapshot()
		a.inheriting()
		a.works[0].Entries = append(a.works[0].Entries, work.Entry{ID: manifest.ID{Kind: "Namespace", Name: "blue"}})
		s.Addon, s.Works = served, a.works
		clusters := cache.NewSharedIndexInformer(nil, &clusterv1.ManagedCluster{}, 0, nil)

		s, err = (&Runner{Programs: map[string]*Program{"agent": program}, clusters: clusters}).Complete(s)

		Expect(err).NotTo(HaveOccurred())
		Expect(new(plan.Planner).Plan(s, time.Time{}).Steps).To(ConsistOf(HaveField("Verb", work.Protect)))
	})

	It("takes a password that is new on each call from the Secret that the cluster has", func() {
		a.objects = func(namespace string) ([]runtime.Object, error) {
			return decoded(fmt.Sprintf(strings.Replace(workload, "args: [", "args: [--password=%[2]s, ", 1)+
				"\n---\n{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: %[1]s}, stringData: {password: %[2]s}}", namespace, rand.Text()))
		}
		a.finding(map[string]string{".data.password": base64.StdEncoding.EncodeToString([]byte("old-password"))})
		Expect(a.intent().Items).To(HaveEach(HaveField("Raw", ContainSubstring(`old-password"`))))

		a.works = nil
		a.cluster.Labels = map[string]string{"asked": "again"}
		Expect(a.intent().Items).To(HaveEach(HaveField("Raw", ContainSubstring(`old-password"`))))
	})

	It("applies its config itself, and the status names what it has not", func() {
		a.configured(addonv1.AddOnDeploymentConfigSpec{
			NodePlacement: &addonv1.NodePlacement{NodeSelector: map[string]string{"role": "infra"}}, ProxyConfig: addonv1.ProxyConfig{HTTPProxy: "http://proxy.test"},
			Registries: []addonv1.ImageMirror{{Source: "example.test", Mirror: "mirror.test"}},
		})
		Expect(a.intent()).To(And(
			HaveField("To.Notices", ConsistOf(ContainSubstring("nodeSelector"), ContainSubstring("httpProxy"), ContainSubstring("registries"))),
			HaveField("Items", ConsistOf(HaveField("Raw", Not(ContainSubstring("infra")))))))
	})

	It("gets nothing from a config's base, and the status says so", func() {
		choose("blue")
		a.config.Annotations = map[string]string{resolve.ExtendsAnnotation: "fleet"}
		Expect(adapter{}.unapplied(a.config, nil)).To(ConsistOf(ContainSubstring("base config fleet are not applied")))
	})

	It("has its manifest configs follow a move, beside Berth's own questions", func() {
		choose("blue")
		strategy := &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeServerSideApply}
		a.ManifestConfigs = []workv1.ManifestConfigOption{{ResourceIdentifier: ownDeployment, UpdateStrategy: strategy, FeedbackRules: []workv1.FeedbackRule{
			{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{{Name: "Paused", Path: ".spec.paused"}, {Name: "Replicas", Path: ".spec.replicas"}}},
		}}}
		Expect(a.intent().Items[0].Yielding(work.Site{})).To(And(HaveField("Strategy", strategy), HaveField("Feedback", ContainElements(
			workv1.JsonPath{Name: "Paused", Path: ".spec.paused"}, workv1.JsonPath{Name: "addon.Replicas", Path: ".spec.replicas"},
			workv1.JsonPath{Name: "Replicas", Path: ".status.replicas"}))))
	})

	DescribeTable("has its strategy for someone else's kind, under any plural", func(plural string) {
		a.objects = func(namespace string) ([]runtime.Object, error) {
			return decoded("{apiVersion: cache.test/v1, kind: Redis, metadata: {name: main, namespace: " + namespace + "}}")
		}
		strategy := &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly}
		a.ManifestConfigs = []workv1.ManifestConfigOption{{
			ResourceIdentifier: workv1.ResourceIdentifier{Group: "cache.test", Resource: plural, Namespace: installns.CRDDefault, Name: "main"}, UpdateStrategy: strategy,
		}}
		Expect(a.intent().Items).To(ConsistOf(HaveField("Strategy", strategy)))
	}, Entry("redis", "redis"), Entry("redises", "redises"))

	It("is as healthy as its prober says", func() {
		a.HealthProber = utils.NewAllDeploymentsProber()
		count := func(name string, n int64) workv1.FeedbackValue {
			return workv1.FeedbackValue{Name: name, Value: workv1.FieldValue{Type: workv1.Integer, Integer: &n}}
		}
		a.inheriting()
		Expect(a.snapshot().Checked.Detail).To(ContainSubstring("none of the probed fields"))
		a.inheriting(count("Replicas", 2), count("ReadyReplicas", 0))
		Expect(a.snapshot().Checked.String()).To(HavePrefix("Deployment blue/agent does not pass its health check"))
		a.inheriting(count("Replicas", 2), count("ReadyReplicas", 2))
		Expect(a.snapshot().Checked).To(BeZero())
	})

	It("is asked again for a change of the cluster that its filter lets through", func() {
		asked := make(chan struct{}, 100)
		a.objects = func(namespace string) ([]runtime.Object, error) {
			asked <- struct{}{}
			return decoded(fmt.Sprintf(workload, namespace))
		}
		a.AgentDeployTriggerClusterFilter = func(before, after *clusterv1.ManagedCluster) bool {
			return len(before.Finalizers) != len(after.Finalizers)
		}
		a.snapshot()
		a.snapshot()
		times := len(asked)
		a.cluster.ResourceVersion = "2"
		a.snapshot()
		Expect(asked).To(HaveLen(times))
		a.cluster.ResourceVersion, a.cluster.Finalizers = "3", []string{"new"}
		a.snapshot()
		Expect(len(asked)).To(BeNumerically(">", times))
	})
})
