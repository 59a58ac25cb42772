package work

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-addon/berth/pkg/manifest"
)

// capacity leaves a margin under the 500 KiB of manifests that a work may hold.
const capacity = 480 << 10

// Bin is one payload work and the items that belong in it. One without items is to be deleted.
type Bin struct {
	Name  string
	Role  Role
	Items []Item
	// Seen is nil for a work that does not exist yet.
	Seen *Seen
	// Blocked is true while the work holds an object that another must acknowledge first.
	// Writing it now would have that object deleted and created again. It is also true while
	// writing it could strand an object.
	Blocked bool

	size   int
	losing bool
	// retired is true for a work that takes no items, so that it is deleted.
	retired bool
}

// Pack spreads the items over an addon's payload works, CRD works first. An object stays in the
// work where it is, unless it no longer fits or belongs there.
func Pack(addonName string, items []Item, works []*Seen) []*Bin {
	return PackBeside(addonName, items, works, nil)
}

// PackBeside is Pack, but adds nothing to those of the works that are closed, and returns no bin for them.
func PackBeside(addonName string, items []Item, works, closed []*Seen) []*Bin {
	// One work is retired at a time: its successor seems to lose objects only while it is still in the running.
	for retired := slices.Clone(closed); ; {
		p := pack(addonName, items, works, retired)
		i := slices.IndexFunc(p.bins, func(bin *Bin) bool { return !bin.retired && p.cannotPrune(bin) })
		if i < 0 {
			return slices.DeleteFunc(p.bins, func(bin *Bin) bool { return slices.Contains(closed, bin.Seen) })
		}
		retired = append(retired, p.bins[i].Seen)
	}
}

// pack leaves the retired works empty.
func pack(addonName string, items []Item, works, retired []*Seen) *packer {
	p := &packer{addon: addonName, homes: make(map[manifest.ID]*Bin, len(items))}
	p.operator = slices.ContainsFunc(items, func(item Item) bool { return item.Role == Resources })
	holders := map[manifest.ID][]*Bin{}
	for _, seen := range slices.SortedFunc(slices.Values(works), func(a, b *Seen) int { return strings.Compare(a.Name, b.Name) }) {
		bin := &Bin{Name: seen.Name, Role: seen.Role(), Seen: seen, retired: slices.Contains(retired, seen) || seen.Name == PendingName(addonName)}
		p.bins = append(p.bins, bin)
		for _, entry := range seen.Entries {
			holders[entry.ID] = append(holders[entry.ID], bin)
		}
	}
	// An object that is on its way between two works chooses last, or it could crowd out another.
	items = slices.Clone(items)
	// One that is to stay on the cluster chooses first, since only the work that owns it can let go of it.
	turn := func(item Item) int {
		if item.Orphan && slices.ContainsFunc(holders[item.ID], func(bin *Bin) bool { return bin.mayStillOwn(item) }) {
			return 0
		}
		return 1 + len(holders[item.ID])
	}
	slices.SortStableFunc(items, func(a, b Item) int { return turn(a) - turn(b) })
	var homeless []Item
	for _, item := range items {
		if !p.place(item, holders[item.ID]) {
			homeless = append(homeless, item)
			for _, bin := range holders[item.ID] {
				// An orphaned object leaves at once, as an inherited work's CRDs do.
				entry, _ := bin.Seen.Entry(item.ID)
				bin.losing = bin.losing || !entry.Orphaned
			}
		}
	}
	// Nothing moves into a work that is itself waiting to lose an object: the two could wait for each other.
	p.block()
	for _, item := range homeless {
		open := slices.DeleteFunc(slices.Clone(p.bins), func(bin *Bin) bool { return bin.losing || bin.Blocked || bin.mixes(item) })
		if !p.place(item, open) {
			p.put(item, p.newBin(item.Role))
		}
	}
	p.block()
	for _, bin := range p.bins {
		bin.Blocked = bin.Blocked || p.wouldStrand(bin)
	}
	order := []Role{CRDs, Agent, Optional, Resources}
	slices.SortStableFunc(p.bins, func(a, b *Bin) int { return slices.Index(order, a.Role) - slices.Index(order, b.Role) })
	return p
}

type packer struct {
	addon string
	bins  []*Bin
	homes map[manifest.ID]*Bin
	// operator is true when the addon has resources of its own CRDs.
	operator bool
}

// After a restore, the managed cluster remembers what a work of each name held, and deletes whatever a new work of that
// name lacks. So a work that holds less than another once did has a name of its own.

// PendingName is that of the agent work which holds only the state, while the hooks before an install run.
func PendingName(addonName string) string {
	return Name(addonName, Agent, "pending")
}

// operatorPrefix is in the names of agent works whose resources are in other works. An earlier Berth's held those too.
const operatorPrefix = "operator-"

// place puts the item in the first of the bins that will take it.
func (p *packer) place(item Item, bins []*Bin) bool {
	for _, bin := range bins {
		if bin.Role == item.Role && !bin.retired && bin.fits(item) {
			p.put(item, bin)
			return true
		}
	}
	return false
}

// fits lets the marks have half of the margin.
func (b *Bin) fits(item Item) bool {
	return b.size+len(item.Raw)+max(0, (len(b.Items)+1)*markBytes-10<<10) <= capacity
}

func (p *packer) put(item Item, bin *Bin) {
	bin.Items, bin.size = append(bin.Items, item), bin.size+len(item.Raw)
	p.homes[item.ID] = bin
}

func (p *packer) newBin(role Role) *Bin {
	for n := 0; ; n++ {
		name := Name(p.addon, role, strconv.Itoa(n))
		if role == Agent && p.operator {
			name = Name(p.addon, role, operatorPrefix+strconv.Itoa(n))
		}
		if !slices.ContainsFunc(p.bins, func(bin *Bin) bool { return bin.Name == name }) {
			p.bins = append(p.bins, &Bin{Name: name, Role: role})
			return p.bins[len(p.bins)-1]
		}
	}
}

// block marks each work that owns an object whose new home has not acknowledged it. An optional or
// unknown kind is not waited for, since the cluster may never know it.
func (p *packer) block() {
	for _, bin := range p.bins {
		bin.Blocked = bin.Seen != nil && slices.ContainsFunc(bin.Seen.Entries, func(entry Entry) bool {
			home := p.homes[entry.ID]
			return home != nil && home != bin && home.Role != Optional && !entry.Orphaned && !entry.Unknown() && !home.acknowledges(entry.ID)
		})
	}
}

// wouldStrand reports whether the bin drops an object from a spec that the work agent may be applying.
// It forgets what it applied if the spec changes before it has reported, and then never prunes it:
// two quick moves would leave a second agent running. Deleting the whole work is safe.
func (p *packer) wouldStrand(bin *Bin) bool {
	return bin.Seen != nil && bin.Seen.Noticed() && !bin.Seen.Answered && len(bin.Items) > 0 &&
		slices.ContainsFunc(bin.Seen.Entries, func(entry Entry) bool { return !entry.Orphaned && p.homes[entry.ID] != bin })
}

// cannotPrune reports whether the bin drops an object that the work agent has applied beside an unknown kind. It
// remembers nothing that it applies meanwhile, so only deleting the whole work removes that object.
// That must wait while the work may own an object that is to stay.
func (p *packer) cannotPrune(bin *Bin) bool {
	return bin.Seen != nil && bin.Role != Optional && !slices.ContainsFunc(bin.Items, bin.mayStillOwn) && slices.ContainsFunc(bin.Seen.Entries, Entry.Unknown) &&
		slices.ContainsFunc(bin.Seen.Entries, func(entry Entry) bool { return !entry.Orphaned && !entry.Unknown() && p.homes[entry.ID] != bin })
}

func (b *Bin) mayStillOwn(item Item) bool {
	entry, held := b.Seen.Entry(item.ID)
	return item.Orphan && held && !entry.Unknown() && (!entry.Orphaned || !entry.Acknowledged)
}

// mixes reports whether an optional item would join another kind. If the cluster lacks one, the other is never pruned.
func (b *Bin) mixes(item Item) bool {
	kind := item.ID.GroupKind()
	return item.Role == Optional && (slices.ContainsFunc(b.Items, func(other Item) bool { return other.ID.GroupKind() != kind }) ||
		b.Seen != nil && slices.ContainsFunc(b.Seen.Entries, func(other Entry) bool { return other.ID.GroupKind() != kind }))
}

func (b *Bin) acknowledges(id manifest.ID) bool {
	if b.Seen == nil {
		return false
	}
	entry, _ := b.Seen.Entry(id)
	return entry.Acknowledged
}
