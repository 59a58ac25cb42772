package work

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
)

// The types of the conditions that the work agent works out for Berth.
const (
	healthyCondition = "Healthy"
	filledCondition  = "Filled"
)

var (
	// filledRule tells whether a Secret has a value, without bringing one to the hub.
	filledRule = workv1.ConditionRule{
		Condition: filledCondition, Type: workv1.CelConditionExpressionsType,
		CelExpressions: []string{`has(object.data) && object.data.exists(key, object.data[key] != "")`},
	}
	// completeRule stops the work agent from creating a finished hook again, should someone delete it.
	completeRule = workv1.ConditionRule{Condition: workv1.ManifestComplete, Type: workv1.WellKnownConditionsType}
)

// checks says what a work asks about one of its objects.
type checks struct {
	// condition and expression are those of the definition's health check.
	condition, expression bool
	// complete is false in the work of another manager or release, which asks less of a workload.
	complete bool
	// shared is true when the strategy lets others write into the object, and createOnly when it changes nothing there.
	shared, createOnly, readOnly bool
}

func checksOf(config stored.Config) checks {
	return checks{
		condition:  asks(config.Feedback, "Condition"),
		expression: slices.ContainsFunc(config.Conditions, func(rule workv1.ConditionRule) bool { return rule.Condition == healthyCondition }),
		complete:   asks(config.Feedback, stampFeedback.Name),
		shared:     config.Strategy != nil && config.Strategy.Type != workv1.UpdateStrategyTypeUpdate,
		createOnly: Treatment{Strategy: config.Strategy}.CreateOnly(),
		readOnly:   Treatment{Strategy: config.Strategy}.readOnly(),
	}
}

// checking adds the questions of the definition's health check.
func (t Treatment) checking(check addon.HealthCheck) Treatment {
	if check == (addon.HealthCheck{}) {
		return t
	}
	t.Feedback = slices.Clone(t.Feedback)
	for _, path := range generationFeedback {
		if !asks(t.Feedback, path.Name) {
			t.Feedback = append(t.Feedback, path)
		}
	}
	if check.Condition != "" {
		at := fmt.Sprintf(`.status.conditions[?(@.type==%q)]`, check.Condition)
		t.Feedback = append(t.Feedback, workv1.JsonPath{Name: "Condition", Path: at + ".status"},
			workv1.JsonPath{Name: "ConditionMessage", Path: at + ".message"}, workv1.JsonPath{Name: "ConditionGeneration", Path: at + ".observedGeneration"})
	}
	if check.Expression != "" {
		t.Conditions = append(slices.Clip(t.Conditions), workv1.ConditionRule{
			Condition: healthyCondition, Type: workv1.CelConditionExpressionsType, CelExpressions: []string{check.Expression}, Message: check.Expression,
		})
	}
	return t
}

// finding is the work agent's answer to a condition rule.
type finding struct {
	condition string
	holds     bool
	// evaluated is false when the expression ended in an error.
	evaluated bool
	message   string
}

func findingsOf(conditions []metav1.Condition) (found []finding) {
	for _, c := range conditions {
		if c.Type == healthyCondition || c.Type == filledCondition || strings.HasPrefix(c.Reason, "ConditionRule") && c.Type != workv1.ManifestComplete {
			found = append(found, finding{c.Type, c.Status == metav1.ConditionTrue, c.Reason == workv1.ConditionRuleEvaluated, c.Message})
		}
	}
	return found
}

func (e Entry) finding(condition string) finding {
	for _, f := range e.findings {
		if f.condition == condition {
			return f
		}
	}
	return finding{}
}

// Finding returns whether a condition rule holds, and its message.
func (e Entry) Finding(condition string) (holds bool, message string) {
	f := e.finding(condition)
	return f.holds, f.message
}

// failedCheck returns what the definition's health check finds.
func (e Entry) failedCheck() stored.Cause {
	f := e.Feedback
	behind := func(name string) bool { return f.Text(name) != "" && f.count(name) < f.count("Generation") }
	switch expression := e.finding(healthyCondition); {
	case !e.checks.condition && !e.checks.expression:
	case behind("ObservedGeneration") || behind("ConditionGeneration"):
		return stored.Cause{Problem: stored.Unobserved}
	case e.checks.condition && f.Text("Condition") != "True":
		return stored.Cause{Problem: stored.CheckFails, Detail: strings.TrimRight(f.Text("ConditionMessage"), ". ")}
	case e.checks.expression && !expression.holds:
		return stored.Cause{Problem: stored.CheckFails, Detail: expression.message}
	}
	return stored.Cause{}
}

// MayHoldSecret reports whether the object is a Secret that the addon writes into, and is not known to be empty.
func (e Entry) MayHoldSecret() bool {
	filled := e.finding(filledCondition)
	return e.ID.GroupKind() == secretKind && e.checks.shared && (filled.holds || !filled.evaluated)
}

// CreateOnly reports whether the work leaves the object as it is.
func (e Entry) CreateOnly() bool {
	return e.checks.createOnly
}

// ReadOnly reports whether the work does not even create it.
func (e Entry) ReadOnly() bool {
	return e.checks.readOnly
}
