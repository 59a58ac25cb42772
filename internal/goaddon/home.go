package goaddon

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/relocate"
)

const homeFunction = "AgentInstallNamespace or Manifests"

// home is where the addon runs when nobody has chosen.
type home struct {
	// Namespace is empty for the framework's default, which a ManagedClusterAddOn may override.
	Namespace string
	// Fixed is true when the objects name it whatever they are asked for.
	Fixed bool
}

func (h home) namespaces() addon.Namespaces {
	return addon.Namespaces{Default: cmp.Or(h.Namespace, installns.CRDDefault), HonourInstallNamespace: h.Namespace == ""}
}

// home asks where the addon would run without an AddOnDeploymentConfig. With one, the framework's helper
// would answer with the API's default as if someone had chosen that.
func (a adapter) home(ctx context.Context, at site) (home, error) {
	bare := at.view(at.MCA)
	bare.Status.Namespace = ""
	bare.Status.ConfigReferences = slices.DeleteFunc(bare.Status.ConfigReferences, func(ref addonv1.ConfigReference) bool { return ref.ConfigGroupResource == resolve.ConfigType })
	bare.Spec.Configs = slices.DeleteFunc(bare.Spec.Configs, func(ref addonv1.AddOnConfig) bool { return ref.ConfigGroupResource == resolve.ConfigType })
	if bare.Annotations[addonv1.InstallNamespaceAnnotation] == installns.CRDDefault {
		delete(bare.Annotations, addonv1.InstallNamespaceAnnotation)
	}
	own, err := a.installNamespace(ctx, bare)
	if err != nil || own != "" {
		return home{Namespace: own}, err
	}
	objs, written, err := a.manifests(ctx, at, installns.CRDDefault)
	if err != nil {
		return home{}, err
	}
	hasPods := slices.ContainsFunc(objs, func(obj *unstructured.Unstructured) bool { _, is := manifest.PodSpec(obj); return is })
	heeded := slices.ContainsFunc(objs, func(obj *unstructured.Unstructured) bool { return obj.GetNamespace() == written })
	if fixed, found := relocate.Infer(objs); found && hasPods && !heeded {
		return home{Namespace: fixed, Fixed: true}, nil
	}
	return home{}, nil
}

func (a adapter) installNamespace(ctx context.Context, mca *addonv1.ManagedClusterAddOn) (string, error) {
	if a.options.AgentInstallNamespace == nil {
		return "", nil
	}
	return a.options.AgentInstallNamespace(ctx, mca.DeepCopy())
}
