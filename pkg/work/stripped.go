package work

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
)

// ownName matches what Name returns, and inheritedName what OCM's addon-framework calls a work.
var (
	ownName       = regexp.MustCompile(`^berth\.([^.]+)\.([a-z]+)\.[^.]+$`)
	inheritedName = regexp.MustCompile(`^addon-(.+)-deploy-\d+$`)
)

// RestoreLabels returns the write that gives a work of Berth's its labels again. It is false when the work has them, or may be someone else's.
func RestoreLabels(meta metav1.ObjectMeta) (Write, bool) {
	if meta.Labels[AddonLabel] != "" && meta.Labels[RoleLabel] != "" {
		return Write{}, false
	}
	addon, role := identify(meta)
	if addon == "" {
		return Write{}, false
	}
	labels := map[string]string{}
	maps.Copy(labels, meta.Labels)
	setLabels(labels, addon, role)
	meta.Labels = labels
	return Write{Verb: Annotate, Work: &workv1.ManifestWork{ObjectMeta: meta}}, true
}

// identify needs two signs, such as the name and the digest, since a work that passes for Berth's may be deleted.
func identify(meta metav1.ObjectMeta) (addon string, role Role) {
	_, written := meta.Annotations[stored.DigestKey]
	if parts := ownName.FindStringSubmatch(meta.Name); parts != nil && (written || ownedByAddon(meta, parts[1])) {
		return parts[1], Role(parts[2])
	}
	// The previous manager, once it has taken a work back, gives it OCM's label and a spec of its own.
	takenBack := meta.Labels[AddonLabel] == "" && meta.Labels[addonv1.AddonLabelKey] != "" && meta.Annotations[stored.GenerationKey] != strconv.FormatInt(meta.Generation, 10)
	parts := inheritedName.FindStringSubmatch(meta.Name)
	if parts == nil || !written || takenBack {
		return "", ""
	}
	role = Agent
	if _, holdsCRDs := meta.Annotations[stored.CRDsKey]; holdsCRDs {
		role = CRDs
	}
	return parts[1], cmp.Or(Role(meta.Labels[RoleLabel]), role)
}

func ownedByAddon(meta metav1.ObjectMeta, addon string) bool {
	return slices.ContainsFunc(meta.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.Name == addon && (owner.Kind == "ManagedClusterAddOn" || owner.Kind == "ClusterManagementAddOn")
	})
}

// Stripped reports whether the work is Berth's, and has lost a label by which Berth finds it.
func Stripped(meta metav1.ObjectMeta) bool {
	_, stripped := RestoreLabels(meta)
	return stripped
}
