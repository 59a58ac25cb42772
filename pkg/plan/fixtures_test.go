package plan_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	home       = "agent-system"
	agentWork  = "berth.agent.agent.0"
	lookWork   = "berth.agent.look.0"
	rightsWork = "berth.agent.rights.0"
	homeWork   = "berth.agent.namespace." + home
	oldWork    = "addon-agent-deploy-0"

	deployment = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"agent","namespace":"agent-system"},
		"spec":{"template":{"spec":{"containers":[{"name":"agent","image":"example.test/agent:1"}]}}}}`
	crd = `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"things.agent.test"},
		"spec":{"group":"agent.test","scope":"Namespaced","names":{"kind":"Thing","plural":"things"},"versions":[{"name":"v1","served":true}]}}`
	namespace = `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"agent-system"}}`
	claim     = `{"apiVersion":"v1","kind":"PersistentVolumeClaim","metadata":{"name":"data","namespace":"agent-system"}}`
	webhook   = `{"apiVersion":"admissionregistration.k8s.io/v1","kind":"ValidatingWebhookConfiguration","metadata":{"name":"agent"}}`
)

var place = addonv1.ConfigReferent{Namespace: "edge", Name: "place"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func manifests(documents ...string) *addon.Content {
	text := strings.Join(documents, "\n---\n")
	return &addon.Content{Manifests: must(manifest.Decode([]byte(text))), Digest: text}
}

func chart(template string) *addon.Content {
	return &addon.Content{Digest: template, Chart: must(loader.LoadFiles([]*archive.BufferedFile{
		{Name: "Chart.yaml", Data: []byte("apiVersion: v2\nname: agent\nversion: 1.0.0\n")}, {Name: "templates/all.yaml", Data: []byte(template)},
	}))}
}

// scene is one addon on one cluster, with a hub that takes every write and a work agent that succeeds unless told otherwise.
type scene struct {
	plan.Snapshot
	planner *plan.Planner
	now     time.Time
	works   []*workv1.ManifestWork
	events  []plan.Event
	passes  int

	// offline stops the work agent. refused names a kind that it cannot apply, and fields overrides feedback by JSONPath.
	offline bool
	refused string
	fields  map[string]string
	// slow is true while Jobs with that word in their image run. An image called broken never works.
	slow bool
	// immutable is a text for which a manifest is refused, until its object has been deleted.
	immutable string
	// started names each hook as its work is created.
	started []string
	// markers holds that of each namespace that the work agent has created.
	markers map[string]string
	// residents are the objects that a look finds, and unserved the kinds and versions that it does not, as APIVERSION/KIND.
	residents []*unstructured.Unstructured
	unserved  []string
	// unreadable names a kind that the work agent may not read.
	unreadable string
}

func newScene() *scene {
	s := &scene{planner: &plan.Planner{SweepImage: "example.test/berth:1"}, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), fields: map[string]string{}, markers: map[string]string{}}
	s.Snapshot = plan.Snapshot{
		Cluster: "edge",
		Addon: &addon.Addon{Content: manifests(deployment, crd), Definition: addon.Definition{
			Name: "agent", Namespace: addon.Namespaces{WrittenFor: home, Default: home}, Cleanup: addon.Cleanup{Policy: addon.IfCreatedAndUnused},
		}},
		MCA:            &addonv1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: "edge", Name: "agent", UID: "mca", Annotations: map[string]string{}}},
		CMA:            &addonv1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: "agent", UID: "cma", Annotations: map[string]string{}}},
		ManagedCluster: &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "edge"}},
	}
	s.MCA.Status.Conditions = []metav1.Condition{{Type: addonv1.ManagedClusterAddOnConditionConfigured, Status: metav1.ConditionTrue}}
	return s
}

func running() *scene {
	return newScene().run()
}

func (s *scene) with(content *addon.Content) *scene {
	s.Addon.Content = content
	return s
}

// configured gives the MCA a config of its own, as OCM assigns it.
func (s *scene) configured(namespace string) *scene {
	return s.configuredBy(place.Name, namespace)
}

func (s *scene) configuredBy(name, namespace string) *scene {
	place := addonv1.ConfigReferent{Namespace: place.Namespace, Name: name}
	config := &addonv1.AddOnDeploymentConfig{ObjectMeta: metav1.ObjectMeta{Namespace: place.Namespace, Name: place.Name, UID: "config", Annotations: map[string]string{}}}
	config.Spec.AgentInstallNamespace = namespace
	s.Configs = map[addonv1.ConfigReferent]plan.Config{place: {AddOnDeploymentConfig: config, Hash: "hash-" + namespace}}
	s.MCA.Spec.Configs = []addonv1.AddOnConfig{{ConfigGroupResource: plan.ConfigType, ConfigReferent: place}}
	s.MCA.Status.ConfigReferences = []addonv1.ConfigReference{{ConfigGroupResource: plan.ConfigType, DesiredConfig: &addonv1.ConfigSpecHash{ConfigReferent: place}}}
	return s
}

// byDefault makes that config the CMA's, of which OCM has rolled this hash out to the cluster.
func (s *scene) byDefault(hash string) *scene {
	s.CMA.Spec.DefaultConfigs, s.MCA.Spec.Configs = s.MCA.Spec.Configs, nil
	s.MCA.Status.ConfigReferences[0].DesiredConfig.SpecHash = hash
	return s
}

// inheriting adds another manager's work, which owns its namespace.
func (s *scene) inheriting(more ...string) *scene {
	w := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{
		Name: oldWork, Generation: 1, Labels: map[string]string{addonv1.AddonLabelKey: "agent"}, OwnerReferences: []metav1.OwnerReference{{UID: "mca"}},
	}}
	for _, text := range append([]string{namespace, crd, deployment}, more...) {
		w.Spec.Workload.Manifests = append(w.Spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: []byte(text)}})
	}
	s.works, s.markers[home] = append(s.works, w), ""
	s.answer(w)
	return s
}

func (s *scene) work(name string) *workv1.ManifestWork {
	if i := slices.IndexFunc(s.works, func(w *workv1.ManifestWork) bool { return w.Name == name }); i >= 0 {
		return s.works[i]
	}
	return nil
}

func (s *scene) snapshot() plan.Snapshot {
	s.passes++
	s.Works, s.Nonce = nil, fmt.Sprint("nonce-", s.passes)
	for _, w := range s.works {
		s.Works = append(s.Works, work.Observe(w))
	}
	return s.Snapshot
}

func (s *scene) next() plan.Plan {
	return s.planner.Plan(s.snapshot(), s.now)
}

// pass carries out one plan, and reports whether that wrote anything.
func (s *scene) pass() bool {
	next := s.next()
	s.Since = next.Report.Since
	for _, step := range next.Steps {
		s.write(step.Write)
		s.events = append(s.events, step.Events...)
	}
	switch {
	case len(next.Steps) > 0:
	case next.InstalledIn != nil:
		s.MCA.Annotations[plan.InstalledInAnnotation] = *next.InstalledIn
	case next.Status != nil:
		s.MCA.Status = *next.Status
	default:
		return false
	}
	return true
}

func (s *scene) write(write work.Write) {
	w := s.work(write.Work.Name)
	switch write.Verb {
	case work.Create:
		w = write.Work
		w.UID = types.UID(fmt.Sprint("work-", s.passes))
		s.works = append(s.works, w)
		if seen := work.Observe(w); seen.Role() == work.Hook {
			s.started = append(s.started, seen.Entries[0].ID.Name)
		}
	case work.Replace:
		if w.Spec = write.Work.Spec; !slices.ContainsFunc(work.Observe(w).Entries, func(e work.Entry) bool { return e.ID.Kind == "Deployment" }) {
			s.immutable = ""
		}
	case work.Protect:
		w.Spec.DeleteOption = write.Work.Spec.DeleteOption
	case work.Delete:
		s.works = slices.DeleteFunc(s.works, func(other *workv1.ManifestWork) bool { return other == w })
	}
	if w.ObjectMeta = write.Work.ObjectMeta; write.Verb != work.Annotate {
		w.Generation++
	}
}

// step lets the work agent answer, and makes one pass.
func (s *scene) step() bool {
	for _, w := range s.works {
		if !s.offline {
			s.answer(w)
		}
	}
	return s.pass()
}

func (s *scene) run() *scene {
	for range 60 {
		if !s.step() {
			return s
		}
	}
	panic("the planner does not come to rest")
}

func (s *scene) after(d time.Duration) *scene {
	s.now = s.now.Add(d)
	return s.run()
}

func (s *scene) answer(w *workv1.ManifestWork) {
	w.Finalizers = []string{workv1.ManifestWorkFinalizer}
	w.Status = workv1.ManifestWorkStatus{Conditions: []metav1.Condition{{Type: workv1.WorkApplied, ObservedGeneration: w.Generation}}}
	seen := work.Observe(w)
	if seen.Role() == work.Look {
		s.answerLook(w)
		return
	}
	for _, entry := range seen.Entries {
		id := entry.ID
		if _, exists := s.markers[id.Name]; !exists && seen.Role() == work.Namespace {
			s.markers[id.Name] = guard.RecordOf(seen).Marker
		}
		applied := metav1.Condition{Type: workv1.ManifestApplied, Status: metav1.ConditionTrue, ObservedGeneration: w.Generation, LastTransitionTime: metav1.NewTime(s.now)}
		if id.Kind == s.refused {
			applied.Status, applied.Message = metav1.ConditionFalse, "denied by a policy"
		}
		if s.immutable != "" && strings.Contains(entry.Body(), s.immutable) {
			applied.Status, applied.Message = metav1.ConditionFalse, "field is immutable"
		}
		resource, _ := manifest.Kinds{}.Resource(id.GroupKind())
		conditions := []metav1.Condition{applied, {Type: "Filled", Status: metav1.ConditionStatus(cmp.Or(s.fields["Filled"], "False")), Reason: workv1.ConditionRuleEvaluated}}
		w.Status.ResourceStatus.Manifests = append(w.Status.ResourceStatus.Manifests, workv1.ManifestCondition{
			ResourceMeta: workv1.ManifestResourceMeta{Group: id.Group, Kind: id.Kind, Resource: resource, Namespace: id.Namespace, Name: id.Name},
			Conditions:   conditions, StatusFeedbacks: workv1.StatusFeedbackResult{Values: s.feedback(w, entry, resource)},
		})
	}
}

func (s *scene) feedback(w *workv1.ManifestWork, entry work.Entry, resource string) (values []workv1.FeedbackValue) {
	id := entry.ID
	fields := map[string]string{
		`.metadata.annotations.berth\.dev/stamp`: entry.Object().GetAnnotations()["berth.dev/stamp"], ".metadata.generation": "1", ".status.observedGeneration": "1",
		".spec.replicas": "1", ".status.replicas": "1", ".status.updatedReplicas": "1", ".status.availableReplicas": "1",
		".metadata.uid": "uid-" + id.Name, `.metadata.annotations.berth\.dev/marker`: s.markers[id.Name], ".metadata.creationTimestamp": s.now.Format(time.RFC3339),
		".status.phase": "Active", ".status.readyReplicas": "1",
	}
	switch {
	case strings.Contains(entry.Body(), "broken"):
		fields[".status.replicas"], fields[`.status.conditions[?(@.type=="Failed")].reason`] = "2", "BackoffLimitExceeded"
	case strings.Contains(entry.Body(), "slow") && s.slow:
		fields[".status.ready"] = "1"
	case id.Namespace != guard.JobNamespace:
		fields[`.status.conditions[?(@.type=="Complete")].status`] = "True"
	}
	for _, config := range w.Spec.ManifestConfigs {
		if config.ResourceIdentifier.Name != id.Name || config.ResourceIdentifier.Resource != resource || len(config.FeedbackRules) == 0 {
			continue
		}
		for _, path := range config.FeedbackRules[0].JsonPaths {
			text := fields[path.Path]
			for part, override := range s.fields {
				if strings.Contains(path.Path, part) {
					text = override
				}
			}
			values = append(values, workv1.FeedbackValue{Name: path.Name, Value: workv1.FieldValue{String: &text}})
		}
	}
	return values
}

// at returns the namespace of each agent in the works.
func (s *scene) at() (namespaces []string) {
	for _, seen := range s.snapshot().Works {
		for _, entry := range seen.Entries {
			if entry.ID.Kind == "Deployment" && seen.Role() != work.Look {
				namespaces = append(namespaces, entry.ID.Namespace)
			}
		}
	}
	return namespaces
}

// body joins the works' manifests of a kind.
func (s *scene) body(kind string) (text string) {
	for _, seen := range s.snapshot().Works {
		for _, entry := range seen.Entries {
			if entry.ID.Kind == kind && seen.Role() != work.Namespace && seen.Role() != work.Rights && seen.Role() != work.Look {
				text += entry.Body()
			}
		}
	}
	return text
}

// noise returns text that does not compress.
func noise(size int) string {
	data := make([]byte, size*3/4)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return base64.StdEncoding.EncodeToString(data)
}

// fate returns the phase of a namespace's guard, or the message with which it ended.
func (s *scene) fate(namespace string) string {
	if w := s.work(work.Name("agent", work.Namespace, namespace)); w != nil {
		return string(guard.RecordOf(work.Observe(w)).Phase)
	}
	for _, event := range s.events {
		if event.Reason == plan.NamespaceKept && strings.Contains(event.Message, namespace) {
			return event.Message
		}
	}
	return ""
}

func (s *scene) uninstalled() *scene {
	s.MCA.DeletionTimestamp = &metav1.Time{Time: s.now}
	return s
}

func writes(next plan.Plan) (found []string) {
	for _, step := range next.Steps {
		found = append(found, string(step.Verb)+" "+step.Work.Name)
	}
	return found
}
