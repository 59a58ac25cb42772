package work

import (
	"encoding/json"
	"reflect"
	"slices"
)

// listKeys are the fields by which server-side apply tells apart the entries of a Pod template's lists.
var listKeys = []string{"name", "containerPort", "protocol", "mountPath", "devicePath", "ip", "topologyKey", "whenUnsatisfiable"}

// needsUpdate reports whether applying a workload server-side could leave something of the manifest before, replicas apart.
func needsUpdate(before string, after []byte) bool {
	var was, next struct{ Spec map[string]any }
	if json.Unmarshal([]byte(before), &was) != nil || json.Unmarshal(after, &next) != nil {
		return true
	}
	delete(was.Spec, "replicas")
	// The defaults of one rollout strategy are invalid under another.
	return drops(was.Spec, next.Spec) ||
		!reflect.DeepEqual(was.Spec["strategy"], next.Spec["strategy"]) || !reflect.DeepEqual(was.Spec["updateStrategy"], next.Spec["updateStrategy"])
}

// drops reports whether was has a field or a list entry that next lacks.
func drops(was, next any) bool {
	switch was := was.(type) {
	case nil:
		return false
	case map[string]any:
		fields, _ := next.(map[string]any)
		for name, value := range was {
			if drops(value, fields[name]) {
				return true
			}
		}
	case []any:
		entries, _ := next.([]any)
		if slices.ContainsFunc(was, func(entry any) bool { return !survives(entry, entries) }) {
			return true
		}
	}
	return next == nil
}

// survives is true for a scalar in any list that is still there, since such lists are replaced whole.
func survives(entry any, entries []any) bool {
	was, _ := entry.(map[string]any)
	return slices.ContainsFunc(entries, func(other any) bool {
		next, _ := other.(map[string]any)
		return !slices.ContainsFunc(listKeys, func(key string) bool { return !reflect.DeepEqual(was[key], next[key]) }) && !drops(entry, other)
	})
}
