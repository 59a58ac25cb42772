package look

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/work"
)

// The conditions that compare an object with its manifest.
const (
	EqualCondition = "Equal"
	FixedCondition = "Fixed"
)

// longestExpression is within what CEL parses.
const longestExpression = 90_000

// contentOf returns a manifest without its metadata, as a cluster stores it.
func contentOf(item work.Item) map[string]any {
	obj, _ := item.Object() // An item is encoded from an object.
	content := obj.Object
	if plain, _ := content["stringData"].(map[string]any); item.ID.Kind == "Secret" && len(plain) > 0 {
		data, _, _ := unstructured.NestedMap(content, "data")
		if data == nil {
			data = map[string]any{}
		}
		for key, value := range plain {
			text, _ := value.(string)
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		}
		content["data"] = data
	}
	for _, key := range []string{"apiVersion", "metadata", "status", "stringData"} {
		delete(content, key)
	}
	return content
}

// Same reports whether two manifests of one object differ in nothing but their metadata.
func Same(item work.Item, other string) bool {
	return json.Valid([]byte(other)) && reflect.DeepEqual(contentOf(item), contentOf(work.Item{ID: item.ID, Raw: []byte(other)}))
}

// EqualDetail asks whether writing the manifest would change nothing.
func EqualDetail(item work.Item) Detail {
	content := contentOf(item)
	expression := fieldAt().has(content)
	if data, has := content["data"].(map[string]any); has {
		expression = allOf(expression, fmt.Sprintf("size(%s) == %d", fieldAt("data").or(struct{}{}), len(data)))
	}
	if len(expression) > longestExpression {
		return Detail{}
	}
	return Detail{Conditions: []workv1.ConditionRule{{Condition: EqualCondition, Type: workv1.CelConditionExpressionsType, CelExpressions: []string{expression}}}}
}

// Content returns the answers to EqualDetail and FixedDetail, as far as those were asked.
func (s Sighting) Content(asked ...Detail) (c Content) {
	for _, d := range asked {
		for _, rule := range d.Conditions {
			switch holds, message := s.Entry.Finding(rule.Condition); rule.Condition {
			case EqualCondition:
				c.Equal = holds
			case FixedCondition:
				// An error comes as the message too, and quotes the expression with the values in it.
				if c.Fixed = "a field that cannot be compared"; strings.HasPrefix(message, "-") {
					c.Fixed = message[1:]
				}
			}
		}
	}
	return c
}

// TextsDetail asks for the texts at these JSONPaths.
func TextsDetail(paths []string) (d Detail) {
	for i, path := range paths {
		d.Feedback = append(d.Feedback, workv1.JsonPath{Name: "Text" + strconv.Itoa(i), Path: path})
	}
	return d
}

// Texts returns the answer to TextsDetail, by path. It is empty until there is one.
func (s Sighting) Texts(paths []string) map[string]string {
	texts := map[string]string{}
	if d := TextsDetail(paths); s.answers(d) {
		for _, path := range d.Feedback {
			texts[path.Path] = s.Entry.Feedback.Text(path.Name)
		}
	}
	maps.DeleteFunc(texts, func(_, text string) bool { return text == "" })
	return texts
}
