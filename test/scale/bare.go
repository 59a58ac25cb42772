package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/work"
)

// bare makes a phase's requests and nothing else: no watch, no decision, and no wait for an answer.
// What it needs is the limit that the hub sets.
type bare struct {
	*fleet
	// writes are those that the manager made to the first cluster's works, to install there.
	writes []write
}

type write struct {
	verb, name string
	body       []byte
}

// record notes the writes until stop is called.
func (b *bare) record(ctx context.Context) (stop func(), _ error) {
	events, err := b.api.ManifestWorks(b.clusters[0]).Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return nil, err
	}
	done, last := make(chan struct{}), map[string]*workv1.ManifestWork{}
	go func() {
		defer close(done)
		for event := range events.ResultChan() {
			if w, isWork := event.Object.(*workv1.ManifestWork); isWork {
				b.writes, last[w.Name] = append(b.writes, writesBehind(event.Type, last[w.Name], w)...), w
			}
		}
	}()
	return func() { events.Stop(); <-done }, nil
}

// writesBehind returns the write that caused an event, for a work of another name, or none if that was an answer.
func writesBehind(event watch.EventType, before, w *workv1.ManifestWork) []write {
	name, verb := "bare."+w.Name, http.MethodPatch
	body := map[string]any{"metadata": metav1.ObjectMeta{Name: name, Labels: w.Labels, Annotations: w.Annotations}}
	switch {
	case event == watch.Deleted:
		return []write{{verb: http.MethodDelete, name: name}}
	case event == watch.Added:
		verb, name, body["apiVersion"], body["kind"], body["spec"] = http.MethodPost, "", workv1.GroupVersion.String(), "ManifestWork", w.Spec
	case before.Generation != w.Generation:
		body["spec"] = w.Spec
	case maps.Equal(before.Annotations, w.Annotations) && maps.Equal(before.Labels, w.Labels):
		return nil
	}
	text, _ := json.Marshal(body) // It came as JSON.
	return []write{{verb: verb, name: name, body: text}}
}

// install makes those writes to every cluster, with the event and the status, and lets the clusters answer.
func (b *bare) install(ctx context.Context) error {
	if len(b.writes) == 0 {
		return errors.New("no write of the manager's was recorded")
	}
	for _, w := range b.writes {
		if err := b.each(ctx, func(ctx context.Context, cluster string) error { return b.send(ctx, w, cluster) }); err != nil {
			return err
		}
		if err := until(ctx, func() bool { return b.unanswered.Len() == 0 }); err != nil {
			return err
		}
	}
	status := client.RawPatch(types.MergePatchType, []byte(`{"status":{"namespace":"bare"}}`))
	return b.each(ctx, func(ctx context.Context, cluster string) error {
		about := corev1.ObjectReference{Namespace: cluster, Name: b.addons[0]}
		if err := b.Hub.Client.Create(ctx, &corev1.Event{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: "bare"}, InvolvedObject: about}); err != nil {
			return err
		}
		return b.Hub.Client.Status().Patch(ctx, &addonv1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: b.addons[0]}}, status)
	})
}

func (b *bare) send(ctx context.Context, w write, cluster string) error {
	var request *rest.Request
	switch api := b.api.RESTClient(); w.verb {
	case http.MethodPost:
		request = api.Post().Body(w.body)
	case http.MethodPatch:
		request = api.Patch(types.MergePatchType).Name(w.name).Body(w.body)
	default:
		request = api.Delete().Name(w.name)
	}
	return request.Namespace(cluster).Resource("manifestworks").Param("fieldValidation", metav1.FieldValidationIgnore).
		SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1").Do(ctx).Error()
}

// assign edits the config, gives OCM its hash as a manager would, and waits until OCM has passed that to every addon.
func (b *bare) assign(ctx context.Context) error {
	if err := b.configure(ctx, "again"); err != nil {
		return err
	}
	cma := &addonv1.ClusterManagementAddOn{}
	if err := b.Hub.Client.Get(ctx, client.ObjectKey{Name: b.addons[0]}, cma); err != nil {
		return err
	}
	cma.Status.DefaultConfigReferences[0].DesiredConfig.SpecHash = b.hash
	if err := b.Hub.Client.Status().Update(ctx, cma); err != nil {
		return err
	}
	return b.await(ctx, b.clusters, func(at installation) bool {
		return slices.ContainsFunc(b.statuses[at].ConfigReferences, b.isCurrent)
	})
}

func (b *bare) get(ctx context.Context) error {
	_, err := b.Hub.Kubectl(ctx, "", "get", "managedclusteraddons", "-A", "-o", "json")
	return err
}

func (b *bare) list(ctx context.Context) error {
	stream, err := b.api.RESTClient().Get().Resource("manifestworks").Param("labelSelector", work.AddonLabel).Param("resourceVersion", "0").Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	_, err = io.Copy(io.Discard, stream)
	return err
}

func (b *bare) storedKiB(ctx context.Context) (int, error) {
	text, err := b.api.RESTClient().Get().Namespace(b.clusters[0]).Resource("manifestworks").DoRaw(ctx)
	return len(text) >> 10, err
}
