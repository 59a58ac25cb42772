package emulator

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"
)

// constraints lists a schema's as rules, apart from those of the status, which no file sets.
func constraints(schema apiextensionsv1.JSONSchemaProps, path string) []rule {
	own := rule{
		path: path, required: schema.Required, keys: schema.XListMapKeys, pattern: schema.Pattern,
		minLength: int(ptr.Deref(schema.MinLength, 0)), maxLength: int(ptr.Deref(schema.MaxLength, 0)),
		quantities: schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema.XIntOrString,
	}
	for _, value := range schema.Enum {
		own.enum = append(own.enum, strings.Trim(string(value.Raw), `"`))
	}
	var found []rule
	if len(own.required)+len(own.keys)+len(own.enum)+len(own.pattern)+own.minLength+own.maxLength > 0 || own.quantities {
		found = append(found, own)
	}
	for name, property := range schema.Properties {
		if child(path, name) != "status" {
			found = append(found, constraints(property, child(path, name))...)
		}
	}
	if schema.Items != nil {
		found = append(found, constraints(*schema.Items.Schema, path+"[]")...)
	}
	return found
}

func TestRulesAreThoseOfTheCRDs(t *testing.T) {
	g := NewWithT(t)
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "open-cluster-management.io/api").Output()
	g.Expect(err).NotTo(HaveOccurred())
	var checked []string
	for _, folder := range []string{"addon/v1beta1", "cluster/v1"} {
		files, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(module)), folder, "*.crd.yaml"))
		g.Expect(err).NotTo(HaveOccurred())
		for _, file := range files {
			text, err := os.ReadFile(file)
			g.Expect(err).NotTo(HaveOccurred())
			var crd apiextensionsv1.CustomResourceDefinition
			g.Expect(yaml.Unmarshal(text, &crd)).To(Succeed())
			checked = append(checked, crd.Spec.Names.Kind)
			for _, version := range crd.Spec.Versions {
				ours := slices.DeleteFunc(slices.Clone(rules[crd.Spec.Names.Kind]), func(r rule) bool { return r.version != "" && r.version != version.Name })
				for i := range ours {
					ours[i].version = ""
				}
				g.Expect(ours).To(ConsistOf(constraints(*version.Schema.OpenAPIV3Schema, "")), "%s %s", crd.Name, version.Name)
			}
		}
	}
	g.Expect(checked).To(HaveLen(len(rules)))
}
