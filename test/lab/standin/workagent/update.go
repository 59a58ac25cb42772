package workagent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

var (
	// typedKinds are the cluster-scoped kinds for which the real agent has clients that ignore a stray namespace.
	typedKinds = []string{
		"Namespace", "CustomResourceDefinition", "ClusterRole", "ClusterRoleBinding", "StorageClass", "CSIDriver",
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
	}
	// metadataOnlyKinds never get more than their metadata updated. A ServiceAccount's pull secrets, for one, do not change.
	metadataOnlyKinds = []string{"Namespace", "ServiceAccount", "Pod"}
)

// write remembers that a manifest left an object at a version. While neither changes, there is nothing to do.
type write struct{ manifest, resourceVersion string }

// update merges labels, annotations and owners into the live object and replaces all the rest.
func (a *agent) update(ctx context.Context, m *manifest) (*unstructured.Unstructured, error) {
	if slices.Contains(typedKinds, m.meta.Kind) {
		m.object.SetNamespace("")
	}
	wanted, err := digest(m.object.Object, m.owners(nil), m.owner)
	if err != nil {
		return nil, err
	}
	last, _ := a.written.Load(identifier(m.meta))
	live, err := a.api(m).Get(ctx, m.meta.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		live, err = a.create(ctx, m)
	case err == nil && last != write{wanted, live.GetResourceVersion()}:
		if next := merge(m, live); !equality.Semantic.DeepEqual(next, live) {
			live, err = a.replace(ctx, m, next)
		}
	}
	if err != nil {
		return nil, err
	}
	a.written.Store(identifier(m.meta), write{wanted, live.GetResourceVersion()})
	return live, nil
}

// replace gets round a Secret's immutable fields by deleting it.
func (a *agent) replace(ctx context.Context, m *manifest, next *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	live, err := a.api(m).Update(ctx, next, metav1.UpdateOptions{})
	if m.meta.Group != "" || m.meta.Kind != "Secret" || !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), "field is immutable") {
		return live, err
	}
	if err := a.api(m).Delete(ctx, m.meta.Name, metav1.DeleteOptions{}); err != nil {
		return nil, err
	}
	next.SetResourceVersion("")
	return a.api(m).Create(ctx, next, metav1.CreateOptions{})
}

func merge(m *manifest, live *unstructured.Unstructured) *unstructured.Unstructured {
	next := live.DeepCopy()
	if m.meta.Group != "" || !slices.Contains(metadataOnlyKinds, m.meta.Kind) {
		metadata := next.Object["metadata"]
		next = m.object.DeepCopy()
		next.Object["metadata"] = metadata
		keepFilledIn(next, live)
	}
	if merged := labels.Merge(live.GetLabels(), m.object.GetLabels()); len(merged) > 0 {
		next.SetLabels(merged)
	}
	if merged := labels.Merge(live.GetAnnotations(), m.object.GetAnnotations()); len(merged) > 0 {
		next.SetAnnotations(merged)
	}
	next.SetOwnerReferences(m.owners(live.GetOwnerReferences()))
	return next
}

// keepFilledIn carries over the few things that the real agent leaves to others. A CRD's CA bundle is not among them.
func keepFilledIn(next, live *unstructured.Unstructured) {
	if status, found := live.Object["status"]; found {
		next.Object["status"] = status
	}
	switch next.GetKind() {
	case "ClusterRole":
		if next.Object["aggregationRule"] != nil {
			next.Object["rules"] = live.Object["rules"]
		}
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		liveConfigs := clientConfigs(live)
		for name, config := range clientConfigs(next) {
			if bundle, _ := config["caBundle"].(string); bundle == "" {
				config["caBundle"] = liveConfigs[name]["caBundle"]
			}
		}
	}
}

// clientConfigs returns each webhook's own clientConfig, not a copy, by the webhook's name.
func clientConfigs(configuration *unstructured.Unstructured) map[string]map[string]any {
	configs := map[string]map[string]any{}
	webhooks, _ := configuration.Object["webhooks"].([]any)
	for _, item := range webhooks {
		webhook, _ := item.(map[string]any)
		name, _ := webhook["name"].(string)
		if config, ok := webhook["clientConfig"].(map[string]any); ok {
			configs[name] = config
		}
	}
	return configs
}

func digest(values ...any) (string, error) {
	text, err := json.Marshal(values)
	return fmt.Sprintf("%.16x", sha256.Sum256(text)), err
}
