// Package source loads an addon's definition and the chart or manifests that it points to.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/registry"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/relocate"
)

// ErrUnreachable marks a remote chart that could not be fetched, for a reason that may pass
// without a change to the definition: the network, the server, credentials, or a version that is
// not published yet.
var ErrUnreachable = errors.New("the source is unreachable")

// Load returns the addon at path, which is a definition file, a chart folder, a .tgz or a folder
// of manifests. The addon has a name, a default namespace, a cleanup policy and a digest.
func Load(ctx context.Context, path string) (*addon.Addon, error) {
	loaded, err := loadLocal(path)
	if err == nil {
		loaded, err = Complete(ctx, loaded)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return loaded, nil
}

// Complete returns what Local did, with the remote chart if it has one.
func Complete(ctx context.Context, local *addon.Addon) (_ *addon.Addon, err error) {
	loaded := *local
	if loaded.Content == nil {
		if loaded.Content, err = remoteChart(ctx, loaded.Source); err != nil {
			return nil, err
		}
	}
	return &loaded, nil
}

// Describe returns the definition that Load would, without using the network. With it, an addon
// can be served while its source is unreachable.
func Describe(path string) (addon.Definition, error) {
	loaded, err := Local(path)
	if err != nil {
		return addon.Definition{}, err
	}
	return loaded.Definition, nil
}

// Local is Load without the network. It leaves Content nil for a remote chart.
func Local(path string) (*addon.Addon, error) {
	loaded, err := loadLocal(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return loaded, nil
}

// loadLocal leaves Content nil for a remote chart.
func loadLocal(path string) (*addon.Addon, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%w; name a definition file, a chart or a folder of manifests", errors.Unwrap(err))
	}
	var loaded *addon.Addon
	switch {
	case info.IsDir() && !isChartFolder(path) && holdsDefinition(path):
		loaded, err = defined(filepath.Join(path, definitionFile))
	case info.IsDir() && !isChartFolder(path):
		loaded, err = bareManifests(path)
	case info.IsDir() || strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz"):
		loaded, err = bareChart(path)
	default:
		loaded, err = defined(path)
	}
	if err != nil {
		return nil, err
	}
	return withDefaults(loaded), nil
}

func withDefaults(loaded *addon.Addon) *addon.Addon {
	if loaded.Source.Manifests != "" && loaded.Namespace.Default == "" {
		inferred, _ := relocate.Infer(loaded.Content.Manifests)
		loaded.Namespace.Default = cmp.Or(loaded.Namespace.WrittenFor, inferred)
	}
	loaded.Namespace.Default = cmp.Or(loaded.Namespace.Default, loaded.Name)
	loaded.Cleanup.Policy = cmp.Or(loaded.Cleanup.Policy, addon.IfCreatedAndUnused)
	return loaded
}

const definitionFile = "addon.yaml"

// holdsDefinition tells an addon's own folder from one of manifests, which may have a file of that name too.
func holdsDefinition(dir string) bool {
	data, _ := readFile(filepath.Join(dir, definitionFile)) // Reading the manifests reports such errors.
	docs, _ := manifest.Documents(data)
	return slices.ContainsFunc(docs, func(doc manifest.Document) bool {
		fields, _ := doc.Value.(map[string]any)
		return fields["kind"] == addon.Kind
	})
}

func isChartFolder(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, "Chart.yaml"))
	return err == nil
}

func defined(path string) (*addon.Addon, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if loaded, err := definedByObject(data); loaded != nil || err != nil {
		return loaded, err
	}
	definition, err := addon.Parse(data)
	if err != nil {
		return nil, err
	}
	return withSource(definition, path)
}

// withSource loads the source, unless that is remote. path is the definition's file.
func withSource(definition addon.Definition, path string) (_ *addon.Addon, err error) {
	loaded := &addon.Addon{Definition: definition}
	switch source := definition.Source; {
	case source.Manifests != "":
		if loaded.Content, err = manifestFolder(beside(path, source.Manifests), path); err != nil {
			return nil, fmt.Errorf("manifests %s: %w", source.Manifests, err)
		}
	case source.Repository == "" && !registry.IsOCI(source.Chart):
		if loaded.Content, err = localChart(beside(path, source.Chart), source.Digest); err != nil {
			return nil, fmt.Errorf("chart %s: %w", source.Chart, err)
		}
	}
	return loaded, nil
}

func beside(definition, source string) string {
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(filepath.Dir(definition), source)
}

func bareChart(path string) (*addon.Addon, error) {
	content, err := localChart(path, "")
	if err != nil {
		return nil, err
	}
	loaded, err := bare(content.Chart.Name(), addon.Source{Chart: path}, content)
	if err == nil {
		loaded.Description = content.Chart.Metadata.Description
	}
	return loaded, err
}

func bareManifests(dir string) (*addon.Addon, error) {
	content, err := manifestFolder(dir, "")
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return bare(filepath.Base(absolute), addon.Source{Manifests: dir}, content)
}

var notInLabel = regexp.MustCompile(`[^a-z0-9-]+`)

// bare makes up the definition of a source that has none.
func bare(title string, source addon.Source, content *addon.Content) (*addon.Addon, error) {
	name := strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(title), "-"), "-")
	if name == "" || len(name) > 63 {
		return nil, fmt.Errorf("%q gives no DNS label to name the addon by; write a definition with a name", title)
	}
	return &addon.Addon{Content: content, Definition: addon.Definition{
		APIVersion: addon.APIVersion,
		Kind:       addon.Kind,
		Name:       name,
		Source:     source,
		Namespace:  addon.Namespaces{HonourInstallNamespace: true},
	}}, nil
}
