package render

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// place adds to what the chart wrote: without its own kubernetes.io/os selector or control-plane
// toleration, an agent may land where it cannot run, or nowhere.
func place(placement *addonv1.NodePlacement, pod map[string]any) error {
	if placement == nil {
		return nil
	}
	for key, value := range placement.NodeSelector {
		if mapAt(pod, "nodeSelector") == nil {
			pod["nodeSelector"] = map[string]any{}
		}
		mapAt(pod, "nodeSelector")[key] = value
	}
	for _, toleration := range placement.Tolerations {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&toleration)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(mapsAt(pod, "tolerations"), func(has map[string]any) bool { return reflect.DeepEqual(has, fields) }) {
			appendAt(pod, "tolerations", fields)
		}
	}
	return nil
}

func validatePlacement(placement *addonv1.NodePlacement) error {
	if placement == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(placement.NodeSelector)) {
		problems := slices.Concat(content.IsLabelKey(key), content.IsLabelValue(placement.NodeSelector[key]))
		if len(problems) > 0 {
			return fmt.Errorf("nodePlacement.nodeSelector %q: %s", key, problems[0])
		}
	}
	for i, toleration := range placement.Tolerations {
		if problems := tolerationProblems(toleration); len(problems) > 0 {
			return fmt.Errorf("nodePlacement.tolerations[%d]: %s", i, strings.Join(problems, "; "))
		}
	}
	return nil
}

func tolerationProblems(t corev1.Toleration) []string {
	problems := content.IsLabelValue(t.Value)
	if t.Key != "" {
		problems = append(problems, content.IsLabelKey(t.Key)...)
	}
	exists := t.Operator == corev1.TolerationOpExists
	switch {
	case !exists && t.Operator != "" && t.Operator != corev1.TolerationOpEqual:
		problems = append(problems, "the operator must be Equal or Exists")
	case exists && t.Value != "":
		problems = append(problems, "the operator Exists takes no value")
	case !exists && t.Key == "":
		problems = append(problems, "an empty key needs the operator Exists")
	}
	effects := []corev1.TaintEffect{"", corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}
	if !slices.Contains(effects, t.Effect) {
		problems = append(problems, "the effect must be NoSchedule, PreferNoSchedule or NoExecute")
	}
	if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
		problems = append(problems, "tolerationSeconds needs the effect NoExecute")
	}
	return problems
}
