package work

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Server-side apply replaces a ServiceAccount's pull secrets whole. The work agent's Update creates an account whole,
// and afterwards changes only its metadata. So an account rests under Update, and is applied once when it has to change.

var accountKind = schema.GroupKind{Kind: "ServiceAccount"}

const (
	pullSecretsField     = "imagePullSecrets"
	automountField       = "automountServiceAccountToken"
	pullSecretsCondition = "PullSecrets"

	// These start the names of questions, which end in an account's hash. So the answer to the first
	// cannot be a pull secret that an earlier manifest had.
	restingPrefix  = "LastPullSecret"
	arrivingPrefix = "Arriving"
)

// account is what Update does not change in a ServiceAccount.
type account struct {
	pullSecrets []string
	// automount is a bool, or nil.
	automount any
}

func accountOf(fields map[string]any) account {
	a := account{automount: fields[automountField]}
	refs, _ := fields[pullSecretsField].([]any)
	for _, ref := range refs {
		named, _ := ref.(map[string]any)
		if name, _ := named["name"].(string); name != "" {
			a.pullSecrets = append(a.pullSecrets, name)
		}
	}
	return a
}

func (a account) blank() bool {
	return a.pullSecrets == nil && a.automount == nil
}

func (a account) hash() string {
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, a.pullSecrets, a.automount)))
}

func (a account) restingFeedback() []workv1.JsonPath {
	if a.blank() {
		return nil
	}
	return []workv1.JsonPath{{Name: restingPrefix + a.hash(), Path: "." + pullSecretsField + "[-1:].name"}}
}

// PullSecretsRule is what a look must ask of a ServiceAccount, for Site.Found: whether it has the manifest's
// pull secrets and automount already. It is false for an item of which there is nothing to ask.
func PullSecretsRule(item Item) (workv1.ConditionRule, bool) {
	if item.ID.GroupKind() != accountKind {
		return workv1.ConditionRule{}, false
	}
	obj, _ := item.Object() // NewItem has encoded it.
	want := accountOf(obj.Object)
	var terms []string
	for _, name := range want.pullSecrets {
		terms = append(terms, fmt.Sprintf("has(object.%s) && object.%[1]s.exists(s, has(s.name) && s.name == %q)", pullSecretsField, name))
	}
	if automount, set := want.automount.(bool); set {
		terms = append(terms, fmt.Sprintf("has(object.%s) && object.%[1]s == %t", automountField, automount))
	}
	return workv1.ConditionRule{
		Condition: pullSecretsCondition, Type: workv1.CelConditionExpressionsType, CelExpressions: []string{strings.Join(terms, " && ")},
	}, len(terms) > 0
}

func aboutAccount(path workv1.JsonPath) bool {
	return strings.HasPrefix(path.Name, restingPrefix) || strings.HasPrefix(path.Name, arrivingPrefix)
}

func (i Item) yieldingAccount(s Site) Item {
	n := slices.IndexFunc(i.Feedback, aboutAccount)
	switch {
	case n < 0 && i.Strategy == nil && !s.Held.checks.shared && !s.Held.asked(restingPrefix):
		return i
	case n >= 0 && strings.HasPrefix(i.Feedback[n].Name, restingPrefix) && s.Held.asked(i.Feedback[n].Name):
		return i.under(nil)
	}
	obj, _ := i.Object() // NewItem has encoded it.
	want := accountOf(obj.Object)
	i.Feedback = append([]workv1.JsonPath(nil), slices.DeleteFunc(slices.Clone(i.Feedback), aboutAccount)...)
	if s.hasAccount(i.ID.Name, want) {
		return i.sealed().under(nil, want.restingFeedback()...)
	}
	return i.edited(func(obj *unstructured.Unstructured) { s.Held.overwrite(obj.Object, want) }).sealed().
		under(ServerSide(s.Addon, true), memo(arrivingPrefix+want.hash()))
}

// hasAccount reports whether the cluster has the account as it is wanted, or will once Update has created it.
func (s Site) hasAccount(name string, want account) bool {
	switch held := s.Held; {
	case s.held():
		return held.checks.shared && held.Acknowledged && (held.asked(arrivingPrefix+want.hash()) || accountOf(held.Object().Object).hash() == want.hash())
	case s.found():
		return want.blank() || s.Found.finding(pullSecretsCondition).holds
	}
	// Kubernetes creates this one with the namespace.
	return name != "default"
}

// overwrite makes the fields replace those of the entry's account, but for a pull secret that was injected there.
// What is to go is written as empty, since an apply would not remove what Update created.
func (e Entry) overwrite(fields map[string]any, want account) {
	before := e.Object().Object
	was := accountOf(before)
	if _, had := before[automountField]; had {
		fields[automountField] = want.automount
	}
	if _, had := before[pullSecretsField]; !had {
		return
	}
	names := want.pullSecrets
	switch last := e.Feedback.Text(restingPrefix + was.hash()); {
	case e.asked(arrivingPrefix + want.hash()):
		names = was.pullSecrets
	case last != "" && !slices.Contains(was.pullSecrets, last) && !slices.Contains(names, last):
		names = append(slices.Clip(names), last)
	}
	refs := make([]any, len(names))
	for n, name := range names {
		refs[n] = map[string]any{"name": name}
	}
	fields[pullSecretsField] = refs
}
