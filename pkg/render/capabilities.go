package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/version"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
)

// assumedKubeVersion stands in for a version that is not known. Like Helm's, it is that of client-go.
const assumedKubeVersion = "v1.37.0"

// builtIn is private because other packages add their own kinds to client-go's scheme.
var builtIn = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(apiextensionsv1.AddToScheme(scheme))
	return scheme
})

// openShiftAPIs are those that every OpenShift 4 cluster serves and that charts ask about.
var openShiftAPIs = []string{
	"authorization.openshift.io/v1/RoleBindingRestriction",
	"config.openshift.io/v1/ClusterVersion",
	"config.openshift.io/v1/Infrastructure",
	"config.openshift.io/v1/Proxy",
	"image.openshift.io/v1/ImageStream",
	"monitoring.coreos.com/v1/PodMonitor",
	"monitoring.coreos.com/v1/PrometheusRule",
	"monitoring.coreos.com/v1/ServiceMonitor",
	"operator.openshift.io/v1/IngressController",
	"project.openshift.io/v1/Project",
	"route.openshift.io/v1/Route",
	"security.openshift.io/v1/SecurityContextConstraints",
}

// capabilities describes the managed cluster as discovery would: each API as group/version and as
// group/version/Kind.
func capabilities(in Input) (*common.Capabilities, error) {
	kubeVersion, err := common.ParseKubeVersion(cmp.Or(in.KubeVersion, assumedKubeVersion))
	if err != nil {
		return nil, fmt.Errorf("the cluster's Kubernetes version: %w", err)
	}
	apis := slices.Concat(servedKinds(version.MustParseGeneric(kubeVersion.String())), in.Definition.APIVersions)
	if in.OpenShift {
		apis = append(apis, openShiftAPIs...)
	}
	caps := common.DefaultCapabilities.Copy()
	caps.KubeVersion, caps.APIVersions = *kubeVersion, withGroupVersions(apis)
	return caps, nil
}

// withGroupVersions adds the group/version of each kind, and sorts.
func withGroupVersions(apis []string) []string {
	for _, api := range apis {
		if strings.Count(api, "/") == 2 {
			apis = append(apis, path.Dir(api))
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}

func servedKinds(cluster *version.Version) []string {
	apis := []string{"v1", "apiregistration.k8s.io/v1/APIService"}
	for gvk := range builtIn().AllKnownTypes() {
		if servedByDefault(gvk, cluster) {
			apis = append(apis, gvk.GroupVersion().String()+"/"+gvk.Kind)
		}
	}
	return apis
}

func servedByDefault(gvk schema.GroupVersionKind, cluster *version.Version) bool {
	obj, err := builtIn().New(gvk)
	if _, named := obj.(metav1.Object); err != nil || !named || strings.Contains(gvk.Version, "alpha") {
		return false
	}
	introduced := version.MajorMinor(1, 0)
	if api, ok := obj.(interface{ APILifecycleIntroduced() (int, int) }); ok {
		introduced = releaseOf(api.APILifecycleIntroduced())
	}
	if !strings.Contains(gvk.Version, "beta") {
		return cluster.AtLeast(introduced)
	}
	// Beta APIs that are new since 1.24 are off unless an administrator turns them on.
	on := introduced.LessThan(version.MajorMinor(1, 24)) || gvk.Group == "flowcontrol.apiserver.k8s.io"
	api, ends := obj.(interface{ APILifecycleRemoved() (int, int) })
	return on && ends && cluster.AtLeast(introduced) && cluster.LessThan(releaseOf(api.APILifecycleRemoved()))
}

func releaseOf(major, minor int) *version.Version {
	return version.MajorMinor(uint(major), uint(minor))
}
