package work

import (
	"slices"
	"strconv"
	"strings"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
)

// optionPrefix sets an addon's question apart from one of Berth's that has the same name.
const optionPrefix = "addon."

// OwnCondition reports whether Berth reads a condition of this name, or the work agent acts on it.
func OwnCondition(name string) bool {
	return slices.Contains([]string{healthyCondition, filledCondition, pullSecretsCondition, workv1.ManifestComplete, workv1.ManifestApplied, workv1.ManifestAvailable}, name)
}

// ownFeedback reports whether Berth reads feedback of this name, of any kind of object.
func ownFeedback(name string) bool {
	for _, workload := range workloadKinds {
		if asks(workload.feedback, name) {
			return true
		}
	}
	others := []workv1.JsonPath{OwnersFeedback(), scalerFeedback, applierFeedback, podSecretFeedback, unsizedMemo, autoscaledMemo, refusedMemo, deletionFeedback}
	return asks(slices.Concat(others, ownershipFeedback), name) ||
		slices.ContainsFunc([]string{"Condition", restingPrefix, arrivingPrefix}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// prescribed reports whether the addon's code has chosen the strategy. A hook's is not its to choose.
func prescribed(obj addon.Object) bool {
	return !obj.Once && obj.Option != nil && obj.Option.Strategy != nil
}

// with adds the questions of the addon's option.
func (t Treatment) with(option *addon.ObjectOption) Treatment {
	if option == nil {
		return t
	}
	for _, path := range option.Feedback {
		if slices.Contains(t.Feedback, path) {
			continue
		}
		if ownFeedback(path.Name) {
			path.Name = optionPrefix + path.Name
		}
		t.Feedback = append(slices.Clip(t.Feedback), path)
	}
	t.Conditions = slices.Concat(t.Conditions, option.Conditions)
	return t
}

// Values returns the answers to an option's feedback, as the work agent gave them. inherited says that another manager asked.
func (e Entry) Values(asked []workv1.JsonPath, inherited bool) (values []workv1.FeedbackValue) {
	for _, path := range asked {
		name := path.Name
		if !inherited && e.Asks(optionPrefix+name) {
			name = optionPrefix + name
		}
		i := slices.IndexFunc(e.Feedback, func(value FeedbackValue) bool { return value.Name == name })
		if i < 0 || i >= len(e.types) {
			continue
		}
		values = append(values, workv1.FeedbackValue{Name: path.Name, Value: typed(e.types[i], e.Feedback[i].Text)})
	}
	return values
}

// typesOf returns a letter for the type of each value that feedbackOf keeps.
func typesOf(values []workv1.FeedbackValue) string {
	var letters []byte
	for _, value := range values {
		switch v := value.Value; {
		case v.String != nil:
			letters = append(letters, 's')
		case v.Integer != nil:
			letters = append(letters, 'i')
		case v.JsonRaw != nil:
			letters = append(letters, 'j')
		case v.Boolean != nil:
			letters = append(letters, 'b')
		}
	}
	return string(letters)
}

func typed(letter byte, text string) workv1.FieldValue {
	switch letter {
	case 'i':
		n, _ := strconv.ParseInt(text, 10, 64) // It was a number.
		return workv1.FieldValue{Type: workv1.Integer, Integer: &n}
	case 'j':
		return workv1.FieldValue{Type: workv1.JsonRaw, JsonRaw: &text}
	case 'b':
		return workv1.FieldValue{Type: workv1.Boolean, Boolean: new(text == "true")}
	}
	return workv1.FieldValue{Type: workv1.String, String: &text}
}
