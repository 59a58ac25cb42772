// Package convert turns an AddOnTemplate into a definition and a chart, whose Pods are those that OCM's template controller makes.
package convert

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/pkg/addon"
)

// The files of a converted addon, besides its chart's.
const (
	DefinitionFile = "addon.yaml"
	ManagementFile = "clustermanagementaddon.yaml"
	chartFolder    = "chart"
)

// Result is a converted addon.
type Result struct {
	Definition addon.Definition
	// Files holds the text of each file, by its path with slashes.
	Files map[string][]byte
	// Warnings say what will be different from OCM, or is left for the user to do.
	Warnings []string
}

// Error has one line for each thing that cannot be carried over.
type Error struct{ error }

// findings gathers problems, so that one run shows them all.
type findings struct {
	problems []error
	warnings []string
}

func (f *findings) fail(format string, args ...any) {
	f.problems = append(f.problems, fmt.Errorf(format, args...))
}

func (f *findings) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.warnings, text) {
		f.warnings = append(f.warnings, text)
	}
}

// Convert takes one AddOnTemplate, and its ClusterManagementAddOn if that is there. It modifies neither.
func Convert(objs []*unstructured.Unstructured) (Result, error) {
	f := &findings{}
	template, cma, err := f.pick(objs)
	if err != nil {
		return Result{}, err
	}
	manifests := f.manifestsOf(template)
	definition := addon.Definition{
		APIVersion: addon.APIVersion, Kind: addon.Kind, Name: template.Spec.AddonName, Source: addon.Source{Chart: chartFolder},
		Namespace: addon.Namespaces{Default: f.homeOf(manifests)}, Conventions: addon.AddOnTemplate,
		Registration: f.registrationOf(template.Spec),
	}
	definition.Objects, definition.Cleanup = withPolicy(f.rulesOf(template.Spec.AgentSpec, manifests), manifests)
	c := newChart(f, definition, template.Spec.Registration)
	files := c.files(manifests)
	definition.Variables = c.variablePaths()
	if cma != nil {
		definition.DisplayName, _, _ = unstructured.NestedString(cma.Object, "spec", "addOnMeta", "displayName")
		definition.Description, _, _ = unstructured.NestedString(cma.Object, "spec", "addOnMeta", "description")
		files[ManagementFile] = f.encode(f.withoutTemplate(cma, template.Name).Object)
	}
	files[DefinitionFile] = f.encode(definition)
	if _, err := addon.Parse(files[DefinitionFile]); err != nil && len(f.problems) == 0 {
		f.fail("AddOnTemplate %s gives a definition that is not valid:\n%w", template.Name, err)
	}
	if len(f.problems) > 0 {
		return Result{}, Error{errors.Join(f.problems...)}
	}
	return Result{Definition: definition, Files: files, Warnings: f.warnings}, nil
}

// Paths lists the files in order.
func (r Result) Paths() []string {
	return slices.Sorted(maps.Keys(r.Files))
}

func (f *findings) encode(value any) []byte {
	text, err := yaml.Marshal(value)
	if err != nil {
		f.fail("cannot write the addon as YAML: %w", err)
	}
	return text
}
