// Package sweep is the cleanup Job: it looks into one namespace, and deletes it if the guard agrees.
package sweep

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/berth-addon/berth/pkg/guard"
)

const (
	requestTimeout = 10 * time.Second
	pause          = 500 * time.Millisecond
)

var namespaces = corev1.SchemeGroupVersion.WithResource("namespaces")

type sweeper struct {
	order     guard.Order
	discovery *discovery.DiscoveryClient
	objects   metadata.Interface
}

// Run carries out the order and writes the verdict on the Job. While the agent's Pods are still being
// collected, or the Job's rights have not taken effect, it looks again for as long as patience lasts.
func Run(ctx context.Context, config *rest.Config, order guard.Order, patience time.Duration) (guard.Verdict, error) {
	config = rest.CopyConfig(config)
	// A throttled scan would lengthen the window in which a new object can be missed.
	config.QPS, config.Timeout, config.WarningHandler = -1, requestTimeout, rest.NoWarnings{}
	s := sweeper{order: order}
	var err error
	if s.discovery, err = discovery.NewDiscoveryClientForConfig(config); err != nil {
		return guard.Verdict{}, fmt.Errorf("connect to the cluster: %w", err)
	}
	if s.objects, err = metadata.NewForConfig(config); err != nil {
		return guard.Verdict{}, fmt.Errorf("connect to the cluster: %w", err)
	}
	verdict, err := s.decide(ctx, time.Now().Add(patience))
	if err != nil {
		return guard.Verdict{}, err
	}
	return verdict, s.report(ctx, verdict)
}

func (s sweeper) decide(ctx context.Context, giveUp time.Time) (guard.Verdict, error) {
	for delay := pause; ; delay = min(2*delay, 8*pause) {
		verdict, provisional, err := s.attempt(ctx)
		if err == nil && !provisional || time.Now().After(giveUp) {
			return verdict, err
		}
		select {
		case <-ctx.Done():
			return guard.Verdict{}, ctx.Err()
		case <-time.After(delay):
		}
	}
}

func (s sweeper) attempt(ctx context.Context) (verdict guard.Verdict, provisional bool, err error) {
	seen, version, err := s.survey(ctx)
	if err != nil {
		return guard.Verdict{}, false, err
	}
	verdict, provisional = guard.Judge(s.order, seen, time.Now())
	if !verdict.Delete {
		return verdict, provisional, nil
	}
	ctx, cancel := context.WithDeadline(ctx, s.order.Expires)
	defer cancel()
	// The preconditions fail if the namespace was replaced, or its marker removed, during the scan.
	err = s.objects.Resource(namespaces).Delete(ctx, s.order.Namespace, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: new(types.UID(s.order.Claim.UID)), ResourceVersion: &version},
	})
	if err != nil {
		return guard.Verdict{}, false, fmt.Errorf("delete namespace %s: %w", s.order.Namespace, err)
	}
	return verdict, false, nil
}

func (s sweeper) report(ctx context.Context, verdict guard.Verdict) error {
	text, err := json.Marshal(verdict)
	if err != nil {
		return fmt.Errorf("encode the result: %w", err)
	}
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": {Annotations: map[string]string{guard.VerdictAnnotation: string(text)}}})
	if err != nil {
		return fmt.Errorf("encode the result: %w", err)
	}
	jobs := s.objects.Resource(batchv1.SchemeGroupVersion.WithResource("jobs")).Namespace(guard.JobNamespace)
	err = retry.OnError(wait.Backoff{Duration: pause, Factor: 2, Steps: 4}, func(error) bool { return ctx.Err() == nil }, func() error {
		_, err := jobs.Patch(ctx, s.order.Job, types.MergePatchType, patch, metav1.PatchOptions{})
		return err
	})
	if err != nil {
		return fmt.Errorf("write the result on Job %s/%s: %w", guard.JobNamespace, s.order.Job, err)
	}
	return nil
}
