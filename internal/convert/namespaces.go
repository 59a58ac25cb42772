package convert

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/manifest"
)

const (
	// agentNamespace is OCM's default.
	agentNamespace = "open-cluster-management-agent-addon"

	releaseNamespace action = "{{ quote .Release.Namespace }}"
	ownNamespace            = "{{" + installNamespace + "}}"
)

// homeOf returns where OCM runs the agent when no config names a namespace.
func (f *findings) homeOf(manifests []*unstructured.Unstructured) string {
	first := map[string]string{}
	var anywhere string
	for _, obj := range manifests {
		first[obj.GetKind()], anywhere = cmp.Or(first[obj.GetKind()], obj.GetNamespace()), cmp.Or(anywhere, obj.GetNamespace())
	}
	if home := cmp.Or(first["Deployment"], first["DaemonSet"], first["StatefulSet"], anywhere); home != "" && !strings.Contains(home, "{{") {
		return home
	}
	return agentNamespace
}

// place moves what OCM moves: the object, a Namespace's name and a binding's subjects.
func (c *chart) place(obj *unstructured.Unstructured) {
	id, metadata := manifest.IDOf(obj), mapAt(obj.Object, "metadata")
	if id.Namespace != "" {
		metadata["namespace"] = c.namespace(id, id.Namespace)
	}
	switch id.Kind {
	case "Namespace":
		metadata["name"] = c.namespace(id, id.Name)
		// The cleanup policy says so instead.
		delete(mapAt(metadata, "annotations"), addonv1.DeletionOrphanAnnotationKey)
	case "RoleBinding", "ClusterRoleBinding":
		for _, subject := range mapsAt(obj.Object, "subjects") {
			if written, _ := subject["namespace"].(string); subject["kind"] == "ServiceAccount" {
				subject["namespace"] = c.namespace(id, cmp.Or(written, id.Namespace, c.home))
			}
		}
	}
}

func (c *chart) namespace(id manifest.ID, written string) action {
	switch {
	case written == c.home || written == ownNamespace:
		return releaseNamespace
	case strings.Contains(written, "{{"):
		c.fail("%s takes a namespace from %s, and Berth must know where an addon runs; write the default namespace, and choose others with agentInstallNamespace", id, written)
	default:
		c.warn("%s names namespace %s. As under OCM, the agent's own replaces that when a config has an agentInstallNamespace. To keep it, write it out in the chart.", id, written)
	}
	return action(fmt.Sprintf("{{ ternary .Release.Namespace %q %s | quote }}", written, namespaceNamed))
}
