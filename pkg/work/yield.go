package work

import (
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"
)

// Update undoes what others set, and server-side apply never removes a field that another writer owns. So an
// object that others write into changes between the two, and the work's own config records where it stands.

// Site is what is known of an object on one cluster.
type Site struct {
	Addon string
	// Held is the object's entry in the addon's works, and zero if those lack it.
	Held Entry
	// Found is what a look said of an object that no work holds yet, and zero if there is none.
	Found Entry
	// Adopted is true when that object is taken over from someone else.
	Adopted bool
}

func (s Site) held() bool {
	return s.Held.Body() != ""
}

func (s Site) found() bool {
	return s.Found.ID.Name != "" && !s.Found.Missing
}

// Yielding returns the item as it is to be written now, so that replicas and pull secrets that others have set stay.
func (i Item) Yielding(site Site) Item {
	switch {
	case !i.Yields():
		return i
	case i.ID.GroupKind() == accountKind:
		return i.yieldingAccount(site)
	}
	return i.yieldingWorkload(site)
}

// Yields reports whether Yielding may change the item.
func (i Item) Yields() bool {
	kind := i.ID.GroupKind()
	return (kind == accountKind || kind == daemonSetKind || scalable(kind)) && !i.CreateOnly() && !i.ignoresFields() && !i.prescribed
}

// memo is a question that is asked only so that the work, and a backup of it, remember its name.
func memo(name string) workv1.JsonPath {
	return workv1.JsonPath{Name: name, Path: ".metadata.name"}
}

// under returns the item with another strategy, and these questions too. It does not parse the manifest.
func (i Item) under(strategy *workv1.UpdateStrategy, paths ...workv1.JsonPath) Item {
	i.Strategy = strategy
	for _, path := range paths {
		if !asks(i.Feedback, path.Name) {
			i.Feedback = append(slices.Clip(i.Feedback), path)
		}
	}
	if i.stamped != nil {
		i.stamped = new(i.stamped.under(strategy, paths...))
	}
	return i.digested()
}
