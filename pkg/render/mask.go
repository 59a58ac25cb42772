package render

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/internal/generated"
	"github.com/berth-addon/berth/pkg/manifest"
)

// A template pastes text into YAML, so only a render can tell what a value does. The chart is rendered
// again with a letter standing in for each character that YAML could act on, and compares.

// yamlSyntax matches what has a meaning somewhere in a line of YAML.
var yamlSyntax = regexp.MustCompile("[][{},#&*!|>\\\\]|[-?:]( |$)|^[-?:%@`.<= ]| $")

// verbatimSyntax adds what a variable may not have at all.
var verbatimSyntax = regexp.MustCompile(yamlSyntax.String() + `|["'[:cntrl:]]`)

// escaping matches what a chart may add or change when it writes a text into a file that it embeds: quotes, escapes, indentation.
var escaping = regexp.MustCompile(`\\+(u00[[:xdigit:]]{2}|[nrt])?|[\s"'|+<>&-]`)

// maskBase starts a block of letters that have no case, and that no template function escapes.
const maskBase = '\uA000'

func mask(text string) string {
	return strings.Map(func(r rune) rune { return maskBase + r }, text)
}

func unmask(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= maskBase && r < maskBase+0x80 {
			return r - maskBase
		}
		return r
	}, text)
}

// comparison is one masked render of one setting, held against the real one.
type comparison struct {
	// strict is false for text such as "true", which YAML can retype but which cannot add structure.
	// A chart may well branch on such a value.
	strict bool
	// retypable is true when a number or boolean may stand where the text was written.
	retypable bool
	// verbatim is true for a text that may have quotes and several lines.
	verbatim bool
}

// verifyText returns an error unless the setting's texts arrived in objs as text.
func (r *run) verifyText(settings []setting, i int, objs []*unstructured.Unstructured) error {
	s := settings[i]
	if s.document {
		return nil
	}
	if err := r.verifyNoTemplate(settings, i); err != nil {
		return err
	}
	for _, c := range []comparison{{strict: true, verbatim: s.verbatim}, {verbatim: s.verbatim}} {
		masked := slices.Clone(settings)
		if masked[i].typed = rewriteTexts(s.typed, c.mask); reflect.DeepEqual(masked[i].typed, s.typed) {
			continue
		}
		if err := r.compare(c, s, masked, objs); err != nil {
			return err
		}
	}
	return nil
}

// verifyNoTemplate renders with an action that no template can have. Comparing would miss a result that the chart then encodes.
func (r *run) verifyNoTemplate(settings []setting, i int) error {
	text, _ := settings[i].typed.(string)
	if !strings.Contains(text, "{{") {
		return nil
	}
	poisoned := slices.Clone(settings)
	poisoned[i].typed = strings.ReplaceAll(text, "{{", "{{ ) ")
	if _, err := r.renderMasked(poisoned); err != nil {
		return settingError{settings[i].name, fmt.Errorf("its value has {{, and the chart would not take %s as plain text: change the value", settings[i].path)}
	}
	return nil
}

// mask masks the texts that this comparison is for.
func (c comparison) mask(text string, isKey bool) string {
	syntax := yamlSyntax
	if c.verbatim {
		syntax = verbatimSyntax
	}
	switch {
	case c.strict:
		return syntax.ReplaceAllStringFunc(text, mask)
	case !isKey && text != "" && !syntax.MatchString(text) && yamlType(text) != reflect.TypeFor[string]():
		return mask(text[:1]) + text[1:]
	}
	return text
}

func (r *run) compare(c comparison, s setting, masked []setting, objs []*unstructured.Unstructured) error {
	plain, err := r.renderMasked(masked)
	if c.strict && (err != nil || len(plain) != len(objs)) {
		return misread(s, "its objects")
	}
	for j, obj := range objs {
		k := j
		if !c.strict {
			k = slices.IndexFunc(plain, func(other *unstructured.Unstructured) bool { return sameID(other, obj) })
		}
		// A built-in kind is decoded later, which refuses a number in a string field. For another kind,
		// the only evidence is that the chart's own text turns into the same type.
		c.retypable = builtIn().Recognizes(obj.GroupVersionKind()) || isScalar(s.typed) && yamlType(fmt.Sprint(s.replaced)) == yamlType(fmt.Sprint(s.typed))
		if k >= 0 && !c.same(plain[k].Object, obj.Object) {
			return misread(s, manifest.IDOf(obj).String())
		}
	}
	return nil
}

func misread(s setting, where string) error {
	return settingError{name: s.name, cause: fmt.Errorf(
		"YAML would not read this value as plain text where the chart writes %s into %s: change the value, or quote it in the chart", s.path, where)}
}

func sameID(masked, actual *unstructured.Unstructured) bool {
	return unmask(manifest.IDOf(masked).String()) == manifest.IDOf(actual).String()
}

func yamlType(text string) reflect.Type {
	var value any
	if yaml.Unmarshal([]byte(text), &value) != nil {
		return nil
	}
	return reflect.TypeOf(value)
}

func (r *run) renderMasked(settings []setting) ([]*unstructured.Unstructured, error) {
	rel, err := newRelease(r.in, settings)
	if err != nil {
		return nil, err
	}
	funcs := newRecorder(generated.Replay(r.calls.made)).funcs()
	// A chart that splits a value at its commas means them to make a list.
	funcs["splitList"] = func(separator, text string) []string {
		return strings.Split(strings.ReplaceAll(text, mask(separator), separator), separator)
	}
	return rel.objects(funcs, r.newAsker())
}

func (c comparison) same(masked, actual any) bool {
	switch masked := masked.(type) {
	case map[string]any:
		if actual, ok := actual.(map[string]any); ok {
			return c.sameMap(masked, actual)
		}
	case []any:
		if actual, ok := actual.([]any); ok && len(actual) == len(masked) {
			return slices.EqualFunc(masked, actual, c.same)
		}
	case string:
		return c.sameText(masked, actual)
	default:
		return !c.strict || isScalar(actual)
	}
	return !c.strict
}

func (c comparison) sameMap(masked, actual map[string]any) bool {
	if c.strict && len(masked) != len(actual) {
		return false
	}
	for key := range masked {
		value, found := actual[unmask(key)]
		if !found && (c.strict || unmask(key) != key) || found && !c.same(masked[key], value) {
			return false
		}
	}
	return true
}

func (c comparison) sameText(masked string, actual any) bool {
	want := unmask(masked)
	text, isText := actual.(string)
	switch {
	case want == masked:
		// The value is not here, or only as a checksum or in base64.
		return isText || !c.strict
	case isText:
		return unmask(text) == want || !c.strict || c.verbatim && sameVerbatim(masked, text)
	}
	return c.retypable && actual != nil && isScalar(actual) && fmt.Sprint(actual) == want
}

// sameVerbatim lets a block end with a line break more or less, and an embedded file or JSON spell the text in its own way.
func sameVerbatim(masked, actual string) bool {
	want := unmask(masked)
	if strings.TrimRight(want, "\n") == strings.TrimRight(actual, "\n") {
		return true
	}
	embedded := strings.ContainsAny(masked, "\n\"")
	return embedded && escaping.ReplaceAllString(want, "") == escaping.ReplaceAllString(actual, "")
}
