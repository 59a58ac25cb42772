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

// platform says what runs on the cluster, as far as one namespace shows it. A platform's names count
// only where it runs: elsewhere a ServiceAccount named deployer or pipeline is somebody's own.
type platform struct {
	openShift, pipelines bool
}

var (
	roleBindingKind = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"}

	openShiftBindings = []string{
		"system:image-pullers", "system:image-builders", "system:deployers",
		// ROSA and OpenShift Dedicated make these for the customer's administrators, with no label.
		"admin-dedicated-admins", "admin-system:serviceaccounts:dedicated-admin", "alert-routing-edit-dedicated-admins",
		"dedicated-admins-project-dedicated-admins", "dedicated-admins-project-system:serviceaccounts:dedicated-admin",
	}
	pipelinesBindings = []string{"openshift-pipelines-edit", "pipelines-scc-rolebinding"}
)

func platformOf(seen Survey) platform {
	openShift := seen.Annotations["openshift.io/sa.scc.uid-range"] != ""
	return platform{openShift: openShift, pipelines: openShift && slices.ContainsFunc(seen.Objects, func(obj Resident) bool {
		return obj.ID.GroupKind() == roleBindingKind && slices.Contains(pipelinesBindings, obj.ID.Name)
	})}
}

// ambient reports whether the platform puts this object in every namespace.
func (p platform) ambient(obj Resident) bool {
	name := obj.ID.Name
	switch kind := obj.ID.GroupKind(); kind {
	case schema.GroupKind{Kind: "ServiceAccount"}:
		return p.stockAccount(name)
	case schema.GroupKind{Kind: "ConfigMap"}:
		return p.stockCertificates(obj)
	case schema.GroupKind{Kind: "Secret"}:
		return name == PullSecret || p.stockCredential(obj)
	case roleBindingKind:
		return p.openShift && (slices.Contains(openShiftBindings, name) || slices.Contains(pipelinesBindings, name))
	case schema.GroupKind{Group: "operators.coreos.com", Kind: "ClusterServiceVersion"}:
		return obj.Labels["olm.copiedFrom"] != ""
	default:
		return IsView(kind)
	}
}

func (p platform) stockAccount(name string) bool {
	return name == "default" || p.openShift && (name == "builder" || name == "deployer") || p.pipelines && name == "pipeline"
}

// stockCertificates reports whether a ConfigMap is one into which a controller copies public certificates.
func (p platform) stockCertificates(configMap Resident) bool {
	switch configMap.ID.Name {
	case "kube-root-ca.crt", "openshift-service-ca.crt":
		return true
	case "istio-ca-root-cert", "istio-ca-crl":
		return configMap.Labels["istio.io/config"] == "true"
	case "config-trusted-cabundle", "config-service-cabundle":
		return p.openShift && configMap.Labels["app.kubernetes.io/part-of"] == "tekton-pipelines"
	}
	return false
}

// stockCredential reports whether a Secret is one that was generated for a stock ServiceAccount.
func (p platform) stockCredential(secret Resident) bool {
	const generatedSuffix = 5
	account := cmp.Or(secret.Annotations["kubernetes.io/service-account.name"],
		secret.Annotations["openshift.io/internal-registry-auth-token.service-account"])
	return p.stockAccount(account) && slices.ContainsFunc([]string{"-token-", "-dockercfg-"}, func(infix string) bool {
		suffix, found := strings.CutPrefix(secret.ID.Name, account+infix)
		return found && len(suffix) == generatedSuffix
	})
}
