// Package textrule holds what the text in a field of the addon definition must look like. A field
// names its rules in its tags, which both the parser and the generator of the JSON Schema read:
//
//	is:"a,b"    the named rules hold for the text, or for each item of a list or value of a mapping
//	enum:"A,B"  the text is one of these
//	keys:"a,b"  the named rules hold for each key of a mapping
package textrule

import (
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-addon/berth/internal/valuepath"
)

// Rule holds when each of its conditions that is set does.
type Rule struct {
	// Pattern must match and Not must not. Editors read them as JavaScript does.
	Pattern, Not *regexp.Regexp
	Enum         []string
	// Valid is for what a schema cannot say.
	Valid func(string) bool
	// Fault continues a sentence that starts with the text, and Fix tells the user what to do.
	Fault, Fix string
}

var re = regexp.MustCompile

const subdomain = `[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*`

var named = map[string]Rule{
	"dnsLabel": {Pattern: re(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`),
		Fault: "is not a DNS label", Fix: "use at most 63 lower-case letters, digits and hyphens, with no hyphen at either end"},
	"releaseName": {Pattern: re(`^` + subdomain + `$`), Not: re(`.{54}`),
		Fault: "is not a name that Helm allows for a release", Fix: "use at most 53 lower-case letters, digits, hyphens and dots, as helm list shows it"},
	"namespacedName": {Pattern: re(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?/` + subdomain + `$`),
		Fault: "does not name one object", Fix: "write NAMESPACE/NAME, without wildcards"},
	"subdomain": {Pattern: re(`^` + subdomain + `$`), Not: re(`.{254}`),
		Fault: "is not a name that Kubernetes allows", Fix: "use lower-case letters, digits, hyphens and dots"},
	"roleName": {Pattern: re(`^[^/%\s*]+$`),
		Fault: "is not the name of a role", Fix: "write it as kubectl get shows it"},
	"signerName": {Pattern: re(`^` + subdomain + `\.[a-z]+/` + subdomain + `$`),
		Fault: "is not a signer's name", Fix: "write DOMAIN/NAME, as in example.com/agents"},
	"notKubernetesSigner": {Not: re(`^([^/]*\.)?(kubernetes|k8s)\.io/`),
		Fault: "is a signer of Kubernetes itself", Fix: "use a domain of your own, or kubeClient for the hub's API"},
	"digest": {Pattern: re(`^sha256:[0-9a-f]{64}$`),
		Fault: "is not a digest", Fix: "write sha256: and 64 lower-case hexadecimal digits"},
	"group": {Pattern: re(`^[-a-z0-9.]*$`), Valid: by(validation.IsDNS1123Subdomain),
		Fault: "is not an API group", Fix: "write it without a version, as in coordination.k8s.io"},
	"kind": {Pattern: re(`^[A-Z][A-Za-z0-9]*$`),
		Fault: "is not a kind", Fix: "write the kind as an object spells it, such as ConfigMap"},
	"api": {Pattern: re(`^([a-z0-9.-]+/)?v[a-z0-9]+(/[A-Za-z0-9]+)?$`),
		Fault: "is not an API", Fix: "write GROUP/VERSION or GROUP/VERSION/KIND"},
	"glob": {Valid: isGlob,
		Fault: "is a malformed pattern", Fix: "close its [ or remove its last backslash"},
	"namespaceGlob": {Pattern: re(`^[a-z0-9*?\[\]^-]+$`), Valid: isGlob,
		Fault: "can match no namespace", Fix: "use a name or a pattern such as team-*"},
	// Separators count as wildcards, since *-* covers nearly as much as * does.
	"narrowGlob": {Not: re(`^(\[(\\.|[^\]])*\]|[*?.:\\-])*$`),
		Fault: "would have other people's objects deleted with the namespace", Fix: "give more than wildcards: the name or its prefix"},
	"noClaim": {Not: re(`^PersistentVolumeClaim$`),
		Fault: "is not allowed, since its data would be deleted with the namespace", Fix: "remove this leftover"},
	"labelKey": {Valid: by(validation.IsQualifiedName),
		Fault: "is not a key that Kubernetes allows", Fix: "write NAME or DOMAIN/NAME, as in example.com/team"},
	// Kubernetes allows capitals in the prefix of an annotation.
	"annotationKey": {Valid: func(key string) bool { return len(validation.IsQualifiedName(strings.ToLower(key))) == 0 },
		Fault: "is not a key that Kubernetes allows", Fix: "write NAME or DOMAIN/NAME, as in example.com/team"},
	"labelValue": {Valid: by(validation.IsValidLabelValue),
		Fault: "is not a label's value", Fix: "use at most 63 letters, digits, - _ and ., with a letter or digit at each end"},
	"notBerths": {Not: re(`^berth\.dev/`),
		Fault: "is Berth's own, and could decide whether the namespace is deleted", Fix: "remove it"},
	"notNameLabel": {Not: re(`^kubernetes\.io/metadata\.name$`),
		Fault: "is set by the API server", Fix: "remove it"},
	"variable": {Pattern: re(`^[a-zA-Z_][_a-zA-Z0-9]*$`),
		Fault: "is not a name that an AddOnDeploymentConfig allows", Fix: "use letters, digits and underscores"},
	"valuePath": {Pattern: valuepath.Syntax,
		Fault: "is not a path", Fix: `write the dotted path of a chart value, such as image.tag, args[0] or podLabels.example\.com/team`},
	"objectName": {Pattern: re(`^` + subdomain + `$`), Not: re(`.{254}`),
		Fault: "is not an object's name", Fix: "write just the name, in lower-case letters, digits, hyphens and dots"},
	"dataKey": {Pattern: re(`^[-._a-zA-Z0-9]+$`),
		Fault: "is not a key of a ConfigMap or a Secret", Fix: "use letters, digits, - _ and ."},
	"selector": {Pattern: re(`\S`), Valid: isSelector,
		Fault: "is not a label selector", Fix: "write it as for kubectl's -l, such as env=prod,region in (eu,us)"},
	"patch": {Pattern: re(`\S`),
		Fault: "is blank", Fix: "give the text of a strategic merge patch or a JSON patch"},
	"duration": {Pattern: re(`^([0-9]+(\.[0-9]+)?[hms])+$`), Valid: isPositiveDuration,
		Fault: "is not a length of time", Fix: "write one with its unit, such as 90s or 10m"},
	"condition": {Pattern: re(`^[A-Za-z0-9][-A-Za-z0-9_./]*$`),
		Fault: "is not the type of a condition", Fix: "write just the type, such as Ready"},
	"jsonPath": {Pattern: re(`^\..`),
		Fault: "is not a JSONPath", Fix: "write the path of a field, such as .data"},
}

func by(check func(string) []string) func(string) bool {
	return func(text string) bool { return len(check(text)) == 0 }
}

func isPositiveDuration(text string) bool {
	length, err := time.ParseDuration(text)
	return err == nil && length > 0
}

func isSelector(text string) bool {
	_, err := labels.Parse(text)
	return err == nil
}

func isGlob(pattern string) bool {
	_, err := path.Match(pattern, "")
	return err == nil
}

// ForValues returns the rules that a field's tags give its text.
func ForValues(tag reflect.StructTag) []Rule {
	rules := lookUp(tag.Get("is"))
	if list, ok := tag.Lookup("enum"); ok {
		enum := strings.Split(list, ",")
		rules = append(rules, Rule{Enum: enum, Fault: "is not known", Fix: "use " + strings.Join(enum, " or ")})
	}
	return rules
}

// ForKeys returns the rules that a field's tags give its keys.
func ForKeys(tag reflect.StructTag) []Rule { return lookUp(tag.Get("keys")) }

// lookUp panics on an unknown name, and so stops the generator before such a tag is released.
func lookUp(names string) (rules []Rule) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(names, ",", " ")) {
		rule, ok := named[name]
		if !ok {
			panic("no text rule is named " + name)
		}
		rules = append(rules, rule)
	}
	return rules
}

// Allows reports whether the text keeps the rule.
func (r Rule) Allows(text string) bool {
	return (r.Pattern == nil || r.Pattern.MatchString(text)) && (r.Not == nil || !r.Not.MatchString(text)) &&
		(r.Enum == nil || slices.Contains(r.Enum, text)) && (r.Valid == nil || r.Valid(text))
}
