package relocate

import (
	"fmt"
	"slices"
	"strings"
)

// shared reports whether the cluster itself uses the namespace, so that a set has reasons to name
// it wherever the set is installed.
func shared(namespace string) bool {
	switch namespace {
	case "default", "kube-system", "kube-public", "kube-node-lease", "openshift", "openshift-config", "openshift-monitoring":
		return true
	}
	return false
}

// clusterObjects are those that Kubernetes and its usual installers create.
var clusterObjects = map[string][]string{
	"default":     {"kubernetes"},
	"kube-public": {"cluster-info"},
	"kube-system": {
		"kube-dns", "coredns", "kube-proxy", "kubeadm-config", "kubelet-config",
		"kube-scheduler", "kube-controller-manager", "extension-apiserver-authentication",
	},
}

// ofCluster reports whether the name is that of the cluster's own object, and not of the set's.
func (s *inventory) ofCluster(namespace, name string) bool {
	return slices.Contains(clusterObjects[namespace], name) &&
		!slices.ContainsFunc(s.byName[name], func(m *member) bool { return m.source != nil && m.id.Kind != "Role" && m.id.Kind != "RoleBinding" })
}

// clusterRules counts a Role's rules that are about the cluster's own objects alone, and its other rules.
func (s *inventory) clusterRules(role *member) (cluster, other int) {
	for rule := range itemsAt[fields](role.source.Object, "rules") {
		names := slices.Collect(itemsAt[string](rule, "resourceNames"))
		if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !s.ofCluster(s.From, name) }) {
			cluster++
		} else {
			other++
		}
	}
	return cluster, other
}

// frontsClusterPods recognises a Service for the cluster's own Pods, such as those of its DNS,
// by the labels that Kubernetes gives them.
func (s *inventory) frontsClusterPods(m *member) bool {
	selector := mappingAt(m.source.Object, "spec", "selector")
	if m.id.Kind != "Service" || len(selector) != 1 || selector["k8s-app"] == nil && selector["component"] == nil {
		return false
	}
	return !slices.ContainsFunc(s.members, func(other *member) bool { return selectsPods(selector, other.source) })
}

func bindsBuiltInRole(binding *member) bool {
	name := textAt(binding.source.Object, "roleRef", "name")
	return textAt(binding.source.Object, "roleRef", "kind") == "Role" &&
		(name == "extension-apiserver-authentication-reader" || strings.HasPrefix(name, "system:"))
}

func opensDNS(rule fields) bool {
	found := false
	visit("", rule, func(key string, value any) { found = found || key == "port" && fmt.Sprint(value) == "53" })
	return found
}
