package look

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// OwnerCondition has an Owner, as JSON, for its message.
const OwnerCondition = "Owner"

// Owner is what an object's metadata says of whose it is.
type Owner struct {
	// Mark is the value of this addon's, and Other the key of another addon's.
	Mark  string `json:"mark"`
	Other string `json:"other"`
	// References are the owner references, each as KIND/NAME. Managers are the field managers.
	References []string `json:"references"`
	Managers   []string `json:"managers"`
	// Release and Namespace are those of a Helm release. Hook is set on what Helm made for a hook.
	Release   string `json:"release"`
	Namespace string `json:"namespace"`
	Hook      string `json:"hook"`
	Deleted   string `json:"deleted"`
}

// ownerExpression takes the least of the other marks, since CEL walks a map in another order each time.
const ownerExpression = `[object.metadata].map(m, [m.?annotations.orValue({})].map(a,
'{"mark":' + strings.quote(a[?%[2]q].orValue("")) +
',"other":' + strings.quote((a.filter(k, k.startsWith(%[1]q) && k != %[2]q && a[k] == "true").map(k, string(k)) + ["~"]).min().replace("~", "")) +
',"references":[' + m.?ownerReferences.orValue([]).map(o, strings.quote(o.kind + "/" + o.name)).join(",") +
'],"managers":[' + m.?managedFields.orValue([]).map(f, strings.quote(f.?manager.orValue(""))).join(",") +
'],"release":' + strings.quote(a[?"meta.helm.sh/release-name"].orValue("")) +
',"namespace":' + strings.quote(a[?"meta.helm.sh/release-namespace"].orValue("")) +
',"hook":' + strings.quote(a[?"helm.sh/hook"].orValue("")) +
',"deleted":' + strings.quote(m.?deletionTimestamp.orValue("")) + '}')[0])[0]`

// OwnerDetail asks for the Owner.
func OwnerDetail(addonName string) Detail {
	return telling(OwnerCondition, fmt.Sprintf(ownerExpression, stored.MarkPrefix, stored.MarkPrefix+addonName))
}

// Owner returns the answer to OwnerDetail. One that cannot be read makes the object nobody's that Berth knows.
func (s Sighting) Owner() (o Owner) {
	if _, message := s.Entry.Finding(OwnerCondition); json.Unmarshal([]byte(message), &o) != nil {
		return Owner{}
	}
	return o
}

const appliedWork = "AppliedManifestWork/"

// ownWork matches the name of a work of Berth's, or of the addon-framework's, after the hash of the hub's URL.
var ownWork = regexp.MustCompile(`^` + appliedWork + `[^-]*-(?:berth\.([^.]+)\..*|addon-(.+)-deploy-\d+)$`)

// Applied reports whether a work of the addon owns the object, on this hub or an earlier one.
func (o Owner) Applied(addonName string) bool {
	return slices.ContainsFunc(o.References, func(reference string) bool {
		match := ownWork.FindStringSubmatch(reference)
		return match != nil && match[1]+match[2] == addonName
	})
}

// Is reports whether the object is known to be the addon's. A mark outlasts the addon's share in an object, so another work's counts for more.
func (o Owner) Is(addonName string) bool {
	// A workload's field manager has a suffix, after a dot.
	manager := work.ServerSide(addonName, true).ServerSideApply.FieldManager + "."
	applied := slices.ContainsFunc(o.Managers, func(name string) bool { return strings.HasPrefix(name+".", manager) })
	othersWork := slices.ContainsFunc(o.References, func(reference string) bool { return strings.HasPrefix(reference, appliedWork) })
	return o.Applied(addonName) || o.Mark == "true" && !othersWork || o.unclaimed() && applied
}

// otherAddons reports whether another addon of Berth's still owns the object, as it does while its works are being restored.
func (o Owner) otherAddons() bool {
	return o.Other != "" && o.Applied(strings.TrimPrefix(o.Other, stored.MarkPrefix))
}

func (o Owner) unclaimed() bool {
	return o.Mark == "" && o.Other == "" && o.Release == "" && len(o.References) == 0
}

// orphanedByWork reports whether some work left the object behind unmarked, as the releases before the mark and other managers do.
func (o Owner) orphanedByWork() bool {
	return o.unclaimed() && slices.Contains(o.Managers, workv1.DefaultFieldManager)
}

// String completes "The object ...".
func (o Owner) String() string {
	switch {
	case o.Deleted != "":
		return "is being deleted"
	case len(o.References) > 0 && strings.HasPrefix(o.References[0], appliedWork):
		_, name, _ := strings.Cut(o.References[0], "-")
		return "belongs to ManifestWork " + name
	case o.Release != "":
		return fmt.Sprintf("belongs to the Helm release %s in namespace %s", o.Release, o.Namespace)
	case len(o.References) > 0:
		return "belongs to " + strings.Replace(o.References[0], "/", " ", 1)
	case o.Other != "":
		return "was left by the addon " + strings.TrimPrefix(o.Other, stored.MarkPrefix)
	case o.Mark == "false":
		return "was handed back"
	case len(o.Managers) > 0:
		return "was written by " + o.Managers[0]
	}
	return "is someone else's"
}
