package render

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Unanswerable is something that a chart asks for and that no cluster will tell it.
type Unanswerable struct {
	// Subject is what it asks for, and Effect says why that fails and what the chart gets.
	Subject, Effect string
	// Fix is a sentence.
	Fix string
}

func (u Unanswerable) String() string {
	return fmt.Sprintf("The chart asks for %s, but %s. %s", u.Subject, u.Effect, u.Fix)
}

// asker answers the lookups of one run, and notes its questions.
type asker struct {
	in        Input
	installed []*unstructured.Unstructured
	// crds are the objects of the chart's crds/ folders.
	crds []*unstructured.Unstructured

	questions    []Question
	unanswerable []Unanswerable
	// secrets are the values of the Secrets that it has given out.
	secrets []string
}

func (r *run) newAsker() *asker {
	return &asker{in: r.in, installed: r.installed, crds: r.crds}
}

// lookup is what templates call. Each call gets its own copy, which the template may change.
func (a *asker) lookup(apiVersion, kind, namespace, name string) map[string]any {
	q := Question{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}
	if namespaced, known := a.scopeOf(q); known && !namespaced {
		q.Namespace = ""
	}
	found := a.fromCluster(q)
	if found == nil {
		found = a.fromInstall(q)
	}
	if kind == secretKind.Kind {
		a.secrets = append(a.secrets, valuesOf(found)...)
	}
	return found
}

func (a *asker) fromCluster(q Question) (object map[string]any) {
	if u, refused := a.refusal(q); refused {
		a.unanswerable = append(a.unanswerable, u)
		return nil
	}
	answer, _ := answerTo(q, a.in.Answers)
	if answer.Found && utiljson.Unmarshal(answer.Object, &object) != nil || answer.Partial {
		a.unanswerable = append(a.unanswerable, Unanswerable{objectOf(q), "that is too large to be read from the cluster, so it finds only the metadata", supplyIt})
	}
	a.questions = append(a.questions, q)
	return object
}

func (a *asker) fromInstall(q Question) map[string]any {
	for _, secret := range a.installed {
		if in := secret.GetNamespace(); q.Kind == secretKind.Kind && secret.GetName() == q.Name && (in == q.Namespace || in == "" && q.Namespace == a.in.Namespace) {
			return secret.DeepCopy().Object
		}
	}
	return map[string]any{}
}

const supplyIt = "Supply what it needs as a value."

func (a *asker) refusal(q Question) (Unanswerable, bool) {
	switch secret := q.Namespace + "/" + q.Name; {
	case q.Name == "":
		return Unanswerable{"a list of " + q.Kind + " objects", "only named objects can be looked up, so it finds none", supplyIt}, true
	case !a.canExist(q):
		return Unanswerable{fmt.Sprintf("%q in %q", objectOf(q), q.APIVersion), "no object can have that name, namespace or type, so it finds nothing",
			"Correct the lookup, or the values that it is made of."}, true
	case groupKindOf(q) == secretKind && q.Namespace != a.in.Namespace && !slices.Contains(a.in.Definition.LookupSecrets, secret):
		return Unanswerable{objectOf(q), "that is outside the install namespace, so it finds nothing",
			"To let the hub read it, list it under lookupSecrets in the definition."}, true
	}
	return Unanswerable{}, false
}

var (
	kindName   = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,62}$`)
	objectName = regexp.MustCompile(`^[[:graph:]]{1,253}$`)
)

func (a *asker) canExist(q Question) bool {
	namespaced, known := a.scopeOf(q)
	// The core group gains no kinds, and the plural of a misspelt one could be that of Secrets.
	if !isAPIVersion(q.APIVersion) || !kindName.MatchString(q.Kind) || !known && groupKindOf(q).Group == "" {
		return false
	}
	inNamespace := len(validation.IsDNS1123Label(q.Namespace)) == 0 || q.Namespace == "" && (!known || !namespaced)
	return inNamespace && objectName.MatchString(q.Name) && len(content.IsPathSegmentName(q.Name)) == 0
}

func (a *asker) scopeOf(q Question) (namespaced, known bool) {
	return manifest.KindsOf(a.crds).Namespaced(groupKindOf(q))
}

func isAPIVersion(text string) bool {
	group, version, grouped := strings.Cut(text, "/")
	return text == "v1" || grouped && len(validation.IsDNS1123Subdomain(group)) == 0 && len(validation.IsDNS1035Label(version)) == 0
}

func groupKindOf(q Question) schema.GroupKind {
	return schema.FromAPIVersionAndKind(q.APIVersion, q.Kind).GroupKind()
}

func objectOf(q Question) string {
	return manifest.ID{Kind: q.Kind, Namespace: q.Namespace, Name: q.Name}.String()
}

func answerTo(q Question, answers []Answer) (Answer, bool) {
	if i := slices.IndexFunc(answers, func(answer Answer) bool { return answer.Question == q }); i >= 0 {
		return answers[i], true
	}
	return Answer{}, false
}

// valuesOf returns the decoded values of a Secret as a cluster stores it.
func valuesOf(secret map[string]any) (values []string) {
	data := mapAt(secret, "data")
	for key := range data {
		if value, err := base64.StdEncoding.DecodeString(textAt(data, key)); err == nil {
			values = append(values, string(value))
		}
	}
	return values
}
