package work

import (
	"slices"
	"strconv"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Spacers returns the works that make it safe to go back to the manager from which the bins were
// inherited. One without items is to be deleted. works are all of the addon's.
//
// That manager sees only works with OCM's addon label, and numbers a new work by counting those. Once
// addon-NAME-deploy-0 has lost the label, it would write a CRD over addon-NAME-deploy-1, drop the
// Namespace that it had just taken back, and so have the work agent delete it. A spacer has the label,
// and makes up the count. It only reads an object that every cluster has, since a work cannot be empty.
func Spacers(addonName string, bins []*Bin, works []*Seen) ([]*Bin, error) {
	var spacers []*Bin
	for _, seen := range works {
		if seen.Role() == Spacer {
			spacers = append(spacers, &Bin{Name: seen.Name, Role: Spacer, Seen: seen})
		}
	}
	wanted := shortfall(addonName, bins)
	if wanted == 0 {
		return spacers, nil
	}
	for n := 0; len(spacers) < wanted; n++ {
		name := Name(addonName, Spacer, strconv.Itoa(n))
		if !slices.ContainsFunc(works, func(seen *Seen) bool { return seen.Name == name }) {
			spacers = append(spacers, &Bin{Name: name, Role: Spacer})
		}
	}
	item, err := TypedItem(&rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{Name: PlaceholderID.Name},
	}, Spacer, Treatment{Orphan: true, Strategy: &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly}})
	for _, spacer := range spacers[:wanted] {
		spacer.Items = []Item{item}
	}
	return spacers, err
}

// shortfall is how many more labelled works it takes for their count to be above every inherited one's number.
func shortfall(addonName string, bins []*Bin) int {
	labelled, needed := 0, 0
	for _, bin := range bins {
		if bin.Role != Agent || len(bin.Items) == 0 {
			continue
		}
		labelled++
		if n, err := strconv.ParseUint(strings.TrimPrefix(bin.Name, "addon-"+addonName+"-deploy-"), 10, 6); err == nil {
			needed = max(needed, int(n)+1)
		}
	}
	return max(0, needed-labelled)
}
