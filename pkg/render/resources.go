package render

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// ResourcesFor returns the last requirements whose container ID matches. Resource is a plural such as "deployments".
func ResourcesFor(resources []addonv1.ContainerResourceRequirements, resource, name, container string) (corev1.ResourceRequirements, bool) {
	for _, entry := range slices.Backward(resources) {
		if matchesContainer(entry.ContainerID, resource, name, container) {
			return *entry.Resources.DeepCopy(), true
		}
	}
	return corev1.ResourceRequirements{}, false
}

func matchesContainer(id string, parts ...string) bool {
	return slices.EqualFunc(strings.Split(id, ":"), parts, func(pattern, part string) bool {
		ok, err := path.Match(pattern, part)
		return ok && err == nil
	})
}

func setResources(resources corev1.ResourceRequirements, pod, container map[string]any) error {
	for _, claim := range resources.Claims {
		if !slices.ContainsFunc(mapsAt(pod, "resourceClaims"), func(c map[string]any) bool { return c["name"] == claim.Name }) {
			return fmt.Errorf("resourceRequirements names the claim %q, which the Pod does not have: remove it", claim.Name)
		}
	}
	block, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&resources)
	container["resources"] = block
	return err
}

func validateResources(entry addonv1.ContainerResourceRequirements) error {
	if strings.Count(entry.ContainerID, ":") != 2 {
		return fmt.Errorf("resourceRequirements %q: write the container ID as resource:name:container", entry.ContainerID)
	}
	named := corev1.ResourceList{}
	maps.Copy(named, entry.Resources.Limits)
	maps.Copy(named, entry.Resources.Requests)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if problem := resourceProblem(name, entry.Resources); problem != "" {
			return fmt.Errorf("resourceRequirements %q: %q %s", entry.ContainerID, name, problem)
		}
	}
	return nil
}

func resourceProblem(name corev1.ResourceName, resources corev1.ResourceRequirements) string {
	request, requested := resources.Requests[name]
	limit, limited := resources.Limits[name]
	shared := name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
	extended := strings.Contains(string(name), "/")
	known := shared || extended || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
	switch {
	case !known || len(content.IsLabelKey(string(name))) > 0:
		return "is not a resource: use cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME"
	case request.Sign() < 0 || limit.Sign() < 0:
		return "must not be negative"
	case requested && limited && request.Cmp(limit) > 0:
		return fmt.Sprintf("has a request of %s, above its limit of %s: lower the request or raise the limit", &request, &limit)
	case !shared && requested && (!limited || request.Cmp(limit) != 0):
		return "cannot be overcommitted: give it a limit equal to its request"
	case extended && limit.MilliValue()%1000 != 0:
		return "must be a whole number"
	}
	return ""
}
