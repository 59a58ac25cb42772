package cli

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/berth-addon/berth/internal/enrol"
	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/manifest"
)

var resourcesByKind = map[string]schema.GroupVersionResource{
	addon.Kind: v1alpha1.Resource, enrol.ConfigKind: hubapi.Configs, enrol.ManagementKind: hubapi.ManagementAddons,
}

// writeAll first has the hub try every write, so that a refusal leaves no addon half changed.
func writeAll(ctx context.Context, client dynamic.Interface, writes []enrol.Write, out *screen) error {
	for _, w := range writes {
		if w.Changes() {
			if err := write(ctx, client, w, []string{metav1.DryRunAll}); err != nil {
				return err
			}
		}
	}
	for _, w := range writes {
		if w.Changes() {
			if err := write(ctx, client, w, nil); err != nil {
				return err
			}
		}
		out.linef("%s %s", manifest.IDOf(w.After), outcomeOf(w))
	}
	return nil
}

func outcomeOf(w enrol.Write) string {
	switch {
	case w.Before == nil:
		return "created"
	case w.Changes():
		return "changed"
	}
	return "unchanged"
}

// write fails if anyone has changed more of the object than its status, which a rollout does all the time.
func write(ctx context.Context, client dynamic.Interface, w enrol.Write, dryRun []string) (err error) {
	resource := client.Resource(resourcesByKind[w.After.GetKind()]).Namespace(w.After.GetNamespace())
	if w.Before == nil {
		_, err = resource.Create(ctx, w.After, metav1.CreateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
	} else {
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
			live, err := resource.Get(ctx, w.After.GetName(), metav1.GetOptions{})
			if err != nil {
				return err
			}
			if live.GetUID() != w.Before.GetUID() || !equality.Semantic.DeepEqual(live.Object["spec"], w.Before.Object["spec"]) ||
				!equality.Semantic.DeepEqual(live.GetAnnotations(), w.Before.GetAnnotations()) {
				return errors.New("someone else has just changed it; run the command again")
			}
			live.Object["spec"] = w.After.Object["spec"]
			live.SetAnnotations(w.After.GetAnnotations())
			_, err = resource.Update(ctx, live, metav1.UpdateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("%s is not written: %w", manifest.IDOf(w.After), err)
	}
	return nil
}
