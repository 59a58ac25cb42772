package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// AdoptAnnotation lets Berth take over objects that it did not create, when it is "true" on the MCA or the CMA.
const AdoptAnnotation = "berth.dev/adopt"

// inquiry is what it takes to judge whether the addon may write an object.
type inquiry struct {
	Snapshot
	report look.Report
	state  stored.State
	// namespace and rendered are those of the release. rendered is empty when there is no intent.
	namespace string
	rendered  *rendered
}

// clearance is what an inquiry finds for one object.
type clearance struct {
	look.Sighting
	item    work.Item
	verdict look.Verdict
	// trouble says why the verdict is Stop, or a Wait that needs explaining.
	trouble *Trouble
	// owner is zero unless the object is there.
	owner look.Owner
}

func (s Snapshot) lookWork() *work.Seen {
	return s.work(work.Name(s.Addon.Name, work.Look, "0"))
}

func (s Snapshot) inquiry(state stored.State, namespace string, out *rendered) inquiry {
	q := inquiry{Snapshot: s, state: state, namespace: namespace, rendered: cmp.Or(out, &rendered{})}
	// What an offline cluster last said may be days old.
	if !s.unreachable() {
		q.report = look.Read(s.lookWork())
	}
	return q
}

func (s Snapshot) consents(annotation string) bool {
	return s.MCA != nil && s.MCA.Annotations[annotation] == "true" || s.CMA != nil && s.CMA.Annotations[annotation] == "true"
}

// holding returns the entry of an object that one of the addon's works applies.
func (s Snapshot) holding(id manifest.ID) (*work.Seen, work.Entry) {
	for _, seen := range s.Works {
		if entry, held := seen.Entry(id); held && applies(seen, entry) && seen.Addon() == s.Addon.Name && !seen.Terminating() {
			return seen, entry
		}
	}
	return nil, work.Entry{}
}

func applies(seen *work.Seen, entry work.Entry) bool {
	return (seen.Role().Payload() || seen.Role() == work.Hook) && !entry.ReadOnly()
}

// rivals returns the other addons' works that apply the object. A pass writes only if no other has since its snapshot, so none of this manager's can be missed.
func (s Snapshot) rivals(id manifest.ID) (found []*work.Seen) {
	for _, seen := range s.Works {
		if seen.Addon() == s.Addon.Name {
			continue
		}
		if entry, held := seen.Entry(id); held && applies(seen, entry) {
			found = append(found, seen)
		}
	}
	return found
}

// clear says what may be done about an object of the release.
func (q inquiry) clear(item work.Item) (c clearance) {
	seen, entry := q.holding(item.ID)
	switch rivals := q.rivals(item.ID); {
	case item.Role == work.CRDs && (seen == nil || q.outdates(seen)):
		c = q.clearCRD(item, seen != nil || len(rivals) > 0)
	case item.Role == work.CRDs:
		c.verdict = look.Write
	case len(rivals) > 0 && (seen == nil || !look.Same(item, entry.Body()) && !q.consents(AdoptAnnotation)):
		c = q.share(item, rivals, seen != nil)
	case seen == nil:
		c = q.clearNew(item)
	case entry.APIVersion() != item.APIVersion:
		c = q.served(item, q.report.Kind(item.APIVersion, item.ID.Kind))
	default:
		c.verdict = look.Write
	}
	c.item = item
	return q.sparing(item, c)
}

// share lets two addons hold an object that both ship alike. The work agent then deletes it with the last of them.
func (q inquiry) share(item work.Item, rivals []*work.Seen, shared bool) clearance {
	for _, seen := range rivals {
		entry, _ := seen.Entry(item.ID)
		why := ""
		switch {
		case seen.Terminating():
			return clearance{verdict: look.Wait, trouble: terminating(seen)}
		case !look.Same(item, entry.Body()):
			why = "ships it with other content"
		case entry.Orphaned != item.Orphan:
			why = "does not agree on whether it is kept"
		default:
			continue
		}
		fix := "Make the two alike, leave it out of one, or uninstall that addon."
		if shared {
			fix = fmt.Sprintf("To change it for both, annotate one ManagedClusterAddOn with %s=true until the other has followed.", AdoptAnnotation)
		}
		return clearance{trouble: trouble(ObjectConflict, "%s belongs to the addon %s, which %s. %s", item.ID, seen.Addon(), why, fix)}
	}
	return clearance{verdict: look.Write}
}

// served settles all but an object that is Present.
func (q inquiry) served(item work.Item, s look.Sighting) clearance {
	c := clearance{Sighting: s, verdict: look.Write}
	switch crd, own := q.rendered.kinds[item.APIVersion+"/"+item.ID.Kind]; {
	case s.Presence == look.Pending:
		c.verdict = look.Wait
	case s.Presence == look.Unreadable:
		c.verdict, c.trouble = look.Wait, trouble(LookFailed, "The work agent cannot read %s, so Berth cannot tell whether it is someone else's. Check the work agent's rights.", item.ID)
	case s.Presence != look.Unserved || item.Role == work.Optional || item.Role == work.Hook || q.rendered.late[item.ID]:
	case own && !q.usesAsItIs(crd):
		// Under another version of the CRD, the object may be there already.
		c.verdict = look.Later
	default:
		c.verdict, c.trouble = look.Stop, trouble(KindMissing, "The managed cluster has no kind %s in %s, which %s needs. Install its CRD, or mark the kind optional in the definition.",
			item.ID.Kind, item.APIVersion, item.ID)
	}
	return c
}

func (q inquiry) usesAsItIs(crd manifest.ID) bool {
	return slices.ContainsFunc(q.rendered.items, func(item work.Item) bool {
		return item.ID == crd && item.Role == work.CRDs && q.clear(item).verdict == look.Use
	})
}

func (q inquiry) claim(item work.Item) look.Claim {
	return look.Claim{
		Addon: q.Addon.Name, Release: q.Addon.Release(), Namespace: q.namespace, Adopt: q.consents(AdoptAnnotation),
		HelmHook: q.state.Progress.HelmRelease != "", Kept: item.Orphan,
	}
}

// clearNew asks whether the object is there, then whose it is, and only then what is in it.
func (q inquiry) clearNew(item work.Item) clearance {
	s := q.report.Object(item.APIVersion, item.ID)
	for i := range s.Probes {
		s.Probes[i].Optional = s.Probes[i].Optional || item.Role == work.Optional
	}
	if s.Presence == look.Present {
		s = s.Closer(look.OwnerDetail(q.Addon.Name))
	}
	if s.Presence != look.Present || q.comesWithNamespace(item.ID) {
		return q.served(item, s)
	}
	claim, owner := q.claim(item), s.Owner()
	var details []look.Detail
	if claim.Concerns(owner) {
		details = q.details(item, owner)
		if s = s.Closer(details...); s.Presence != look.Present {
			return q.served(item, s)
		}
	}
	content := s.Content(details...)
	verdict, obstacle := look.Judge(claim, owner, content)
	return q.judged(item.ID, clearance{Sighting: s, verdict: verdict, owner: owner}, obstacle, content.Fixed)
}

func (q inquiry) details(item work.Item, owner look.Owner) []look.Detail {
	paths := q.rendered.generatedPaths(item.ID)
	details := []look.Detail{look.TextsDetail(paths), yieldDetail(item)}
	if owner.Is(q.Addon.Name) {
		return details
	}
	if item.Orphan {
		details = append(details, look.EqualDetail(item))
	}
	return append(details, look.FixedDetail(item, owner.Release != "" || owner.Hook != "", paths))
}

// comesWithNamespace reports whether Kubernetes made the object for a namespace that Berth created.
func (q inquiry) comesWithNamespace(id manifest.ID) bool {
	seen := q.namespaceWork(id.Namespace)
	return id.Kind == "ServiceAccount" && id.Name == "default" && seen != nil && guard.RecordOf(seen).Pinned != stored.Claim{} && !guard.RecordOf(seen).Replaced
}

// clearCRD is clearNew for a CRD. One that is taken is in another addon's work, or in that of a later version.
func (q inquiry) clearCRD(item work.Item, taken bool) clearance {
	s := q.report.Object(item.APIVersion, item.ID)
	if s.Presence == look.Present {
		s = s.Closer(look.OwnerDetail(q.Addon.Name), q.rendered.schemaDetail(item))
	}
	if s.Presence == look.Absent && taken {
		return clearance{Sighting: s, verdict: look.Wait}
	}
	if s.Presence != look.Present {
		return q.served(item, s)
	}
	schema, owner := s.Schema(), s.Owner()
	schema.Newer = schema.Newer || taken
	verdict, obstacle := look.JudgeCRD(q.claim(item), owner, schema)
	return q.judged(item.ID, clearance{Sighting: s, verdict: verdict, owner: owner}, obstacle, "")
}

func (q inquiry) judged(id manifest.ID, c clearance, obstacle look.Obstacle, field string) clearance {
	switch {
	case c.verdict != look.Stop:
	case obstacle == look.OtherRelease:
		c.trouble = trouble(ObjectConflict, "%s %s, and the addon would be the release %s in namespace %s. To adopt it, set releaseName in the definition, and choose that namespace.",
			id, c.owner, q.Addon.Release(), q.namespace)
	case obstacle == look.Refused:
		c.trouble = trouble(ObjectConflict, "%s cannot be adopted, since the addon has another value for %s. Give the addon the values that it was installed with.", id, shortened(field, 300))
	case obstacle == look.VersionMissing:
		c.trouble = trouble(ObjectConflict, "%s is newer than the addon's or someone else's, and does not serve all the versions that the addon needs. Bring the two to the same version.", id)
	case c.owner.Deleted != "":
		c.trouble = trouble(WorksTerminating, "%s is someone else's, and is being deleted. If this lasts, look at its finalizers.", id)
	default:
		c.trouble = trouble(foreignObject, "%s exists, and %s.", id, c.owner)
	}
	return c
}

// foreignObject is an ObjectConflict whose ways out are said once for all.
const foreignObject = Reason("ForeignObject")

// mostNamed keeps the objects in the way within a condition's message.
const mostNamed = 20

// inTheWay sums up why objects stop a change.
func inTheWay(troubles []*Trouble) *Trouble {
	sum := &Trouble{Reason: troubles[0].Reason}
	var parts []string
	for _, t := range troubles[:min(len(troubles), mostNamed)] {
		parts = append(parts, t.Message)
	}
	if len(troubles) > mostNamed {
		parts = append(parts, fmt.Sprintf("So do %d more.", len(troubles)-mostNamed))
	}
	if slices.ContainsFunc(troubles, func(t *Trouble) bool { return t.Reason == foreignObject }) {
		parts = append(parts, fmt.Sprintf("Remove or rename what is in the way, or choose another namespace. "+
			"To have Berth take it over, and delete it on an uninstall, annotate the ManagedClusterAddOn with %s=true.", AdoptAnnotation))
	}
	if slices.ContainsFunc(troubles, func(t *Trouble) bool { return t.Reason == foreignObject || t.Reason == ObjectConflict }) {
		sum.Reason = ObjectConflict
	}
	sum.Message = strings.Join(parts, " ")
	return sum
}
