package enrol

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-addon/berth/pkg/addon"
)

// definition keeps every key that the request says nothing of.
func (r Request) definition(existing *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if existing == nil && r.Chart == "" {
		return nil, IncompleteError("--chart")
	}
	definition := cmp.Or(existing, NewDefinition(r.Name)).DeepCopy()
	spec := child(definition.Object, "spec")
	r.editSource(child(spec, "source"))
	if r.Timeout != "" {
		child(spec, "rollout")["timeout"] = r.Timeout
	}
	for _, fact := range r.Facts {
		bind(spec, fact)
	}
	if r.Values != nil {
		spec["values"] = runtime.DeepCopyJSON(r.Values)
	}
	if r.Set != nil {
		if err := r.Set(child(spec, "values")); err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
	}
	if values, _ := spec["values"].(map[string]any); len(values) == 0 {
		delete(spec, "values")
	}
	return definition, nil
}

func bind(spec map[string]any, fact addon.Fact) {
	entry := map[string]any{"path": fact.Path, "from": string(fact.From)}
	if fact.Key != "" {
		entry["key"] = fact.Key
	}
	facts, _ := spec["facts"].([]any)
	for i, other := range facts {
		if fields, _ := other.(map[string]any); fields["path"] == fact.Path {
			// The same fact keeps a default that someone has given it.
			if fields["from"] != entry["from"] || fields["key"] != entry["key"] {
				facts[i] = entry
			}
			return
		}
	}
	spec["facts"] = append(facts, entry)
}

func (r Request) editSource(source map[string]any) {
	if strings.HasPrefix(r.Chart, "oci://") {
		delete(source, "repository")
	}
	for key, value := range map[string]string{"chart": r.Chart, "repository": r.Repository, "version": r.Version} {
		if value != "" && source[key] != value {
			source[key] = value
			// It was the digest of another chart.
			delete(source, "digest")
		}
	}
	switch chart, _ := source["chart"].(string); {
	case tagged(chart) && r.Version == "":
		delete(source, "version")
	case source["version"] == nil && (source["repository"] != nil || strings.HasPrefix(chart, "oci://")):
		// Pin makes that the newest of today.
		source["version"] = "*"
	}
}

// tagged reports whether an OCI reference names the version itself.
func tagged(chart string) bool {
	return strings.ContainsAny(path.Base(chart), ":@")
}

// Pin replaces a range of versions with the one that was checked. The manager resolves a spec only once,
// so a range would not upgrade when it is given again, and might at first give a newer chart than this.
func Pin(definition *unstructured.Unstructured, version string) {
	source := child(child(definition.Object, "spec"), "source")
	given, _ := source["version"].(string)
	_, inexact := semver.StrictNewVersion(strings.TrimPrefix(given, "v"))
	if inexact != nil && given != "" {
		source["version"] = version
	}
}

// child returns the mapping under a key, which it adds if need be.
func child(parent map[string]any, key string) map[string]any {
	found, is := parent[key].(map[string]any)
	if !is {
		found = map[string]any{}
		parent[key] = found
	}
	return found
}
