package render

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Validate refuses the settings that the managed cluster would refuse, so that they change nothing there.
func (w Workloads) Validate() error {
	if err := validatePlacement(w.NodePlacement); err != nil {
		return err
	}
	for _, entry := range w.Resources {
		if err := validateResources(entry); err != nil {
			return err
		}
	}
	return validateProxy(w.Proxy)
}

// configurer applies the settings to one render's workloads.
type configurer struct {
	Workloads
	// caConfigMap names the ConfigMap for the proxy's CA bundle.
	caConfigMap string
	matchedIDs  map[string]bool
	hasOperands bool
	notices     []string
}

// configureWorkloads changes objs in place, and returns them with any ConfigMaps that they now need.
func configureWorkloads(in Input, objs []*unstructured.Unstructured) ([]*unstructured.Unstructured, []string, error) {
	c := configurer{Workloads: in.Workloads, caConfigMap: in.Definition.Name + "-proxy-ca", matchedIDs: map[string]bool{}}
	var namespaces []string
	for _, obj := range objs {
		pod, isWorkload := manifest.PodSpec(obj)
		id := manifest.IDOf(obj)
		var err error
		switch {
		case !isWorkload && asTemplate(in):
			continue
		case !isWorkload:
			c.mirrorOperands(obj)
			continue
		case asTemplate(in) && hookOf(obj).events == "":
			err = c.configureAsTemplate(obj, pod)
		default:
			err = c.configurePod(id, pod)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", id, err)
		}
		if !slices.Contains(namespaces, id.Namespace) {
			namespaces = append(namespaces, id.Namespace)
		}
	}
	if len(c.Proxy.CABundle) > 0 {
		for _, namespace := range namespaces {
			objs = append(objs, bundleConfigMap(c.Proxy.CABundle, namespace, c.caConfigMap))
		}
	}
	return objs, append(c.notices, c.unapplied(len(namespaces) > 0)...), nil
}

func containers(pod map[string]any) []map[string]any {
	return slices.Concat(mapsAt(pod, "initContainers"), mapsAt(pod, "containers"))
}

func (c *configurer) configurePod(id manifest.ID, pod map[string]any) error {
	for _, container := range containers(pod) {
		if err := c.configureContainer(id, pod, container); err != nil {
			return fmt.Errorf("container %s: %w", textAt(container, "name"), err)
		}
	}
	for _, volume := range mapsAt(pod, "volumes") {
		if source := mapAt(volume, "image"); textAt(source, "reference") != "" {
			source["reference"] = Mirror(c.Registries, textAt(source, "reference"))
			if err := ValidateImage(textAt(source, "reference")); err != nil {
				return fmt.Errorf("volume %s: %w", textAt(volume, "name"), err)
			}
		}
	}
	if len(c.Proxy.CABundle) > 0 && !trustBundle(c.Proxy.CABundle, c.caConfigMap, pod) {
		c.notices = append(c.notices, fmt.Sprintf(
			"%s may not trust the proxy's CA bundle: it takes SSL_CERT_DIR from another object. Add %s to that.", id, caFolder))
	}
	return place(c.NodePlacement, pod)
}

func (c *configurer) configureContainer(id manifest.ID, pod, container map[string]any) error {
	if err := mirrorImages(c.Registries, container); err != nil {
		return err
	}
	setProxy(c.Proxy, container)
	return c.applyResources(id, pod, container)
}

func (c *configurer) applyResources(id manifest.ID, pod, container map[string]any) error {
	resource, name := strings.ToLower(id.Kind)+"s", textAt(container, "name")
	for _, entry := range c.Resources {
		if matchesContainer(entry.ContainerID, resource, id.Name, name) {
			c.matchedIDs[entry.ContainerID] = true
		}
	}
	if resources, found := ResourcesFor(c.Resources, resource, id.Name, name); found {
		return setResources(resources, pod, container)
	}
	return nil
}

func (c *configurer) unapplied(hasWorkloads bool) []string {
	var notices []string
	for _, entry := range c.Resources {
		if !c.matchedIDs[entry.ContainerID] {
			notices = append(notices, fmt.Sprintf("The resourceRequirements for %q are not applied: no container has that ID.", entry.ContainerID))
		}
	}
	for _, registry := range c.Registries {
		if registry.Mirror == "" {
			notices = append(notices, fmt.Sprintf("The registry %q is not applied: its mirror is empty.", registry.Source))
		}
	}
	proxied := c.proxies() || len(c.Proxy.CABundle) > 0
	switch {
	case hasWorkloads:
	case len(c.Registries) > 0 && !c.hasOperands:
		notices = append(notices, "Node placement, registries and proxy are not applied: the addon has no workload.")
	case c.NodePlacement != nil || proxied:
		notices = append(notices, "Node placement and proxy are not applied: the addon has no workload.")
	}
	return notices
}
