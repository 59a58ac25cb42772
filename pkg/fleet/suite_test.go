package fleet

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"
	"unique"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/answer"
	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) {
	seeded.Main(m)
}

func TestFleet(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Fleet")
}

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

const (
	deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: agent}
spec:
  replicas: {{ .Values.replicas }}
  template: {spec: {containers: [{name: agent, image: registry.test/agent}]}}
`
	generating = deployment + `---
{{- $password := randAlphaNum 20 }}
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: "{{ $password }}", replicas: "sesame-{{ .Values.replicas }}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: digest}
data: {digest: "{{ print $password .Values.replicas | sha256sum }}"}
`
)

// world is a hub whose controller and managed clusters a spec runs by hand.
type world struct {
	Hub
	addon   *addon.Addon
	planner *plan.Planner
}

func newWorld(template string) *world {
	w := &world{Hub: NewHub(), planner: NewPlanner(), addon: &addon.Addon{
		Definition: addon.Definition{
			Name: "demo", Namespace: addon.Namespaces{Default: "home"}, Cleanup: addon.Cleanup{Policy: addon.IfCreatedAndUnused},
			Variables: map[string]string{"replicas": "replicas"},
		},
		InstallLabel: "wants-demo",
		Content: &addon.Content{Digest: template, Chart: &chart.Chart{
			Metadata:  &chart.Metadata{APIVersion: "v2", Name: "demo", Version: "1.0.0"},
			Templates: []*common.File{{Name: "templates/all.yaml", Data: []byte(template)}}, Values: map[string]any{"replicas": 1},
		}},
	}}
	w.CMAs["demo"] = &addonv1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: "demo"}}
	return w
}

func (w *world) edit() *world {
	return &world{Hub: w.Clone(), addon: w.addon, planner: w.planner}
}

func (w *world) config(namespace, name string, spec addonv1.AddOnDeploymentConfigSpec) []addonv1.AddOnConfig {
	ref := addonv1.ConfigReferent{Namespace: namespace, Name: name}
	w.Configs[ref] = plan.Config{Hash: fmt.Sprint(spec.AgentInstallNamespace, spec.CustomizedVariables), AddOnDeploymentConfig: &addonv1.AddOnDeploymentConfig{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(namespace + name)}, Spec: spec,
	}}
	return []addonv1.AddOnConfig{{ConfigGroupResource: plan.ConfigType, ConfigReferent: ref}}
}

func in(namespace string) addonv1.AddOnDeploymentConfigSpec {
	return addonv1.AddOnDeploymentConfigSpec{AgentInstallNamespace: namespace}
}

func scaled(replicas string) addonv1.AddOnDeploymentConfigSpec {
	return addonv1.AddOnDeploymentConfigSpec{CustomizedVariables: []addonv1.CustomizedVariable{{Name: "replicas", Value: replicas}}}
}

func (w *world) byDefault(spec addonv1.AddOnDeploymentConfigSpec) {
	cma := w.CMAs["demo"].DeepCopy()
	cma.Spec.DefaultConfigs = w.config("hub", "shared", spec)
	w.CMAs["demo"] = cma
}

func (w *world) placement(name string, configs []addonv1.AddOnConfig, clusters ...string) {
	cma, ref := w.CMAs["demo"].DeepCopy(), addonv1.PlacementRef{Namespace: "hub", Name: name}
	cma.Spec.InstallStrategy.Type = addonv1.AddonInstallStrategyPlacements
	cma.Spec.InstallStrategy.Placements = append(cma.Spec.InstallStrategy.Placements, addonv1.PlacementStrategy{PlacementRef: ref, Configs: configs})
	w.CMAs["demo"] = cma
	if len(clusters) > 0 {
		w.Placed[ref] = clusters
	}
}

func (w *world) register(cluster string, labels map[string]string) {
	w.Clusters[cluster] = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: cluster, Labels: labels}}
}

func (w *world) enable(cluster string, configs ...addonv1.AddOnConfig) {
	w.register(cluster, map[string]string{"name": cluster})
	mca := newMCA("demo", cluster)
	mca.Spec.Configs = configs
	w.MCAs[types.NamespacedName{Namespace: cluster, Name: "demo"}] = mca
}

// install makes the planner's first writes. created says whether the namespace turns out to be Berth's.
func (w *world) install(cluster string, created bool, configs ...addonv1.AddOnConfig) {
	w.enable(cluster, configs...)
	s, _ := w.settled(w.addon, cluster)
	for _, step := range w.planner.Plan(s, now).Steps {
		if step.Work.Labels[work.RoleLabel] == string(work.Look) {
			step.Work.Generation = 1
			step.Work.Status = answer.Status(step.Work)
			s.Works = append(s.Works, work.Observe(step.Work))
		}
	}
	next := w.planner.Plan(s, now)
	for _, step := range next.Steps {
		if role := work.Role(step.Work.Labels[work.RoleLabel]); role != work.Namespace && role != work.Look {
			w.store(step.Work)
		}
	}
	record := guard.RecordOf(work.Observe(next.Steps[0].Work))
	if record.Phase = guard.Holding; created {
		record.Pinned = guard.Claim{Marker: "marker", UID: "uid"}
	}
	w.guard(cluster, record, now)
}

func (w *world) guard(cluster string, record guard.Record, claimed time.Time) {
	desired, err := record.Work(cluster, "demo")
	Expect(err).NotTo(HaveOccurred())
	write, _ := desired.WriteOver(nil)
	write.Work.CreationTimestamp = metav1.NewTime(claimed)
	text := func(name, value string) workv1.FeedbackValue {
		return workv1.FeedbackValue{Name: name, Value: workv1.FieldValue{Type: workv1.String, String: &value}}
	}
	write.Work.Status.ResourceStatus.Manifests = []workv1.ManifestCondition{{
		ResourceMeta:    workv1.ManifestResourceMeta{Kind: "Namespace", Resource: "namespaces", Name: record.Namespace},
		StatusFeedbacks: workv1.StatusFeedbackResult{Values: []workv1.FeedbackValue{text("uid", "uid"), text("marker", record.Pinned.Marker)}},
	}}
	w.store(write.Work)
}

func (w *world) store(written *workv1.ManifestWork) {
	written.Generation = 1
	stored := Work{Seen: work.Observe(written), Bodies: map[manifest.ID]unique.Handle[string]{}}
	for i, entry := range stored.Entries {
		stored.Bodies[entry.ID] = unique.Make(string(written.Spec.Workload.Manifests[i].Raw))
	}
	others := slices.DeleteFunc(slices.Clone(w.Works[written.Namespace]), func(other Work) bool { return other.Name == written.Name })
	w.Works[written.Namespace] = append(others, stored)
}

func (w *world) to(after *world) Change {
	return Change{Addon: w.addon, Before: w.Hub, After: after.Hub}
}

// lines gives each group as "[clusters] summary".
func lines(c Change) []string {
	var found []string
	for _, g := range c.Predict(now).Groups {
		found = append(found, fmt.Sprint(g.Clusters, " ", g.Summary))
	}
	return found
}

func asJSON(value any) []byte {
	text, err := json.Marshal(value)
	Expect(err).NotTo(HaveOccurred())
	return text
}
