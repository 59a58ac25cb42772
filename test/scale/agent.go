package main

import (
	"context"
	"fmt"
	"os"

	"k8s.io/client-go/tools/cache"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/answer"
)

// answerAll reports, as work agents would, that each new generation of a work is applied and healthy.
// Every namespace is one that existed before.
func (f *fleet) answerAll(ctx context.Context) {
	for name, done := f.unanswered.Get(); !done; name, done = f.unanswered.Get() {
		if err := f.answer(ctx, name); client.IgnoreNotFound(err) != nil && ctx.Err() == nil {
			fmt.Fprintf(os.Stderr, "Cannot answer ManifestWork %s: %v\n", name, err)
		}
		f.unanswered.Done(name)
	}
}

func (f *fleet) answer(ctx context.Context, name cache.ObjectName) error {
	w := &workv1.ManifestWork{}
	if err := f.Hub.Client.Get(ctx, name.AsNamespacedName(), w); err != nil {
		return err
	}
	patch := client.MergeFrom(&workv1.ManifestWork{})
	data, err := patch.Data(&workv1.ManifestWork{Status: answer.Status(w)})
	if err != nil {
		return err
	}
	return f.Hub.Client.Status().Patch(ctx, w, client.RawPatch(patch.Type(), data))
}
