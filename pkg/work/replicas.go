package work

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// An apply that omits replicas which its field manager owned resets them to 1, even after an Update in between.
// So the manager that omits them is never the one that writes them. Addon names have no dots.
const (
	unscaledManager = ".unscaled"
	wholeManager    = ".whole"
)

var (
	deploymentKind  = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	replicaSetKind  = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	autoscalerKinds = []schema.GroupKind{{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}, {Group: "keda.sh", Kind: "ScaledObject"}}

	replicasFeedback = workv1.JsonPath{Name: "WantedReplicas", Path: ".spec.replicas"}
	scalerFeedback   = workv1.JsonPath{Name: "ScaledBy", Path: `.metadata.managedFields[?(@.subresource=="scale")].manager`}
	applierFeedback  = workv1.JsonPath{Name: "AppliedBy", Path: `.metadata.managedFields[?(@.operation=="Apply")].manager`}
	// Feedback carries no lists, and what is injected is appended.
	podSecretFeedback = workv1.JsonPath{Name: "PodPullSecret", Path: ".spec.template.spec.imagePullSecrets[-1:].name"}

	// unsizedMemo is on a workload whose source leaves the replicas to others, and autoscaledMemo on one whose
	// fixed replicas an autoscaler of the cluster has changed. refusedMemo is on one that only Update can write.
	unsizedMemo    = memo("Unsized")
	autoscaledMemo = memo("Autoscaled")
	refusedMemo    = memo("UpdateOnly")
)

// ScaleFeedback is what a look must ask of a Deployment, StatefulSet, ReplicaSet or DaemonSet, for Site.Found.
func ScaleFeedback() []workv1.JsonPath {
	return []workv1.JsonPath{replicasFeedback, scalerFeedback, applierFeedback}
}

func scalable(kind schema.GroupKind) bool {
	return kind == deploymentKind || kind == statefulSetKind || kind == replicaSetKind
}

// scaleTargets lists the workloads that the source's own autoscalers scale.
func scaleTargets(objects []addon.Object) (targets []manifest.ID) {
	for _, obj := range objects {
		if obj.Once || !slices.Contains(autoscalerKinds, obj.GroupVersionKind().GroupKind()) {
			continue
		}
		ref := func(field, otherwise string) string {
			if text, _, _ := unstructured.NestedString(obj.Object, "spec", "scaleTargetRef", field); text != "" {
				return text
			}
			return otherwise
		}
		kind := schema.FromAPIVersionAndKind(ref("apiVersion", "apps/v1"), ref("kind", deploymentKind.Kind))
		targets = append(targets, manifest.ID{Group: kind.Group, Kind: kind.Kind, Namespace: obj.GetNamespace(), Name: ref("name", "")})
	}
	return targets
}

// sharedFeedback returns what Yielding needs to have asked of an object, besides what its health does.
func sharedFeedback(obj addon.Object, targets []manifest.ID) (paths []workv1.JsonPath) {
	id := manifest.IDOf(obj.Unstructured)
	switch kind := id.GroupKind(); {
	case obj.Once || len(obj.AgentWrites) > 0 || prescribed(obj):
		return nil
	case kind == accountKind:
		return accountOf(obj.Object).restingFeedback()
	case kind == daemonSetKind:
		return []workv1.JsonPath{podSecretFeedback}
	case !scalable(kind):
		return nil
	case kind == replicaSetKind:
		paths = append(paths, replicasFeedback)
	}
	paths = append(paths, scalerFeedback, podSecretFeedback)
	if replicas, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "replicas"); replicas == nil || slices.Contains(targets, id) {
		paths = append(paths, unsizedMemo)
	}
	return paths
}

func (i Item) yieldingWorkload(s Site) Item {
	switch held := s.Held; {
	case held.unappliable() || held.asked(refusedMemo.Name) && i.sameSpec(held):
		return i.under(nil, refusedMemo)
	case asks(i.Feedback, unsizedMemo.Name) || asks(i.Feedback, autoscaledMemo.Name):
		return i.unscaled(s)
	case s.autoscaled(i):
		return i.under(i.Strategy, autoscaledMemo).unscaled(s)
	case s.keepsWhole(i):
		return i.under(ServerSide(s.Addon+wholeManager, true))
	case i.Strategy != nil:
		// A backup has the strategy of its time, which would leave the fields that the failed change added.
		return i.under(nil)
	}
	return i
}

// unscaled returns a workload whose replicas are someone else's.
func (i Item) unscaled(s Site) Item {
	resting := i.withReplicas("").under(ServerSide(s.Addon+unscaledManager, true))
	held, reported := s.Held, s.Held.Feedback.Text(replicasFeedback.Name)
	switch {
	case !s.held() && !s.found() && replicasOf(i.Raw) != "":
		// It starts with the source's number.
		return i.under(nil)
	case !s.held():
		return resting
	case (held.checks.shared || held.Acknowledged) && (resting.sameSpec(held) || !needsUpdate(held.Body(), i.Raw)):
		return resting
	case reported != "":
		return i.withReplicas(reported).under(nil)
	case held.checks.shared && held.Failure == "" && !held.Missing:
		// Update needs the number, which the cluster is about to report.
		resting.Raw = []byte(held.Body())
		return resting.withReplicas("").sealed()
	case replicasOf([]byte(held.Body())) != "":
		return i.withReplicas(replicasOf([]byte(held.Body()))).under(nil)
	}
	return i.under(nil)
}

// autoscaled reports whether an autoscaler that the source does not ship has taken over the item's fixed replicas.
func (s Site) autoscaled(i Item) bool {
	switch held := s.Held; {
	case !s.held():
		return s.found() && s.Found.scaledFrom(i.Raw)
	case held.asked(autoscaledMemo.Name):
		// An Update with a stale number wipes the autoscaler's name, so only a person ends this.
		return !byPerson(held.Feedback.Text(scalerFeedback.Name))
	case !held.scaledByProgram() || held.asked(unsizedMemo.Name) || held.asked(refusedMemo.Name):
		// The name of the source's own autoscaler outlasts it.
		return false
	}
	return s.Held.fresh() && s.Held.scaledFrom([]byte(s.Held.Body()))
}

// scaledFrom reports whether a program has given the workload other replicas than the manifest has.
func (e Entry) scaledFrom(raw []byte) bool {
	return e.scaledByProgram() && !slices.Contains([]string{"", e.Feedback.Text(replicasFeedback.Name)}, replicasOf(raw))
}

func (e Entry) scaledByProgram() bool {
	manager := e.Feedback.Text(scalerFeedback.Name)
	return manager != "" && !byPerson(manager)
}

// byPerson reports whether a field manager is a command line or, as Mozilla, a web console.
func byPerson(manager string) bool {
	return strings.HasPrefix(manager, "kubectl") || slices.Contains([]string{"oc", "oc.exe", "k9s", "Mozilla"}, manager)
}

// keepsWhole reports whether Update could restart the Pods of an unchanged workload, by removing what others have added.
func (s Site) keepsWhole(i Item) bool {
	if !s.held() {
		// The addon's own object is found after a restore, and may have been kept whole until then.
		return s.found() && (s.Adopted || s.Found.Feedback.Text(applierFeedback.Name) != "")
	}
	return (s.Held.configured(wholeManager+`"`) || s.Held.injected()) && i.sameSpec(s.Held)
}

// injected reports whether the Pod template has a pull secret that the manifest lacks. An Update that has
// yet to be applied may drop other fields, and so must not be overtaken.
func (e Entry) injected() bool {
	name := e.Feedback.Text(podSecretFeedback.Name)
	return name != "" && e.Acknowledged && e.fresh() && !strings.Contains(e.Body(), `{"name":"`+name+`"}`)
}

// unappliable reports whether the manifest has what only Update tolerates, such as an unknown field or a variable twice.
func (e Entry) unappliable() bool {
	// The API server gives no code for this.
	return e.checks.shared && strings.Contains(e.Failure, "failed to create typed patch object")
}

func (i Item) sameSpec(e Entry) bool {
	if i.spec != "" && e.spec != "" {
		return i.spec == e.spec
	}
	return bytes.Equal(headOf(i.Raw).Spec, headOf([]byte(e.Body())).Spec)
}

// replicasOf returns a manifest's replicas as feedback would, or "".
func replicasOf(raw []byte) string {
	var obj struct {
		Spec struct{ Replicas json.Number }
	}
	_ = json.Unmarshal(raw, &obj) // The cluster will refuse what is not a number.
	return obj.Spec.Replicas.String()
}

// withReplicas returns the item with that many replicas, or with no such field for "".
func (i Item) withReplicas(replicas string) Item {
	if replicas == "" && !bytes.Contains(i.Raw, []byte(`"replicas":`)) {
		return i
	}
	return i.edited(func(obj *unstructured.Unstructured) {
		unstructured.RemoveNestedField(obj.Object, "spec", "replicas")
		if n, err := strconv.ParseInt(replicas, 10, 64); err == nil {
			_ = unstructured.SetNestedField(obj.Object, n, "spec", "replicas") // The cluster will refuse a spec that is no object.
		}
	}).sealed()
}

// leavesReplicas reports whether the work leaves the workload's replicas to others.
func (e Entry) leavesReplicas() bool {
	return e.asked(autoscaledMemo.Name) || e.asked(unsizedMemo.Name) && !e.asked(refusedMemo.Name)
}

// Beside returns the item with the entry's replicas if those are someone else's, so that a comparison shows no change in them.
func (i Item) Beside(e Entry) Item {
	if !scalable(i.ID.GroupKind()) || !e.leavesReplicas() || !e.asked(autoscaledMemo.Name) && !asks(i.Feedback, unsizedMemo.Name) {
		return i
	}
	return i.withReplicas(replicasOf([]byte(e.Body())))
}

// ScaleNotice says why a workload's replicas are not as its source suggests, or is "".
// It names no number, since the status would then be written whenever an autoscaler acts.
func (e Entry) ScaleNotice() string {
	switch {
	case e.ID.Group != deploymentKind.Group:
	case e.asked(refusedMemo.Name):
		return fmt.Sprintf("%s has an unknown field or a duplicate entry, so it cannot be applied server-side and what others set in it is reset.", e.ID)
	case e.asked(autoscaledMemo.Name):
		return fmt.Sprintf("An autoscaler on the cluster sets the replicas of %s. To return to the configured number, remove it and run kubectl scale once.", e.ID)
	}
	return ""
}
