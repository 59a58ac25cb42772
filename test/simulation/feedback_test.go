package simulation_test

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// report writes the Applied conditions, and is false when the work has changed since the sync read it.
// Each manifest keeps its old feedback.
func (w *world) report(sync *workSync) bool {
	s := sync.work
	status := workv1.ManifestWorkStatus{Conditions: []metav1.Condition{{Type: workv1.WorkApplied, Status: conditionStatus(!sync.failed), ObservedGeneration: s.Generation}}}
	changed := !s.seen().Answered
	for i, b := range s.bodies {
		entry := workv1.ManifestCondition{ResourceMeta: workv1.ManifestResourceMeta{
			Group: b.id.Group, Kind: b.Kind, Resource: plurals[b.Kind], Namespace: b.id.Namespace, Name: b.id.Name,
		}}
		if sync.errors[i] == unknownKind {
			entry.ResourceMeta.Resource = ""
		}
		for _, old := range s.Status.ResourceStatus.Manifests {
			if old.ResourceMeta == entry.ResourceMeta {
				entry.Conditions, entry.StatusFeedbacks = slices.Clone(old.Conditions), old.StatusFeedbacks
			}
		}
		if old := meta.FindStatusCondition(entry.Conditions, workv1.ManifestApplied); old != nil && old.ObservedGeneration != s.Generation {
			meta.RemoveStatusCondition(&entry.Conditions, workv1.ManifestApplied)
		}
		changed = meta.SetStatusCondition(&entry.Conditions, metav1.Condition{
			Type: workv1.ManifestApplied, Status: conditionStatus(sync.errors[i] == ""), Message: sync.errors[i],
			ObservedGeneration: s.Generation, LastTransitionTime: metav1.NewTime(sync.at.Truncate(time.Second)),
		}) || changed
		status.ResourceStatus.Manifests = append(status.ResourceStatus.Manifests, entry)
	}
	if changed && w.hub.work(s.Name) != s {
		return false
	}
	if changed {
		w.hub.edit(s, func(s *stored) { s.Status = status })
	}
	return true
}

// pollIsNews keeps polls that would change nothing from counting as steps.
func (w *world) pollIsNews(applied *appliedWork, s *stored) bool {
	if _, changed := w.read(s); changed {
		return true
	}
	applied.polled = observation{s, w.cluster.version}
	return false
}

func (w *world) poll(s *stored) {
	w.log("agent polls %s", s.Name)
	entries, _ := w.read(s)
	w.hub.edit(s, func(s *stored) { s.Status.ResourceStatus.Manifests, s.polled = entries, w.next() })
	if s.seen().Role() == work.Look {
		w.passed = moment{lookAnswered, s.addon, cmp.Or(s.bodies[len(s.bodies)-1].id.Namespace, namespaces[s.addon])}
		return
	}
	w.notePolled(w.hub.work(s.Name))
}

// read looks at the objects in the work's status by the rules in its spec, which may be newer.
// A missing object keeps its old values.
func (w *world) read(s *stored) (entries []workv1.ManifestCondition, changed bool) {
	entries = slices.Clone(s.Status.ResourceStatus.Manifests)
	for i := range entries {
		entry, m := &entries[i], entries[i].ResourceMeta
		obj := w.cluster.get(manifest.ID{Group: m.Group, Kind: m.Kind, Namespace: m.Namespace, Name: m.Name})
		status := conditionStatus(obj != nil)
		if m.Resource == "" {
			obj, status = nil, metav1.ConditionUnknown
		}
		if !meta.IsStatusConditionPresentAndEqual(entry.Conditions, workv1.ManifestAvailable, status) {
			entry.Conditions, changed = slices.Clone(entry.Conditions), true
			meta.SetStatusCondition(&entry.Conditions, metav1.Condition{Type: workv1.ManifestAvailable, Status: status, LastTransitionTime: metav1.NewTime(w.now)})
		}
		if obj == nil {
			continue
		}
		config, _ := configOf(s, workv1.ResourceIdentifier{Group: m.Group, Resource: m.Resource, Namespace: m.Namespace, Name: m.Name})
		for _, rule := range config.ConditionRules {
			holds, message := w.judge(obj, s.addon, rule)
			if old := meta.FindStatusCondition(entry.Conditions, rule.Condition); old == nil || old.Status != conditionStatus(holds) || old.Message != message {
				entry.Conditions, changed = slices.Clone(entry.Conditions), true
				meta.SetStatusCondition(&entry.Conditions, metav1.Condition{
					Type: rule.Condition, Status: conditionStatus(holds), Message: message, Reason: workv1.ConditionRuleEvaluated, LastTransitionTime: metav1.NewTime(w.now),
				})
			}
		}
		values := w.values(obj, config.FeedbackRules)
		changed = changed || !slices.EqualFunc(values, entry.StatusFeedbacks.Values, func(a, b workv1.FeedbackValue) bool {
			return a.Name == b.Name && *a.Value.String == *b.Value.String
		})
		entry.StatusFeedbacks.Values = values
	}
	return entries, changed
}

// complete reports whether a rule has found the work's one object finished. It is then no longer applied.
func (s *stored) complete() bool {
	manifests := s.Status.ResourceStatus.Manifests
	return len(manifests) == 1 && meta.IsStatusConditionTrue(manifests[0].Conditions, workv1.ManifestComplete)
}

func (w *world) values(obj *object, rules []workv1.FeedbackRule) (values []workv1.FeedbackValue) {
	for _, rule := range rules {
		for _, path := range rule.JsonPaths {
			if text := w.field(obj, path.Path); text != "" {
				values = append(values, workv1.FeedbackValue{Name: path.Name, Value: workv1.FieldValue{Type: workv1.String, String: &text}})
			}
		}
	}
	return values
}

func (w *world) field(obj *object, path string) string {
	when := func(condition bool, text string) string {
		if condition {
			return text
		}
		return ""
	}
	switch path {
	case ".metadata.uid":
		return string(obj.uid)
	case ".metadata.creationTimestamp":
		return obj.created.Format(time.RFC3339)
	case `.metadata.annotations.berth\.dev/marker`:
		return obj.marker
	case `.metadata.annotations.berth\.dev/verdict`:
		return obj.job.verdict
	case `.metadata.ownerReferences[?(@.kind=="AppliedManifestWork")].name`:
		if len(obj.owners) == 0 {
			return ""
		}
		// Of several matches, feedback carries only the first.
		first := w.agent.owner(obj.owners[0])
		return first.hubHash + "-" + first.name
	case ".status.phase":
		return when(obj.terminating, "Terminating") + when(!obj.terminating, "Active")
	case ".spec.replicas":
		return "1"
	case ".metadata.name":
		return obj.id.Name
	case ".metadata.deletionTimestamp":
		return when(obj.terminating, obj.deleted.Format(time.RFC3339))
	case `.metadata.annotations.berth\.dev/stamp`:
		return obj.body.Metadata.Annotations["berth.dev/stamp"]
	case ".metadata.generation":
		return strconv.Itoa(obj.generation)
	case ".status.observedGeneration":
		return when(obj.observed > 0, strconv.Itoa(obj.observed))
	case ".status.replicas":
		return when(obj.observed > 0, when(obj.stuck && obj.ready(), "2")+when(!obj.stuck || !obj.ready(), "1"))
	case ".status.updatedReplicas":
		return when(obj.observed > 0, "1")
	case ".status.readyReplicas", ".status.availableReplicas":
		return when(obj.ready() || obj.id.Kind == "StatefulSet" && obj.observed > 0, "1")
	case `.status.conditions[?(@.type=="Progressing")].reason`, `.status.conditions[?(@.type=="ReplicaFailure")].message`,
		".spec.updateStrategy.type", ".spec.updateStrategy.rollingUpdate.partition", `.metadata.managedFields[?(@.subresource=="scale")].manager`,
		`.metadata.managedFields[?(@.operation=="Apply")].manager`, ".spec.template.spec.imagePullSecrets[-1:].name":
		return ""
	case ".status.ready":
		return when(!obj.job.done && obj.job.failure == "" && !w.cluster.noImage, "1")
	case `.status.conditions[?(@.type=="Complete")].status`:
		return when(obj.job.verdict != "" || obj.job.done, "True")
	case `.status.conditions[?(@.type=="Failed")].reason`:
		return obj.job.failure
	}
	w.fail("the model cannot read %s", path)
	return ""
}
