package render

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// NamespaceNamedValue is the chart value that tells a converted AddOnTemplate whether the config names a namespace.
const NamespaceNamedValue = "namespaceNamed"

// TemplateFacts are what OCM's template controller reads from a config, and Berth otherwise does not.
type TemplateFacts struct {
	// NamespaceNamed is true when agentInstallNamespace is set, even by the API server.
	NamespaceNamed bool
	// Selects is true when nodePlacement has a nodeSelector, even an empty one.
	Selects bool
}

func asTemplate(in Input) bool {
	return in.Definition.Conventions == addon.AddOnTemplate
}

// configureAsTemplate makes the Pod that OCM's template controller makes, since any difference would restart it at a takeover.
// Where that leaves a setting out, it says so.
func (c *configurer) configureAsTemplate(obj *unstructured.Unstructured, pod map[string]any) error {
	id := manifest.IDOf(obj)
	if id.Group != "apps" || id.Kind != "Deployment" && id.Kind != "DaemonSet" {
		c.leftOut(c.NodePlacement != nil || len(c.Registries) > 0 || c.proxies(), "%s gets no node placement, registries or proxy", id)
		return nil
	}
	for _, container := range mapsAt(pod, "containers") {
		container["image"] = mirrorAs(c.Registries, textAt(container, "image"))
		if err := ValidateImage(textAt(container, "image")); err != nil {
			return fmt.Errorf("container %s: %w", textAt(container, "name"), err)
		}
		if err := c.applyResources(id, pod, container); err != nil {
			return fmt.Errorf("container %s: %w", textAt(container, "name"), err)
		}
	}
	c.leftOut(len(mapsAt(pod, "initContainers")) > 0 && (len(c.Registries) > 0 || c.proxies()), "The init containers of %s get no registries or proxy", id)
	c.proxyAsTemplate(id, pod)
	switch {
	case c.NodePlacement == nil:
		return nil
	case !c.Template.Selects && len(c.NodePlacement.NodeSelector) == 0:
		c.leftOut(len(c.NodePlacement.Tolerations) > 0, "%s gets no tolerations without a nodeSelector", id)
		return nil
	}
	delete(pod, "nodeSelector")
	delete(pod, "tolerations")
	return place(c.NodePlacement, pod)
}

func (c *configurer) proxies() bool {
	return c.Proxy.HTTPProxy+c.Proxy.HTTPSProxy+c.Proxy.NoProxy != ""
}

func (c *configurer) proxyAsTemplate(id manifest.ID, pod map[string]any) {
	const volume = "proxy-ca-bundle"
	bundled := len(c.Proxy.CABundle) > 0
	if !c.proxies() {
		c.leftOut(bundled, "%s gets no CA bundle without a proxy", id)
		return
	}
	env := [][2]string{{"HTTP_PROXY", c.Proxy.HTTPProxy}, {"HTTPS_PROXY", c.Proxy.HTTPSProxy}, {"NO_PROXY", c.Proxy.NoProxy}}
	env = slices.DeleteFunc(env, func(variable [2]string) bool { return variable[1] == "" })
	for _, container := range mapsAt(pod, "containers") {
		for _, variable := range env {
			appendAt(container, "env", map[string]any{"name": variable[0], "value": variable[1]})
			appendAt(container, "env", map[string]any{"name": strings.ToLower(variable[0]), "value": variable[1]})
		}
		if bundled {
			appendAt(container, "env", map[string]any{"name": "CA_BUNDLE_FILE_PATH", "value": caFolder + "/" + caFile})
			appendAt(container, "volumeMounts", map[string]any{"name": volume, "mountPath": caFolder})
		}
	}
	if bundled {
		appendAt(pod, "volumes", map[string]any{"name": volume, "configMap": map[string]any{"name": c.caConfigMap}})
	}
}

func (c *configurer) leftOut(happens bool, format string, id manifest.ID) {
	if happens {
		c.notices = append(c.notices, fmt.Sprintf(format, id)+": the definition has conventions: AddOnTemplate.")
	}
}
