package webhook

import (
	"encoding/json"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"
)

const (
	validatePath  = "/validate-work"
	manifestLimit = 500 * 1024
)

// WorkValidation returns the configuration that makes a hub refuse one cluster's works when they are empty or too large.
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

func validateWork(review *admissionv1.AdmissionReview) {
	request := ptr.Deref(review.Request, admissionv1.AdmissionRequest{})
	review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: request.UID, Allowed: true}
	if err := checkSize(request.Object.Raw); err != nil {
		review.Response.Allowed = false
		review.Response.Result = &metav1.Status{Code: http.StatusBadRequest, Reason: metav1.StatusReasonBadRequest, Message: err.Error()}
	}
}

func checkSize(raw []byte) error {
	var work workv1.ManifestWork
	if err := json.Unmarshal(raw, &work); err != nil {
		return err
	}
	size := 0
	for _, manifest := range work.Spec.Workload.Manifests {
		size += manifest.Size()
	}
	if size == 0 || size > manifestLimit {
		return fmt.Errorf("work %s has %d bytes of manifests; it must have some, and at most %d", work.Name, size, manifestLimit)
	}
	return nil
}
