package work

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// Encode turns an agent's objects into items, each with the treatment that suits it.
func Encode(addonName string, objects []addon.Object) ([]Item, error) {
	plain := make([]*unstructured.Unstructured, len(objects))
	for i, obj := range objects {
		plain[i] = obj.Unstructured
	}
	kinds, targets := manifest.KindsOf(plain), scaleTargets(objects)
	items := make([]Item, len(objects))
	for i, obj := range objects {
		if deletesClaims(obj.Unstructured) {
			obj.Unstructured = obj.DeepCopy()
			retainClaims(obj.Unstructured)
		}
		body, strategy := strategyFor(addonName, obj)
		empty := strategy != nil && !obj.Once && (shippedEmpty(obj.Unstructured) || shippedBlank(obj))
		treatment := treatmentOf(obj, strategy, empty)
		treatment.Feedback = append(slices.Clip(treatment.Feedback), sharedFeedback(obj, targets)...)
		item, err := NewItem(body, kinds, roleOf(obj, kinds), treatment.with(obj.Option))
		if err != nil {
			return nil, err
		}
		item.empty, item.prescribed = empty, prescribed(obj)
		items[i] = item
	}
	return items, nil
}

func treatmentOf(obj addon.Object, strategy *workv1.UpdateStrategy, empty bool) Treatment {
	kind := obj.GroupVersionKind().GroupKind()
	treatment := Treatment{Orphan: obj.Keep, Strategy: strategy, Feedback: workloadKinds[kind].feedback}
	if !obj.Keep && (empty || len(obj.AgentWrites) > 0 && Fillable(kind)) {
		treatment.Feedback = ownershipFeedback
	}
	switch {
	case obj.Once:
		treatment.Conditions = []workv1.ConditionRule{completeRule}
	case kind == secretKind && strategy != nil:
		treatment.Conditions = []workv1.ConditionRule{filledRule}
	}
	return treatment.checking(obj.Healthy)
}

func roleOf(obj addon.Object, own manifest.Kinds) Role {
	kind := obj.GroupVersionKind().GroupKind()
	_, builtIn := manifest.Kinds{}.Resource(kind)
	switch _, defined := own.Resource(kind); {
	case obj.Once || obj.Transient && kind != crdKind:
		return Hook
	case obj.Optional:
		return Optional
	case kind == crdKind:
		return CRDs
	case defined && !builtIn:
		return Resources
	}
	return Agent
}

// ServerSide is the strategy that writes only the fields in the manifest, under the addon's own
// field manager, so that two addons can share an object.
func ServerSide(addonName string, force bool) *workv1.UpdateStrategy {
	return &workv1.UpdateStrategy{
		Type: workv1.UpdateStrategyTypeServerSideApply,
		// The work API insists on this prefix.
		ServerSideApply: &workv1.ServerSideApplyConfig{Force: force, FieldManager: workv1.DefaultFieldManager + "-berth-" + addonName},
	}
}

// strategyFor picks how an object is applied, and returns the body to apply.
//
// Update replaces the whole object every few minutes, which undoes what the agent or the cluster
// filled in. It remains the default because it also repairs fields that someone added by hand.
func strategyFor(addonName string, obj addon.Object) (*unstructured.Unstructured, *workv1.UpdateStrategy) {
	switch {
	case prescribed(obj) && obj.Option.Strategy.Type == workv1.UpdateStrategyTypeUpdate:
		return obj.Unstructured, nil
	case prescribed(obj):
		return obj.Unstructured, obj.Option.Strategy
	case obj.Once || shippedBlank(obj):
		return obj.Unstructured, &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly}
	case len(obj.AgentWrites) > 0:
		strategy := ServerSide(addonName, true)
		// OnSpokeChange applies the object only when its manifest changes. OnSpokePresent would
		// drop the fields from each later apply, and so remove those that the agent had left alone.
		strategy.ServerSideApply.IgnoreFields = []workv1.IgnoreField{
			{Condition: workv1.IgnoreFieldsConditionOnSpokeChange, JSONPaths: obj.AgentWrites},
		}
		return withoutPlaceholders(obj.Unstructured), strategy
	case !obj.Optional && filledInLater(obj.Unstructured):
		return withoutPlaceholders(obj.Unstructured), ServerSide(addonName, true)
	}
	return obj.Unstructured, nil
}

// filledInLater reports whether an object is one that others complete: with a CA bundle, a
// certificate, rules, subjects, a bound volume, a generated selector or defaults.
func filledInLater(obj *unstructured.Unstructured) bool {
	kind := obj.GroupVersionKind().GroupKind()
	switch kind.Kind {
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService",
		claimKind.Kind, volumeKind.Kind, "Job", "Pod", "Lease":
		return true
	case crdKind.Kind:
		strategy, _, _ := unstructured.NestedString(obj.Object, "spec", "conversion", "strategy")
		return strategy == "Webhook"
	case accountKind.Kind:
		// The work agent's Update changes only a ServiceAccount's metadata. Yielding chooses it when that is enough.
		return obj.Object["imagePullSecrets"] != nil || obj.Object["automountServiceAccountToken"] != nil
	}
	return shippedEmpty(obj) || obj.Object["aggregationRule"] != nil || stockVerbs(kind) == nil
}

// withoutPlaceholders drops empty values that stand for what is filled in later. Applying them
// would wipe that out again.
func withoutPlaceholders(obj *unstructured.Unstructured) *unstructured.Unstructured {
	obj = obj.DeepCopy()
	for _, list := range []string{"rules", "subjects", "subsets", "endpoints"} {
		dropIfPlaceholder(obj.Object, list)
	}
	dropIfPlaceholder(obj.Object, "spec", "caBundle")
	dropIfPlaceholder(obj.Object, "spec", "conversion", "webhook", "clientConfig", "caBundle")
	// A TLS Secret is refused without its keys, so those must stay.
	if obj.Object["type"] != string(corev1.SecretTypeTLS) {
		dropIfPlaceholder(obj.Object, "data")
	}
	webhooks, _ := obj.Object["webhooks"].([]any)
	for _, webhook := range webhooks {
		if fields, ok := webhook.(map[string]any); ok {
			dropIfPlaceholder(fields, "clientConfig", "caBundle")
			dropIfPlaceholder(fields, "rules")
		}
	}
	delete(obj.Object, "status")
	return obj
}

func dropIfPlaceholder(fields map[string]any, path ...string) {
	if value, found, _ := unstructured.NestedFieldNoCopy(fields, path...); found && isPlaceholder(value) {
		unstructured.RemoveNestedField(fields, path...)
	}
}

func isPlaceholder(value any) bool {
	switch v := value.(type) {
	case nil:
		return true
	case string:
		// Cg== is a line break in base64, which generators write where a CA bundle will go.
		return slices.Contains([]string{"", "Cg=="}, v)
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return false
}
