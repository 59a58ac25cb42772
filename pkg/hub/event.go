package hub

import (
	"context"
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/plan"
)

// Record writes an event about the addon in the cluster's namespace on the hub, where it outlives the
// MCA. Recording it again for the same occasion does nothing.
func (c *Client) Record(ctx context.Context, s plan.Snapshot, event plan.Event, occasion string) error {
	now, sum := metav1.Now(), sha256.Sum256([]byte(occasion+string(event.Reason)))
	record := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Cluster, Name: fmt.Sprintf("%s.%x", s.Addon.Name, sum[:8])},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: addonv1.GroupVersion.String(), Kind: "ManagedClusterAddOn", Namespace: s.Cluster, Name: s.Addon.Name,
		},
		Type: corev1.EventTypeNormal, Reason: string(event.Reason), Message: event.Message,
		Source: corev1.EventSource{Component: "berth"}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	if s.MCA != nil {
		record.InvolvedObject.UID = s.MCA.UID
	}
	if event.Warning {
		record.Type = corev1.EventTypeWarning
	}
	if _, err := c.api.Core.Events(s.Cluster).Create(ctx, record, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("record event %s: %w", event.Reason, err)
	}
	return nil
}
