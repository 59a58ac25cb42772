package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// manifestFolder loads the manifests under dir in the order of their paths. It leaves out hidden
// files, and the definition, which may be in the same folder.
func manifestFolder(dir, definition string) (*addon.Content, error) {
	own, _ := filepath.Rel(dir, definition)
	skip := func(name string, info fs.FileInfo) bool {
		return strings.HasPrefix(path.Base(name), ".") || name == filepath.ToSlash(own) || !info.IsDir() && !isManifestFile(name)
	}
	return inFolder(dir, func(fsys fs.FS) (*addon.Content, error) {
		files, err := folder{fsys: fsys, budget: &budget{}, skip: skip}.read(".")
		if err != nil {
			return nil, err
		}
		slices.SortFunc(files, byName)
		var objs []*unstructured.Unstructured
		for _, file := range files {
			found, err := decodeManifests(file.Name, file.Data)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file.Name, err)
			}
			objs = append(objs, found...)
		}
		if len(objs) == 0 {
			// An empty agent would uninstall the running one.
			return nil, errors.New("the folder has no Chart.yaml, and no objects in .yaml, .yml or .json files")
		}
		return contentOf(objs)
	})
}

func isManifestFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// decodeManifests refuses the files that no cluster could take, but that often lie beside manifests.
func decodeManifests(name string, data []byte) ([]*unstructured.Unstructured, error) {
	switch base := path.Base(name); {
	case base == "Chart.yaml":
		return nil, fmt.Errorf("this is a chart; name its folder %s as the chart, or the definition that refers to it", path.Dir(name))
	case strings.TrimSuffix(base, path.Ext(base)) == "kustomization":
		return nil, errors.New("a kustomization is not applied; save the output of kustomize build in a folder of its own")
	}
	objs, err := manifest.Decode(data)
	for _, obj := range objs {
		switch {
		case obj.GetKind() == addon.Kind && obj.GetAPIVersion() == addon.APIVersion:
			return nil, errors.New("this is an addon definition; name this file rather than its folder")
		case obj.GetName() == "":
			return nil, fmt.Errorf("a %s has no metadata.name, without which it cannot be kept up to date; give it one", obj.GetKind())
		}
	}
	return objs, err
}

// contentOf gives the same digest however the files were split, named or saved.
func contentOf(objs []*unstructured.Unstructured) (*addon.Content, error) {
	data, err := json.Marshal(objs)
	return &addon.Content{Manifests: objs, Digest: sha256Of(data)}, err
}
