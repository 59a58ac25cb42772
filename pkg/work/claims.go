package work

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
)

// spareOrdinals is how far beyond its replicas a StatefulSet's claims are looked for. Those stay when it is scaled down.
const spareOrdinals = 10

var (
	whenDeleted        = []string{"spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"}
	claimOwnerFeedback = []workv1.JsonPath{
		{Name: "uid", Path: ".metadata.uid"},
		{Name: "StatefulSet", Path: `.metadata.ownerReferences[?(@.kind=="StatefulSet")].name`},
	}
)

func deletesClaims(obj *unstructured.Unstructured) bool {
	policy, _, _ := unstructured.NestedString(obj.Object, whenDeleted...)
	return obj.GroupVersionKind().GroupKind() == statefulSetKind && policy == string(appsv1.DeletePersistentVolumeClaimRetentionPolicyType)
}

func retainClaims(obj *unstructured.Unstructured) {
	if deletesClaims(obj) {
		_ = unstructured.SetNestedField(obj.Object, string(appsv1.RetainPersistentVolumeClaimRetentionPolicyType), whenDeleted...) // The field is there.
	}
}

// DeletesClaims reports whether the object is a StatefulSet that would take its claims with it.
func (e Entry) DeletesClaims() bool {
	return e.ID.GroupKind() == statefulSetKind && strings.Contains(e.Body(), "whenDeleted") && deletesClaims(e.Object())
}

// Retaining returns a StatefulSet as one that leaves its claims behind, and any other item as it is.
func (i Item) Retaining() Item {
	if i.ID.GroupKind() != statefulSetKind {
		return i
	}
	return i.edited(retainClaims).sealed()
}

// ClaimStems returns what the names of a StatefulSet's claims start with.
func ClaimStems(obj *unstructured.Unstructured) (stems []manifest.ID) {
	if obj.GroupVersionKind().GroupKind() != statefulSetKind {
		return nil
	}
	templates, _, _ := unstructured.NestedSlice(obj.Object, "spec", "volumeClaimTemplates")
	for _, template := range templates {
		fields, _ := template.(map[string]any)
		name, _, _ := unstructured.NestedString(fields, "metadata", "name")
		stems = append(stems, manifest.ID{Kind: claimKind.Kind, Namespace: obj.GetNamespace(), Name: name + "-" + obj.GetName()})
	}
	return stems
}

// HasClaims reports whether the object is a volume claim, or a StatefulSet that makes some.
func (e Entry) HasClaims() bool {
	return e.ID.GroupKind() == claimKind || e.ID.GroupKind() == statefulSetKind && len(ClaimStems(e.Object())) > 0
}

// ClaimWatchers returns the items through which the work agent reports who owns a StatefulSet's claims.
func (e Entry) ClaimWatchers() (items []Item) {
	obj := e.Object()
	first, _, _ := unstructured.NestedInt64(obj.Object, "spec", "ordinals", "start")
	replicas, _, _ := unstructured.NestedInt64(obj.Object, "spec", "replicas")
	for _, stem := range ClaimStems(obj) {
		for n := range max(replicas, e.Feedback.count("WantedReplicas")) + spareOrdinals {
			id := manifest.ID{Kind: stem.Kind, Namespace: stem.Namespace, Name: fmt.Sprintf("%s-%d", stem.Name, first+n)}
			items = append(items, reading("v1", id, Claims, slices.Clone(claimOwnerFeedback)))
		}
	}
	return items
}

// MayBeOwned reports whether a watched claim is not known to be free of its StatefulSet.
func (e Entry) MayBeOwned() bool {
	return !e.Acknowledged || !e.Missing && (e.Feedback.Text("uid") == "" || e.Feedback.Text("StatefulSet") != "")
}
