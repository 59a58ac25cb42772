package main

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/work"
)

// bare is a client that makes a phase's requests and nothing else: no watch, no decision, no status.
// What it needs is the limit that the API server sets.
type bare struct {
	*fleet
	api rest.Interface
	// sample is the works of one cluster, which it writes to all under other names.
	sample []workv1.ManifestWork
}

func newBare(ctx context.Context, f *fleet) (*bare, error) {
	config := rest.CopyConfig(f.Hub.Config)
	config.DisableCompression = true
	works, err := workclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	var list workv1.ManifestWorkList
	err = f.Hub.Client.List(ctx, &list, client.InNamespace(f.clusters[0]))
	return &bare{fleet: f, api: works.RESTClient(), sample: list.Items}, err
}

// stored is the size of one cluster's works, with their status.
func (b *bare) stored() (int, error) {
	text, err := json.Marshal(b.sample)
	return len(text), err
}

func (b *bare) send(ctx context.Context, request *rest.Request, cluster string, body []byte) error {
	return request.Namespace(cluster).Resource("manifestworks").Param("fieldValidation", metav1.FieldValidationIgnore).Body(body).
		SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1").Do(ctx).Error()
}

func (b *bare) install(ctx context.Context) error {
	for _, w := range b.sample {
		body, err := json.Marshal(workv1.ManifestWork{
			TypeMeta:   metav1.TypeMeta{APIVersion: workv1.GroupVersion.String(), Kind: "ManifestWork"},
			ObjectMeta: metav1.ObjectMeta{Name: "bare." + w.Name}, Spec: w.Spec,
		})
		if err != nil {
			return err
		}
		if err := b.each(ctx, func(ctx context.Context, cluster string) error { return b.send(ctx, b.api.Post(), cluster, body) }); err != nil {
			return err
		}
	}
	return nil
}

func (b *bare) edit(ctx context.Context) error {
	i := slices.IndexFunc(b.sample, func(w workv1.ManifestWork) bool { return w.Name == agentWork })
	spec, err := json.Marshal(b.sample[i].Spec)
	if err != nil {
		return err
	}
	patch := []byte(`{"spec":` + strings.Replace(string(spec), `"bench":"after"`, `"bench":"again"`, 1) + "}")
	return b.each(ctx, func(ctx context.Context, cluster string) error {
		return b.send(ctx, b.api.Patch(types.MergePatchType).Name("bare."+agentWork), cluster, patch)
	})
}

func (b *bare) restart(ctx context.Context) error {
	stream, err := b.api.Get().Resource("manifestworks").Param("labelSelector", work.AddonLabel).Param("resourceVersion", "0").Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	_, err = io.Copy(io.Discard, stream)
	return err
}
