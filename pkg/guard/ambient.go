package guard

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// PullSecret is the Secret that the klusterlet copies into addon namespaces.
const PullSecret = "open-cluster-management-image-pull-credentials"

// views are types whose objects only record or mirror others.
var views = []schema.GroupKind{
	{Kind: "Event"},
	{Group: "events.k8s.io", Kind: "Event"},
	{Group: "metrics.k8s.io", Kind: "PodMetrics"},
	{Group: "packages.operators.coreos.com", Kind: "PackageManifest"},
	{Group: "authorization.openshift.io", Kind: "Role"},
	{Group: "authorization.openshift.io", Kind: "RoleBinding"},
}

// IsView reports whether objects of this type can never keep a namespace, and so need no listing.
func IsView(kind schema.GroupKind) bool {
	return slices.Contains(views, kind)
}

// ambient reports whether the platform puts this object in every namespace. OpenShift's names count
// only on OpenShift: elsewhere a ServiceAccount named deployer is somebody's own.
func ambient(obj Resident, openShift bool) bool {
	name := obj.ID.Name
	switch kind := obj.ID.GroupKind(); kind {
	case schema.GroupKind{Kind: "ServiceAccount"}:
		return stockAccount(name, openShift)
	case schema.GroupKind{Kind: "ConfigMap"}:
		return name == "kube-root-ca.crt" || name == "openshift-service-ca.crt"
	case schema.GroupKind{Kind: "Secret"}:
		return name == PullSecret || stockCredential(obj, openShift)
	case schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"}:
		return openShift && slices.Contains([]string{"system:image-pullers", "system:image-builders", "system:deployers"}, name)
	case schema.GroupKind{Group: "operators.coreos.com", Kind: "ClusterServiceVersion"}:
		return obj.Labels["olm.copiedFrom"] != ""
	default:
		return IsView(kind)
	}
}

func stockAccount(name string, openShift bool) bool {
	return name == "default" || openShift && (name == "builder" || name == "deployer")
}

// stockCredential reports whether a Secret is one that was generated for a stock ServiceAccount.
func stockCredential(secret Resident, openShift bool) bool {
	const generatedSuffix = 5
	account := cmp.Or(secret.Annotations["kubernetes.io/service-account.name"],
		secret.Annotations["openshift.io/internal-registry-auth-token.service-account"])
	return stockAccount(account, openShift) && slices.ContainsFunc([]string{"-token-", "-dockercfg-"}, func(infix string) bool {
		suffix, found := strings.CutPrefix(secret.ID.Name, account+infix)
		return found && len(suffix) == generatedSuffix
	})
}
