package workagent

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
)

// completions are the only well-known conditions. A failure completes too.
var completions = map[schema.GroupKind]string{
	{Group: "batch", Kind: "Job"}: `object.status.?conditions.orValue([]).exists(c, c.status == "True" && c.type in ["Complete", "Failed"])`,
	{Kind: "Pod"}:                 `object.status.phase == "Succeeded" || object.status.phase == "Failed"`,
}

// judge returns the conditions that the rules give the object. A well-known rule that does not exist for its kind gives none.
func judge(object *unstructured.Unstructured, rules []workv1.ConditionRule) (conditions []metav1.Condition) {
	for _, rule := range rules {
		if rule.Type == workv1.WellKnownConditionsType {
			expression := completions[object.GroupVersionKind().GroupKind()]
			if expression == "" || rule.Condition != workv1.ManifestComplete {
				continue
			}
			rule.CelExpressions = []string{expression}
		}
		conditions = append(conditions, judgeBy(object, rule))
	}
	return conditions
}

// judgeBy makes an error False, as it does a missing field.
func judgeBy(object *unstructured.Unstructured, rule workv1.ConditionRule) metav1.Condition {
	condition := metav1.Condition{Type: rule.Condition, Status: metav1.ConditionTrue, Reason: workv1.ConditionRuleEvaluated, Message: rule.Message}
	for _, expression := range rule.CelExpressions {
		holds, err := evaluate[bool](ruleCompiler, expression, map[string]any{"object": object.Object})
		if err != nil {
			return metav1.Condition{Type: rule.Condition, Status: metav1.ConditionFalse, Reason: workv1.ConditionRuleExpressionError, Message: err.Error()}
		}
		if !holds {
			condition.Status = metav1.ConditionFalse
			break
		}
	}
	if rule.MessageExpression != "" {
		message, err := evaluate[string](messageCompiler, rule.MessageExpression, map[string]any{"object": object.Object, "result": condition.Status == metav1.ConditionTrue})
		if err != nil {
			message = err.Error()
		}
		condition.Message = cmp.Or(message, rule.Message)
	}
	condition.Message = cmp.Or(condition.Message, fmt.Sprintf("%s is %s", rule.Condition, condition.Status))
	return condition
}

func evaluate[T bool | string](compiler *compiler, expression string, variables map[string]any) (result T, _ error) {
	program, err := compiler.compile(expression)
	if err != nil {
		return result, err
	}
	value, _, err := program.Eval(variables)
	if err != nil {
		return result, err
	}
	result, ok := value.Value().(T)
	if !ok {
		return result, fmt.Errorf("the expression gives a %T, not a %T", value.Value(), result)
	}
	return result, nil
}

func byRule(condition metav1.Condition) bool {
	return strings.HasPrefix(condition.Reason, "ConditionRule")
}

// setByRules makes these the only conditions that rules have given, whether or not that generation has been applied.
func setByRules(conditions *[]metav1.Condition, current []metav1.Condition, generation int64) {
	for _, condition := range current {
		condition.ObservedGeneration = generation
		meta.SetStatusCondition(conditions, condition)
	}
	*conditions = slices.DeleteFunc(*conditions, func(c metav1.Condition) bool { return byRule(c) && c.ObservedGeneration != generation })
}

// aggregate counts only the manifests that have a condition, so one that has no rule, or whose object never existed, holds up nothing.
// All of them must be True, but for Progressing one is enough.
func aggregate(entries []workv1.ManifestCondition) (conditions []metav1.Condition) {
	byType := map[string][]metav1.Condition{}
	for _, entry := range entries {
		for _, condition := range entry.Conditions {
			if byRule(condition) {
				byType[condition.Type] = append(byType[condition.Type], condition)
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(byType)) {
		parts, decisive := byType[kind], metav1.ConditionFalse
		if kind == workv1.WorkProgressing {
			decisive = metav1.ConditionTrue
		}
		whole := metav1.Condition{Type: kind, Status: parts[0].Status, Reason: "ConditionRulesAggregated", Message: parts[0].Message}
		if slices.ContainsFunc(parts, func(c metav1.Condition) bool { return c.Status == decisive }) {
			whole.Status = decisive
		}
		if len(parts) > 1 {
			whole.Message = fmt.Sprintf("%d manifests have this condition", len(parts))
		}
		conditions = append(conditions, whole)
	}
	return conditions
}
