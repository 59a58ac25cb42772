package convert

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
)

// OCM's own variables, and what it gives them.
const (
	clusterName      = "CLUSTER_NAME"
	installNamespace = "INSTALL_NAMESPACE"
	hubKubeconfig    = "HUB_KUBECONFIG"
	kubeconfigFolder = "/managed/hub-kubeconfig"
)

const (
	namespaceNamed = ".Values." + render.NamespaceNamedValue
	helpers        = `{{/* Joins a list of texts into one YAML string. Helm would delete the words "no value" in angle brackets. */}}
{{- define "text" }}{{ join "" . | quote | replace "<" "\\x3c" }}{{ end }}
`
)

// chart writes the template's manifests as a Helm chart.
type chart struct {
	*findings
	name, home   string
	registration []addonv1alpha1.RegistrationSpec
	// variables holds the default of each that a config may set.
	variables map[string]string
}

func newChart(f *findings, definition addon.Definition, registration []addonv1alpha1.RegistrationSpec) *chart {
	c := &chart{findings: f, name: definition.Name, home: definition.Namespace.Default, registration: registration, variables: map[string]string{}}
	if registration != nil {
		c.variables[hubKubeconfig] = kubeconfigFolder + "/kubeconfig"
	}
	return c
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

func (c *chart) files(manifests []*unstructured.Unstructured) map[string][]byte {
	files := map[string][]byte{path.Join(chartFolder, "templates", "_text.tpl"): []byte(helpers)}
	for i, obj := range manifests {
		title := strings.Trim(notInFileName.ReplaceAllString(strings.ToLower(obj.GetKind()+"-"+obj.GetName()), "-"), "-")
		files[path.Join(chartFolder, "templates", fmt.Sprintf("%03d-%.80s.yaml", i+1, title))] = c.template(obj.DeepCopy())
	}
	files[path.Join(chartFolder, "Chart.yaml")] = c.encode(map[string]string{"apiVersion": "v2", "name": c.name, "version": "0.1.0"})
	files[path.Join(chartFolder, "values.yaml")] = slices.Concat(
		fmt.Appendf(nil, "# Berth sets this when the config has an agentInstallNamespace.\n%s: false\n# A config's customizedVariables set these.\n", render.NamespaceNamedValue),
		c.encode(map[string]any{"variables": c.variables}))
	return files
}

func (c *chart) variablePaths() map[string]string {
	paths := map[string]string{}
	for name := range c.variables {
		paths[name] = "variables." + name
	}
	return paths
}

func (c *chart) template(obj *unstructured.Unstructured) []byte {
	id := manifest.IDOf(obj)
	if isHook(obj) {
		c.warn("%s is a pre-delete hook. Berth runs it after the ManagedClusterAddOn has gone, so it has no hub credentials. "+
			"Where the addon is taken over, it runs only with the annotation berth.dev/delete-hooks=true.", id)
	}
	if strings.Contains(obj.GetAPIVersion()+id.Kind, "{{") {
		c.fail("%s has a variable in its apiVersion or kind, so it cannot be told what it is; write them out", id)
	}
	c.place(obj)
	if isDecorated(obj) {
		c.decorate(mapAt(obj.Object, "spec", "template", "spec"))
	}
	return c.write(id, obj.Object)
}

func isHook(obj *unstructured.Unstructured) bool {
	marked := func(key string) bool { return strings.HasSuffix(key, "open-cluster-management.io/addon-pre-delete") }
	for _, field := range []string{"labels", "annotations"} {
		for key := range mapAt(obj.Object, "metadata", field) {
			if marked(key) && (obj.GetKind() == "Job" || obj.GetKind() == "Pod") {
				return true
			}
		}
	}
	return false
}

func isDecorated(obj *unstructured.Unstructured) bool {
	return obj.GetAPIVersion() == "apps/v1" && (obj.GetKind() == "Deployment" || obj.GetKind() == "DaemonSet")
}

// decorate appends OCM's environment and mounts, in its order.
func (c *chart) decorate(pod map[string]any) {
	containers := mapsAt(pod, "containers")
	for _, container := range containers {
		if c.registration != nil {
			appendAt(container, "env", map[string]any{"name": hubKubeconfig, "value": "{{" + hubKubeconfig + "}}"})
		}
		appendAt(container, "env", map[string]any{"name": clusterName, "value": "{{" + clusterName + "}}"})
		appendAt(container, "env", optionalItem{namespaceNamed, "{name: " + installNamespace + ", value: " + string(releaseNamespace) + "}"})
	}
	for _, entry := range c.registration {
		volume, folder, secret := "hub-kubeconfig", kubeconfigFolder, addon.KubeconfigSecret(c.name)
		if signer := entry.CustomSigner; signer != nil && entry.Type == addonv1alpha1.RegistrationTypeCustomSigner {
			flat := strings.ReplaceAll(signer.SignerName, "/", "-")
			volume, folder, secret = "cert-"+strings.ReplaceAll(flat, ".", "-"), "/managed/"+flat, addon.CertificateSecret(c.name, signer.SignerName)
		}
		for _, container := range containers {
			appendAt(container, "volumeMounts", map[string]any{"name": volume, "mountPath": folder})
		}
		if pod != nil {
			appendAt(pod, "volumes", map[string]any{"name": volume, "secret": map[string]any{"secretName": secret}})
		}
	}
}
