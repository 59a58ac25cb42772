package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	validatePath  = "/validate-work"
	manifestLimit = 500 * 1024
)

// WorkValidation returns the configuration that makes a hub hold one cluster's works to OCM's rules.
func (s *Server) WorkValidation(cluster string) *registrationv1.ValidatingWebhookConfiguration {
	const name = "manifestworkvalidators.admission.work.open-cluster-management.io"
	return &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name:              name,
			ClientConfig:      registrationv1.WebhookClientConfig{URL: ptr.To(s.url + validatePath), CABundle: s.caPEM},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: cluster}},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
				Rule:       registrationv1.Rule{APIGroups: []string{workv1.GroupName}, APIVersions: []string{"*"}, Resources: []string{"manifestworks"}},
			}},
			SideEffects:             ptr.To(registrationv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
}

type validator struct{ hub client.Writer }

func (v validator) review(review *admissionv1.AdmissionReview) {
	request := ptr.Deref(review.Request, admissionv1.AdmissionRequest{})
	review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: request.UID, Allowed: true}
	if err := v.check(request); err != nil {
		review.Response.Allowed = false
		review.Response.Result = &metav1.Status{Code: http.StatusBadRequest, Reason: metav1.StatusReasonBadRequest, Message: err.Error()}
	}
}

func (v validator) check(request admissionv1.AdmissionRequest) error {
	var work workv1.ManifestWork
	if err := json.Unmarshal(request.Object.Raw, &work); err != nil {
		return err
	}
	if err := errors.Join(checkSize(&work), checkManifests(&work)); err != nil || work.Spec.Executor == nil {
		return err
	}
	var old workv1.ManifestWork
	if json.Unmarshal(request.OldObject.Raw, &old) == nil && equality.Semantic.DeepEqual(old.Spec.Executor, work.Spec.Executor) {
		return nil
	}
	return v.checkExecutor(&work, request.UserInfo)
}

func checkSize(work *workv1.ManifestWork) error {
	size := 0
	for _, manifest := range work.Spec.Workload.Manifests {
		size += manifest.Size()
	}
	if size == 0 || size > manifestLimit {
		return fmt.Errorf("work %s has %d bytes of manifests; it must have some, and at most %d", work.Name, size, manifestLimit)
	}
	return nil
}

// checkManifests takes one object at two API versions for two objects, as OCM does.
func checkManifests(work *workv1.ManifestWork) error {
	seen := map[corev1.ObjectReference]bool{}
	for i, manifest := range work.Spec.Workload.Manifests {
		var object unstructured.Unstructured
		err := object.UnmarshalJSON(manifest.Raw)
		id := corev1.ObjectReference{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
		switch {
		case err != nil:
			return fmt.Errorf("manifest %d: %w", i, err)
		case id.Name == "":
			return fmt.Errorf("manifest %d has no name", i)
		case object.GetGenerateName() != "":
			return fmt.Errorf("manifest %d has a generateName", i)
		case seen[id]:
			return fmt.Errorf("manifest %d repeats %s %s", i, id.Kind, id.Name)
		}
		if err := json.Unmarshal(manifest.Raw, &metav1.PartialObjectMetadata{}); err != nil {
			return fmt.Errorf("manifest %d has bad metadata: %w", i, err)
		}
		seen[id] = true
	}
	return nil
}

func (v validator) checkExecutor(work *workv1.ManifestWork, user authenticationv1.UserInfo) error {
	account := work.Spec.Executor.Subject.ServiceAccount
	if account == nil {
		return errors.New("the executor names no ServiceAccount")
	}
	executor := "system:serviceaccount:" + account.Namespace + ":" + account.Name
	access := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, Groups: user.Groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "execute-as", Group: workv1.GroupName, Resource: "manifestworks", Namespace: work.Namespace, Name: executor,
		},
	}}
	if err := v.hub.Create(context.Background(), access); err != nil || access.Status.Allowed {
		return err
	}
	return fmt.Errorf("%s may not execute-as %s", user.Username, executor)
}
