package render

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// phase is a part of `helm install`.
type phase int

const (
	crdsPhase phase = iota
	earlyHookPhase
	mainPhase
	postInstallPhase
)

// turn is when Helm writes an object. Of two copies, the later one stays.
type turn struct {
	phase         phase
	weight, index int
}

func (t turn) after(other turn) bool {
	return cmp.Or(cmp.Compare(t.phase, other.phase), cmp.Compare(t.weight, other.weight), cmp.Compare(t.index, other.index)) > 0
}

// turnsOf knows the objects from crds/ by their coming first among those of their name.
func turnsOf(objs, crds []*unstructured.Unstructured) []turn {
	shipped := map[[2]string]int{}
	for _, crd := range crds {
		shipped[[2]string{crd.GetKind(), crd.GetName()}]++
	}
	turns := make([]turn, len(objs))
	for i, obj := range objs {
		h, name := hookOf(obj), [2]string{obj.GetKind(), obj.GetName()}
		switch shipped[name]--; {
		case shipped[name] >= 0:
			// The first counts, which is the chart's own rather than a subchart's.
			turns[i] = turn{crdsPhase, 0, -i}
		case h.events == "":
			turns[i] = turn{mainPhase, 0, i}
		case h.has(helmrelease.HookPostInstall):
			turns[i] = turn{postInstallPhase, h.weight, i}
		default:
			turns[i] = turn{earlyHookPhase, h.weight, i}
		}
	}
	return turns
}

// withoutReplaced drops the copies that Helm would replace with another, and names their objects.
func withoutReplaced(objs []addon.Object, turns []turn) (kept []addon.Object, replaced []manifest.ID) {
	last := map[manifest.ID]int{}
	for i, obj := range objs {
		id := manifest.IDOf(obj.Unstructured)
		if j, repeated := last[id]; !obj.Once && (!repeated || turns[i].after(turns[j])) {
			last[id] = i
		}
	}
	for i, obj := range objs {
		id := manifest.IDOf(obj.Unstructured)
		j := last[id]
		// Helm refuses two ordinary objects of one name, and so does withoutDuplicates.
		clash := turns[i].phase == mainPhase && turns[j].phase == mainPhase
		if obj.Once || i == j || clash || reflect.DeepEqual(obj.Object, objs[j].Object) {
			kept = append(kept, obj)
		} else if !slices.Contains(replaced, id) {
			replaced = append(replaced, id)
		}
	}
	keepAsAnyCopyAsks(kept, objs)
	return kept, replaced
}

// keepAsAnyCopyAsks stops a hook's copy from undoing the keep policy of the object that it replaces.
func keepAsAnyCopyAsks(kept, all []addon.Object) {
	asked := map[manifest.ID]bool{}
	for _, obj := range all {
		if obj.Keep && !obj.Once {
			asked[manifest.IDOf(obj.Unstructured)] = true
		}
	}
	for i, obj := range kept {
		kept[i].Keep = obj.Keep || !obj.Once && asked[manifest.IDOf(obj.Unstructured)]
	}
}

// numberHooks tells apart a hook Job or Pod and another of its name, since Helm would run both.
func numberHooks(objs []addon.Object) {
	namesakes := map[manifest.ID][]addon.Object{}
	for _, obj := range objs {
		id := manifest.IDOf(obj.Unstructured)
		namesakes[id] = append(namesakes[id], obj)
	}
	for _, group := range namesakes {
		differ := slices.ContainsFunc(group, func(obj addon.Object) bool { return !reflect.DeepEqual(obj.Object, group[0].Object) })
		for i, obj := range group {
			if differ && obj.Once {
				obj.SetName(withSuffix(obj.GetName(), "hook-"+strconv.Itoa(i+1)))
			}
		}
	}
}

// withoutDuplicates keeps the first of equal objects, such as a CRD that two subcharts ship.
func withoutDuplicates(objs []addon.Object) ([]addon.Object, error) {
	seen := map[manifest.ID]addon.Object{}
	var unique []addon.Object
	for _, obj := range objs {
		id := manifest.IDOf(obj.Unstructured)
		first, repeated := seen[id]
		if !repeated {
			seen[id] = obj
			unique = append(unique, obj)
		} else if !reflect.DeepEqual(first.Object, obj.Object) {
			return nil, fmt.Errorf("%s appears twice with different content: remove or rename one", id)
		}
	}
	return unique, nil
}

// withSuffix stays within a label's length, because a Job's name becomes a label of its Pods.
func withSuffix(name, suffix string) string {
	room := content.LabelValueMaxLength - len(suffix) - 1
	return strings.TrimRight(name[:min(len(name), room)], "-.") + "-" + suffix
}
