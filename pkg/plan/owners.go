package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	// feedbackLag is more than the 10 to 19 seconds between the work agent's polls.
	feedbackLag = 30 * time.Second
	// mostPatched keeps the command within a condition's message. The rest are named once these are safe.
	mostPatched = 20
)

// ownership is an AppliedManifestWork's hold on an object that must outlive the addon's works.
type ownership struct {
	owner  string
	object manifest.ID
}

// NamespaceOwners names the works that own one of the addon's namespaces on the managed cluster, or
// another object that must outlive the addon's works.
func (s Snapshot) NamespaceOwners() []string {
	var names []string
	for _, o := range ownerships(s.keepers()) {
		names = append(names, guard.WorkOf(o.owner))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// keepers returns the works that may orphan something, those of namespaces first.
func (s Snapshot) keepers() []*work.Seen {
	return living(slices.Concat(s.own(work.Namespace), s.own(work.CRDs, work.Agent, work.Optional, work.Resources, work.Hook)))
}

func ownerships(works []*work.Seen) []ownership {
	var found []ownership
	for _, seen := range works {
		for _, entry := range seen.Entries {
			for _, owner := range entry.Owners() {
				found = append(found, ownership{owner, entry.ID})
			}
		}
	}
	return found
}

func (s Snapshot) absent(o ownership) bool {
	return slices.Contains(s.AbsentWorks, guard.WorkOf(o.owner))
}

// doomed reports that no work on this hub stands for the ownership, so that the owner's eviction deletes the object.
//
// The hub hash in the owner's name cannot tell, since only the work agent knows the current one. Nor need it: while
// the work owns the object, its current AppliedManifestWork does too, and the eviction of another deletes nothing.
func (s Snapshot) doomed(o ownership) bool {
	for _, seen := range slices.Concat(s.OwnerWorks, s.Works) {
		if seen.Name == guard.WorkOf(o.owner) {
			return !seen.MayOwn(o.object)
		}
	}
	return s.absent(o)
}

// eviction returns the warning for what the works orphan and an eviction will delete all the same, or nil.
//
// Berth cannot remove such an owner. A work could only add one more, and would then itself delete the object.
func (s Snapshot) eviction(works ...*work.Seen) *Trouble {
	doomed := slices.DeleteFunc(ownerships(works), func(o ownership) bool { return !s.doomed(o) })
	if len(doomed) == 0 {
		return nil
	}
	reason := OwnerOutdated
	if slices.ContainsFunc(doomed, s.absent) {
		reason = NamespaceOwnerMissing
	}
	var facts []string
	var objects []manifest.ID
	for _, o := range doomed[:min(len(doomed), mostPatched)] {
		why := "is left from an earlier URL of the hub"
		if s.absent(o) {
			why = "has no work on this hub"
		}
		if !slices.ContainsFunc(doomed[:len(objects)], func(told ownership) bool { return told.owner == o.owner }) {
			facts = append(facts, fmt.Sprintf("AppliedManifestWork %s owns %s and %s.", o.owner, named(o.object), why))
		}
		objects = append(objects, o.object)
	}
	return trouble(reason, "%s Within an hour OCM's work agent will evict such an owner, and delete what it owns with all the data in it. On the managed cluster, run: %s",
		strings.Join(facts, " "), disown(objects))
}

func named(id manifest.ID) string {
	if id.GroupKind() == work.NamespaceKind {
		return "namespace " + id.Name
	}
	return id.String()
}

// shellSafe matches what needs no quotes. The name of a Role, for one, may hold nearly anything.
var shellSafe = regexp.MustCompile(`^[\w./:-]+$`)

// disown returns the command that takes the objects' owners away. Deleting the owner would delete them, even with --cascade=orphan.
func disown(objects []manifest.ID) string {
	var commands []string
	for _, id := range objects {
		target := strings.ToLower(id.GroupKind().String()) + " " + quoted(id.Name)
		if id.Namespace != "" {
			target += " -n " + quoted(id.Namespace)
		}
		if command := "kubectl patch " + target + ` --type merge -p '{"metadata":{"ownerReferences":null}}'`; !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return strings.Join(commands, "; ")
}

func quoted(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// otherOwners tells of everyone else who can delete a namespace.
func (s Snapshot) otherOwners() (notices []string) {
	for _, o := range ownerships(living(s.own(work.Namespace))) {
		if !s.doomed(o) {
			notices = append(notices, fmt.Sprintf("ManifestWork %s owns %s; deleting that work deletes the namespace.", guard.WorkOf(o.owner), named(o.object)))
		}
	}
	return notices
}
