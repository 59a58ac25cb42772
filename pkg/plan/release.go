package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

// hash is stored, so a change to it, or to what it is given, would run upgrade hooks on whole fleets.
func hash(parts ...any) string {
	text, _ := json.Marshal(parts) // The render cache has encoded all that could fail.
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// releaseOf identifies an input.
func releaseOf(a *addon.Addon, r resolve.Resolved, extras []work.Item) stored.Release {
	var content string
	if c := r.Variant.Content; c != nil {
		content = c.Digest
	}
	source := hash(content, a.Values, a.Patches)
	input := hash(source, a.Variables, a.APIVersions, a.Objects, r.To.Namespace, r.Variant.Values, r.Variant.Variables, r.Settings, bodiesOf(extras))
	if a.ReleaseName != "" || len(a.LookupSecrets) > 0 {
		input = hash(input, a.Release(), a.LookupSecrets)
	}
	return stored.Release{Source: source, Input: input}
}

// withLayers leaves the release of an addon without any as it was. A document counts as source, as the definition's values do.
func withLayers(release stored.Release, layers []render.Layer) stored.Release {
	if len(layers) == 0 {
		return release
	}
	// Without the names, since renumbering an overlay changes nothing.
	var all, documents []any
	for _, layer := range layers {
		if all = append(all, layer.Values, layer.Path, layer.Text); layer.Path == "" {
			documents = append(documents, layer.Values)
		}
	}
	if release.Input = hash(release.Input, all); len(documents) > 0 {
		release.Source = hash(release.Source, documents)
	}
	return release
}

// outputOf identifies the render of its install.
func outputOf(out *rendered, extras []work.Item) string {
	return hash(out.Revision, out.HooksRevision, out.version, bodiesOf(extras))
}

func bodiesOf(items []work.Item) []json.RawMessage {
	bodies := make([]json.RawMessage, len(items))
	for i, item := range items {
		bodies[i] = item.Raw
	}
	return bodies
}

// changeFor returns the change that leads to the release, or nil when the works hold it. A new one has no time yet.
func (s Snapshot) changeFor(r resolve.Resolved, to stored.State, items []work.Item, adopts bool) *stored.Change {
	was, retried := r.From, s.retried(r.From)
	current, home := was.Progress.Change, lastGood(was)
	next := &stored.Change{
		Kind: stored.Install, Phase: stored.Preparing, Namespace: to.Namespace, Number: 1, Input: to.Release.Input, Output: to.Release.Output,
		NewSource: was.Release.Source != to.Release.Source || current != nil && current.NewSource,
		Moving:    was.Namespace != to.Namespace || current != nil && current.Moving,
	}
	switch {
	case len(s.states()) == 0 || was.Namespace == "":
		if adopts || s.restored(was, to.Namespace) {
			next.Kind = stored.Refresh
		}
	case s.halfUninstalled() && (current == nil || current.Kind != stored.Install):
	case current != nil && current.Input == next.Input && !reopens(*current, *next, retried):
		return current
	case current != nil && current.Input == next.Input && !current.In(stored.RollingBack):
		// Only the hook that failed runs again.
		again := *current
		again.Failure = stored.Cause{}
		return &again
	case current != nil && was.Release.Installing && (was.Namespace == to.Namespace || was.Release.Source == ""):
		next.Kind = current.Kind
		if was.Release.Source == to.Release.Source {
			// The hooks before the install have succeeded.
			next.Phase = stored.Deploying
		}
	case home.Namespace != to.Namespace:
		next.Kind = stored.Move
	default:
		return s.changeInPlace(r, to, items, *next)
	}
	return next
}

// changeInPlace is changeFor in the namespace where the addon has been installed.
func (s Snapshot) changeInPlace(r resolve.Resolved, to stored.State, items []work.Item, next stored.Change) *stored.Change {
	was := r.From
	current, home := was.Progress.Change, lastGood(was)
	same, asked := home.Release.Output == to.Release.Output, home.Release.Input != to.Release.Input
	if home.Release.Input == "" {
		// Another manager, or a state of version 1, did not note its input.
		inherited := slices.ContainsFunc(s.own(work.Agent), (*work.Seen).Inherited)
		same, next.NewSource = home.Revision == to.Revision && !inherited, home.Revision != "" && !maps.Equal(s.versions(), versionsOf(items))
		asked = home.Revision != "" && (next.NewSource || s.configHash() != r.Hashes)
	}
	next.Kind, next.Number = stored.Refresh, max(1, home.Release.Number)
	switch {
	case same && was.Progress.Previous != nil:
		next.Phase, next.NewSource = stored.RollingBack, false
	case same && (current == nil || current.In(stored.Preparing)) && !s.needsRepair(was):
		return nil
	case same || !asked:
	case current.In(stored.Preparing) && current.Kind == stored.Upgrade:
		next.Kind, next.Number = stored.Upgrade, current.Number
	default:
		next.Kind, next.Number = stored.Upgrade, max(next.Number, was.Progress.Latest)+1
	}
	return &next
}

// lastGood returns the state that a change starts from.
func lastGood(state stored.State) stored.State {
	if previous := state.Progress.Previous; previous != nil {
		return *previous
	}
	return state
}

// reopens reports whether a change that failed is to be tried again although nobody has edited anything.
func reopens(current, next stored.Change, retried bool) bool {
	return current.Failed() && (retried || current.Kind == stored.Refresh && current.Output != next.Output)
}

// retry returns the last request to try again.
func (s Snapshot) retry(state stored.State) string {
	return cmp.Or(s.MCA.Annotations[RetryAnnotation], state.Progress.Retry)
}

func (s Snapshot) retried(state stored.State) bool {
	return s.MCA.Annotations[RetryAnnotation] != "" && s.MCA.Annotations[RetryAnnotation] != state.Progress.Retry
}

// needsRepair reports whether only a change can help an addon at rest, since that replaces what cannot be updated.
func (s Snapshot) needsRepair(state stored.State) bool {
	for _, entry := range s.entries(work.Agent) {
		if entry.Immutable() || s.retried(state) && entry.Cause().Problem == stored.Failed {
			return true
		}
	}
	return false
}

// restored reports whether the addon runs already and only its works were lost. Its install hooks must then not run again.
// A copy of the ManagedClusterAddOn has the same annotation, but its namespace may have had to be created.
func (s Snapshot) restored(was stored.State, namespace string) bool {
	seen := s.namespaceWork(namespace)
	return was.Hold == HoldRestore && was.Namespace == namespace && (seen == nil || guard.RecordOf(seen).Pinned == stored.Claim{})
}

// configHash returns what the agent works tell OCM's rollouts.
func (s Snapshot) configHash() string {
	if seen := s.leader(); seen != nil {
		return seen.Annotations[workv1.ManifestConfigSpecHashAnnotationKey]
	}
	return ""
}

// version matches the chart's version label, and the tag or digest of an image.
var version = regexp.MustCompile(`"helm\.sh/chart":"([^"]*)"|"image":"[^"]*:([^":/]*)"`)

// versions and versionsOf tell a new chart from a corrected render of the old one. Hooks have no say.
func (s Snapshot) versions() map[string]bool {
	var held []work.Item
	for seen, entry := range s.entries(work.Agent, work.Optional, work.Resources) {
		if !work.RunsToCompletion(entry.ID) || !entry.CreateOnly() {
			held = append(held, seen.Held(entry))
		}
	}
	return versionsOf(held)
}

func versionsOf(items []work.Item) map[string]bool {
	found := map[string]bool{}
	for _, item := range items {
		if item.Role != work.Hook && item.Role != work.CRDs {
			for _, match := range version.FindAllSubmatch(item.Raw, -1) {
				found[string(match[1])+string(match[2])] = true
			}
		}
	}
	return found
}
