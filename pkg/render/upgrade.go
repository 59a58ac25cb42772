package render

import (
	"maps"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-addon/berth/internal/generated"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

var secretKind = schema.GroupKind{Kind: "Secret"}

// readsRelease reports whether the chart may render differently for an upgrade.
func readsRelease(in Input) (found bool) {
	mentions := func(_, text string) {
		found = found || strings.Contains(text, "{{") &&
			slices.ContainsFunc([]string{"IsInstall", "IsUpgrade", ".Revision"}, func(name string) bool { return strings.Contains(text, name) })
	}
	if in.Content.Chart != nil {
		eachChart(in.Content.Chart, func(c *chart.Chart) {
			for _, file := range slices.Concat(c.Templates, c.Files) {
				if !strings.HasSuffix(file.Name, notesSuffix) {
					mentions("", string(file.Data))
				}
			}
			eachText("", []any{c.Values, in.Definition.Values, in.Values, in.documents()}, mentions)
		})
	}
	return found
}

// upgrade renders again as Helm would for an upgrade, after r has rendered the install.
//
// Charts make a password on install, and on upgrade look it up or leave its Secret out. So lookup finds the
// install's Secrets, and where the two renders could disagree on a generated value the install's objects stand.
func (r *run) upgrade(release int) (Output, Report, error) {
	known, err := stored.MergeGenerated(string(r.in.Generated), string(r.out.Generated))
	if err != nil {
		return Output{}, Report{}, err
	}
	upgrade := stage{in: r.in, installed: r.secrets, trail: r.trail}
	upgrade.in.Release, upgrade.in.Generated = release, Generated(known)
	// The install has recovered these, and may since have renewed them.
	upgrade.in.Existing = slices.DeleteFunc(slices.Clone(r.in.Existing), func(f Field) bool { return slices.Contains(r.fields, f.location()) })
	next, err := upgrade.render()
	if err != nil {
		return Output{}, Report{}, err
	}
	out := next.out
	if sameCalls(r.calls.made, next.calls.made) {
		out.Objects = withAbsent(out.Objects, r.out.Objects, func(obj addon.Object) bool {
			return obj.GroupVersionKind().GroupKind() == secretKind && !obj.Transient || r.lastingHook(obj)
		})
	} else {
		out.Objects = withAbsent(slices.DeleteFunc(slices.Clone(r.out.Objects), func(obj addon.Object) bool { return obj.Once }),
			out.Objects, func(obj addon.Object) bool { return obj.Once || obj.Transient })
	}
	// The install has the last word on a value's site, or the two would rewrite the record in turns.
	both, err := stored.MergeGenerated(string(out.Generated), string(r.out.Generated))
	out.Revision, out.HooksRevision, out.ReadsRelease = r.out.Revision, r.out.HooksRevision, true
	out.Generated, out.Expires = Generated(both), r.out.Expires
	out.RenewAt, out.Fields = generated.Earlier(r.out.RenewAt, out.RenewAt), fieldsIn(out.Objects, slices.Concat(r.fields, next.fields))
	return out, next.report, err
}

// lastingHook reports whether the object is one that Helm would create once and then forget.
func (r *run) lastingHook(obj addon.Object) bool {
	return !obj.Once && !obj.Transient && slices.ContainsFunc(r.out.Hooks, func(h addon.Hook) bool { return h.Unstructured == obj.Unstructured })
}

// withAbsent adds those of the others that are wanted, and that objs lacks.
func withAbsent(objs, others []addon.Object, wanted func(addon.Object) bool) []addon.Object {
	for _, other := range others {
		id := manifest.IDOf(other.Unstructured)
		if wanted(other) && !slices.ContainsFunc(objs, func(obj addon.Object) bool { return manifest.IDOf(obj.Unstructured) == id }) {
			objs = append(objs, other)
		}
	}
	return objs
}

// sameCalls reports whether the upgrade made each of the install's calls as often as that did. Equal calls
// that have no place are told apart by their order, so with one more or less they could swap values.
func sameCalls(install, upgrade []generated.Call) bool {
	count := func(calls []generated.Call) map[string]int {
		counts := map[string]int{}
		for _, made := range calls {
			call, _, _ := strings.Cut(made.Site, ".")
			counts[call]++
		}
		return counts
	}
	before, after := count(install), count(upgrade)
	maps.DeleteFunc(after, func(call string, _ int) bool { return before[call] == 0 })
	return maps.Equal(before, after)
}

// secretsOf returns the Secrets as a cluster would store them.
func secretsOf(objs []*unstructured.Unstructured) (secrets []*unstructured.Unstructured) {
	for _, obj := range objs {
		if obj.GroupVersionKind().GroupKind() == secretKind {
			secrets = append(secrets, &unstructured.Unstructured{Object: generated.AsStored(obj.DeepCopy())})
		}
	}
	return secrets
}
