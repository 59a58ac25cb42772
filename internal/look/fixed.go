package look

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/work"
)

// immutable lists, by kind, the fields that an API server does not let change.
var immutable = map[string][]string{
	"Deployment":            {"spec.selector"},
	"DaemonSet":             {"spec.selector"},
	"ReplicaSet":            {"spec.selector"},
	"StatefulSet":           {"spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"},
	"Job":                   {"spec.template.spec", "spec.completionMode"},
	"Service":               {"spec.clusterIP"},
	"Secret":                {"type"},
	"PersistentVolumeClaim": {"spec.accessModes", "spec.storageClassName", "spec.volumeMode", "spec.volumeName", "spec.selector"},
	"RoleBinding":           {"roleRef"},
	"ClusterRoleBinding":    {"roleRef"},
	"StorageClass":          {"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
	"PriorityClass":         {"value", "preemptionPolicy"},
	"IngressClass":          {"spec.controller"},
	"RuntimeClass":          {"handler"},
	"CSIDriver":             {"spec.attachRequired", "spec.volumeLifecycleModes"},
}

// check is a field's name, and the expression that holds while it is as it must be.
type check struct {
	name, holds string
}

// FixedDetail asks for a field that adopting the object would have to change, and cannot. In a Secret of a Helm release that
// is any value, except those at the generated paths, which Berth takes from there.
func FixedDetail(item work.Item, release bool, generated []string) Detail {
	content := contentOf(item)
	checks := slices.Concat(immutableChecks(item.ID.Kind, content), storageChecks(content), dataChecks(item, content, release, generated))
	checks = slices.DeleteFunc(checks, func(c check) bool { return c.holds == "true" || len(c.holds) > longestExpression/4 })
	if len(checks) == 0 || item.Role == work.Hook {
		return Detail{}
	}
	var names []string
	for _, c := range checks {
		names = append(names, fmt.Sprintf(`(%s) ? "" : %s`, c.holds, literal(c.name)))
	}
	return telling(FixedCondition, `"-" + [`+strings.Join(names, ", ")+`].filter(name, name != "").join(", ")`)
}

func immutableChecks(kind string, content map[string]any) (checks []check) {
	for _, name := range immutable[kind] {
		path := strings.Split(name, ".")
		value, _, _ := unstructured.NestedFieldNoCopy(content, path...)
		switch f := fieldAt(path...); {
		case name == "spec.selector":
			labels, _, _ := unstructured.NestedMap(content, "spec", "selector", "matchLabels")
			checks = append(checks, check{name, allOf(f.has(value), fmt.Sprintf("size(%s) == %d", f.at("matchLabels").or(struct{}{}), len(labels)))})
		case name == "spec.clusterIP" && (value == nil || value == ""):
		case name == "type":
			checks = append(checks, check{name, f.is(cmp.Or(value, any("Opaque")))})
		case name == "spec.volumeClaimTemplates" && value == nil:
			checks = append(checks, check{name, f.has([]any{})})
		default:
			checks = append(checks, check{name, f.has(value)})
		}
	}
	return checks
}

// storageChecks lets a claim grow, but not a StatefulSet's template of one.
func storageChecks(content map[string]any) (checks []check) {
	add := func(name string, claim map[string]any, at field, relation string) {
		if size, found, _ := unstructured.NestedFieldNoCopy(claim, "spec", "resources", "requests", "storage"); found {
			has := at.at("spec").at("resources").at("requests").at("storage").or("0")
			checks = append(checks, check{name, fmt.Sprintf("quantity(%s).compareTo(quantity(%s)) %s 0", has, literal(fmt.Sprint(size)), relation)})
		}
	}
	if content["kind"] == "PersistentVolumeClaim" {
		add("spec.resources.requests.storage", content, fieldAt(), "<=")
	}
	templates, _, _ := unstructured.NestedSlice(content, "spec", "volumeClaimTemplates")
	for i, template := range templates {
		if claim, is := template.(map[string]any); is && content["kind"] == "StatefulSet" {
			add("the size in spec.volumeClaimTemplates", claim, fieldAt("spec", "volumeClaimTemplates").at(i), "==")
		}
	}
	return checks
}

func dataChecks(item work.Item, content map[string]any, release bool, generated []string) (checks []check) {
	if item.ID.Group != "" || item.ID.Kind != "Secret" && item.ID.Kind != "ConfigMap" || item.CreateOnly() {
		return nil
	}
	free := fieldAt("immutable").or(false) + " == false || "
	if release && item.ID.Kind == "Secret" {
		free = ""
	}
	data, _ := content["data"].(map[string]any)
	for _, key := range sortedKeys(data) {
		if free != "" || !slices.Contains(generated, ".data."+strings.ReplaceAll(key, ".", `\.`)) {
			checks = append(checks, check{"data." + key, free + fieldAt("data", key).absentOr(data[key])})
		}
	}
	if item.Strategy == nil {
		// Update drops the keys that the manifest lacks.
		checks = append(checks, check{"the keys of data", fmt.Sprintf("%s%s.all(key, key in %s)", free, fieldAt("data").or(struct{}{}), literal(append(sortedKeys(data), "")))})
	}
	return checks
}
