package generated

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/jsonpath"

	"github.com/berth-addon/berth/pkg/manifest"
)

var (
	secretKind    = schema.GroupKind{Kind: "Secret"}
	configMapKind = schema.GroupKind{Kind: "ConfigMap"}

	pathSyntax = regexp.MustCompile(`[^\w/-]`)
	itemName   = regexp.MustCompile(`^[\w./:-]+$`)
	itemIndex  = regexp.MustCompile(`\[\d+\]`)
)

// Field is a JSONPath into an object as a cluster stores it.
type Field struct {
	Object manifest.ID
	Path   string
}

func (f Field) inSecret() bool {
	return f.Object.GroupKind() == secretKind && strings.HasPrefix(f.Path, ".data.")
}

// anyNamespace stands for the install namespace in a name. No object's name can have it.
const anyNamespace = "%"

// names returns what a record calls the field, followed by the aliases under which it is found after a move.
// They leave out the position in a list, which shifts whenever an argument is added.
func (f Field) names(namespace string) []string {
	id, path := f.Object, itemIndex.ReplaceAllString(f.Path, "[*]")
	if id.Namespace == namespace {
		id.Namespace = ""
	}
	name := func(id manifest.ID, path string) string {
		id.Kind = id.GroupKind().String()
		return id.String() + " " + path
	}
	all := []string{name(id, path)}
	if f.inSecret() {
		// A pinned Secret stays here when the addon leaves.
		all = append(all, name(f.Object, path))
	}
	for _, id.Name = range spellings(id.Name, namespace) {
		for _, path := range spellings(path, namespace) {
			all = append(all, name(id, path))
		}
	}
	return append(all[:1:1], slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(all))), func(alias string) bool { return alias == all[0] })...)
}

// spellings returns the text, and what it is if its first, its last or every mention of the namespace follows a move.
func spellings(text, namespace string) []string {
	last := strings.LastIndex(text, namespace)
	if last < 0 {
		return []string{text}
	}
	return []string{
		text, strings.Replace(text, namespace, anyNamespace, 1),
		text[:last] + anyNamespace + text[last+len(namespace):], strings.ReplaceAll(text, namespace, anyNamespace),
	}
}

// AsStored returns the object's content with a Secret's stringData moved to data. It shares the rest with the object.
func AsStored(obj *unstructured.Unstructured) map[string]any {
	if obj.GroupVersionKind().GroupKind() != secretKind {
		return obj.Object
	}
	content, data := maps.Clone(obj.Object), map[string]any{}
	encoded, _ := content["data"].(map[string]any)
	maps.Copy(data, encoded)
	plain, _ := content["stringData"].(map[string]any)
	for key, value := range plain {
		text, _ := value.(string)
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	delete(content, "stringData")
	content["data"] = data
	return content
}

// TextAt returns the one text at the path.
func TextAt(obj *unstructured.Unstructured, path string) (string, bool) {
	query := jsonpath.New("").AllowMissingKeys(true)
	if query.Parse("{"+path+"}") != nil {
		return "", false
	}
	results, err := query.FindResults(AsStored(obj))
	if err != nil || len(results) != 1 || len(results[0]) != 1 || !results[0][0].IsValid() {
		return "", false
	}
	text, ok := results[0][0].Interface().(string)
	return text, ok
}

// texts are the strings of a render.
type texts struct {
	order []Field
	at    map[Field]string
}

// Texts returns all the strings of the objects.
func Texts(objs []*unstructured.Unstructured) (all []Existing) {
	t := textsOf(objs)
	for _, field := range t.order {
		all = append(all, Existing{Field: field, Text: t.at[field]})
	}
	return all
}

func textsOf(objs []*unstructured.Unstructured) texts {
	t := texts{at: map[Field]string{}}
	for _, obj := range objs {
		t.add(manifest.IDOf(obj), "", AsStored(obj))
	}
	return t
}

func (t *texts) add(id manifest.ID, path string, node any) {
	switch node := node.(type) {
	case string:
		if _, seen := t.at[Field{id, path}]; !seen {
			t.order, t.at[Field{id, path}] = append(t.order, Field{id, path}), node
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			// Schemas are most of a chart's text, and hold no secret.
			if key != "openAPIV3Schema" {
				t.add(id, path+step(key), node[key])
			}
		}
	case []any:
		for i, selector := range selectors(node) {
			t.add(id, path+selector, node[i])
		}
	}
}

func step(key string) string {
	return "." + pathSyntax.ReplaceAllString(key, `\$0`)
}

// selectors picks items by name where that is unambiguous, since a cluster may add items of its own.
func selectors(list []any) []string {
	names, counts := make([]string, len(list)), map[string]int{}
	for i, item := range list {
		fields, _ := item.(map[string]any)
		names[i], _ = fields["name"].(string)
		counts[names[i]]++
	}
	for i, name := range names {
		if counts[name] == 1 && counts[""] == 0 && itemName.MatchString(name) {
			names[i] = fmt.Sprintf("[?(@.name==%q)]", name)
		} else {
			names[i] = fmt.Sprintf("[%d]", i)
		}
	}
	return names
}
