package work

import (
	"strconv"

	workv1 "open-cluster-management.io/api/work/v1"
)

// Feedback holds the values that the work agent read from an object, as text.
type Feedback []FeedbackValue

// FeedbackValue is one named value.
type FeedbackValue struct {
	Name, Text string
}

func feedbackOf(values []workv1.FeedbackValue) Feedback {
	var found Feedback
	for _, value := range values {
		switch v := value.Value; {
		case v.String != nil:
			found = append(found, FeedbackValue{value.Name, *v.String})
		case v.Integer != nil:
			found = append(found, FeedbackValue{value.Name, strconv.FormatInt(*v.Integer, 10)})
		case v.JsonRaw != nil:
			found = append(found, FeedbackValue{value.Name, *v.JsonRaw})
		case v.Boolean != nil:
			found = append(found, FeedbackValue{value.Name, strconv.FormatBool(*v.Boolean)})
		}
	}
	return found
}

// Text returns the value, or "" when the object has no such field.
func (f Feedback) Text(name string) string {
	for _, value := range f {
		if value.Name == name {
			return value.Text
		}
	}
	return ""
}

// count returns the value as a number. Kubernetes omits counts that are zero.
func (f Feedback) count(name string) int64 {
	n, _ := strconv.ParseInt(f.Text(name), 10, 64)
	return n
}
