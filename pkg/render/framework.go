package render

import (
	"maps"
	"slices"

	"github.com/berth-addon/berth/internal/valuepath"
	"github.com/berth-addon/berth/pkg/addon"
)

// The values that OCM's addon-framework gives to every chart.
const (
	clusterNameValue       = "clusterName"
	installModeValue       = "installMode"
	installNamespaceValue  = "addonInstallNamespace"
	hubKubeConfigValue     = "hubKubeConfigSecret"
	managedKubeConfigValue = "managedKubeConfigSecret"
)

// frameworkOnly are the values that no chart has unless it was written for the framework.
var frameworkOnly = []string{installNamespaceValue, managedKubeConfigValue, hubKubeConfigValue, "hostingClusterCapabilities"}

// UsesClusterName reports whether the render depends on Input.ClusterName. If not, clusters can share it.
func UsesClusterName(in Input) bool {
	if in.Content.Chart == nil {
		return false
	}
	given, err := overrides(in)
	_, used := frameworkValues(in, given)[clusterNameValue]
	return used && err == nil
}

// frameworkValues returns those of the framework's values that the chart needs and the owner has not given.
// It returns no others, since they would change a checksum of all values and so restart Pods.
func frameworkValues(in Input, given map[string]any) map[string]any {
	values := map[string]any{
		clusterNameValue: in.ClusterName, installModeValue: "Default", installNamespaceValue: in.Namespace,
		managedKubeConfigValue: in.Definition.Name + "-managed-kubeconfig",
	}
	if r := in.Definition.Registration; r != nil && r.KubeClient != nil {
		values[hubKubeConfigValue] = addon.KubeconfigSecret(in.Definition.Name)
	}
	defaults := in.Content.Chart.Values
	reads := readsOf(in.Content.Chart, given, append([]string{clusterNameValue, installModeValue}, frameworkOnly...))
	native := slices.ContainsFunc(frameworkOnly, func(name string) bool {
		_, declared := defaults[name]
		return declared || reads[name] != unread
	})
	maps.DeleteFunc(values, func(name string, _ any) bool {
		own, removed := given[name]
		switch {
		case reads[name] == unread || own != nil || setsValue(in, name):
			return true
		case native && name != managedKubeConfigValue && name != hubKubeConfigValue:
			// The framework overrides these, so what the chart has is a placeholder.
			return false
		}
		// Any chart may have a clusterName of its own, or an optional one.
		return reads[name] == optional || defaults[name] != nil && !removed
	})
	return values
}

func setsValue(in Input, name string) bool {
	sets := func(text string) bool {
		path, err := valuepath.Parse(text)
		return err == nil && path[0].Key == name
	}
	return slices.ContainsFunc(in.Variables, func(v addon.Variable) bool { return sets(v.Path) }) ||
		slices.ContainsFunc(in.Layers, func(l Layer) bool { return sets(l.Path) })
}
