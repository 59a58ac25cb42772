package lab

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// readCRDs loads CRDs from OCM's API module. Each is named as its folder, a slash and its plural.
func readCRDs(ctx context.Context, names ...string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	module, err := moduleDir(ctx, "open-cluster-management.io/api")
	if err != nil {
		return nil, err
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, name := range names {
		folder, plural := filepath.Split(name)
		files, err := filepath.Glob(filepath.Join(module, folder, "*_"+plural+".crd.yaml"))
		if err != nil || len(files) != 1 {
			return nil, fmt.Errorf("OCM's API module in %q does not have exactly one CRD for %s", module, name)
		}
		text, err := os.ReadFile(files[0])
		if err != nil {
			return nil, err
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.Unmarshal(text, crd); err != nil {
			return nil, fmt.Errorf("read %s: %w", files[0], err)
		}
		crds = append(crds, crd)
	}
	return crds, nil
}

// installCRDs returns once every version of every CRD can be listed.
func (c *Cluster) installCRDs(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	for _, crd := range crds {
		if err := c.ensure(ctx, crd); err != nil {
			return err
		}
	}
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			list := &unstructured.UnstructuredList{}
			list.SetGroupVersionKind(schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.ListKind})
			if err := until(ctx, func(ctx context.Context) error { return c.Client.List(ctx, list) }); err != nil {
				return fmt.Errorf("wait for CRD %s: %w", crd.Name, err)
			}
		}
	}
	return nil
}
