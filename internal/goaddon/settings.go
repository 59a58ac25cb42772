package goaddon

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
)

// unapplied names the settings of which the objects show no trace. The addon applies its config itself: if Berth
// did so too, a takeover would restart its Pods, and an image could be mirrored twice.
func (a adapter) unapplied(config *addonv1.AddOnDeploymentConfig, objs []*unstructured.Unstructured) (notices []string, _ error) {
	if config == nil {
		return nil, nil
	}
	spec, pods := config.Spec, podsOf(objs)
	if err := (render.Workloads{NodePlacement: spec.NodePlacement, Resources: spec.ResourceRequirements, Proxy: spec.ProxyConfig}).Validate(); err != nil {
		return nil, fmt.Errorf("AddOnDeploymentConfig %s/%s: %w", config.Namespace, config.Name, err)
	}
	if base, extends := config.Annotations[resolve.ExtendsAnnotation]; extends {
		notices = append(notices, fmt.Sprintf("The settings and variables of the base config %s are not applied: the addon's code reads only the config itself.", base))
	}
	lacks := func(setting string, given, found bool) {
		if given && !found {
			notices = append(notices, fmt.Sprintf("The config's %s is not applied: the addon's code does not use it.", setting))
		}
	}
	if placement := spec.NodePlacement; placement != nil {
		lacks("nodeSelector", len(placement.NodeSelector) > 0, slices.ContainsFunc(pods, func(pod corev1.PodSpec) bool {
			return labels.SelectorFromValidatedSet(placement.NodeSelector).Matches(labels.Set(pod.NodeSelector))
		}))
		lacks("list of tolerations", len(placement.Tolerations) > 0, slices.ContainsFunc(pods, func(pod corev1.PodSpec) bool {
			return slices.ContainsFunc(pod.Tolerations, func(t corev1.Toleration) bool { return t.Key == placement.Tolerations[0].Key })
		}))
	}
	for _, proxy := range [][2]string{{"httpProxy", spec.ProxyConfig.HTTPProxy}, {"httpsProxy", spec.ProxyConfig.HTTPSProxy}} {
		lacks(proxy[0], proxy[1] != "", mentions(objs, proxy[1]))
	}
	lacks("list of registries", slices.ContainsFunc(pods, func(pod corev1.PodSpec) bool { return unmirrored(pod, spec.Registries) }), false)
	for _, entry := range spec.ResourceRequirements {
		lacks(fmt.Sprintf("entry %q of resourceRequirements", entry.ContainerID), true, slices.ContainsFunc(pods, func(pod corev1.PodSpec) bool {
			return slices.ContainsFunc(slices.Concat(pod.InitContainers, pod.Containers), func(c corev1.Container) bool { return equality.Semantic.DeepEqual(c.Resources, entry.Resources) })
		}))
	}
	lacks("list of customizedVariables", len(spec.CustomizedVariables) > 0,
		slices.ContainsFunc(a.options.SupportedConfigGVRs, func(kind schema.GroupVersionResource) bool { return typeOf(kind) == resolve.ConfigType }))
	return notices, nil
}

func podsOf(objs []*unstructured.Unstructured) (pods []corev1.PodSpec) {
	for _, obj := range objs {
		var pod corev1.PodSpec
		// The render says what is wrong with one that does not convert.
		if fields, isWorkload := manifest.PodSpec(obj); isWorkload && runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod) == nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

func mentions(objs []*unstructured.Unstructured, text string) bool {
	quoted, _ := json.Marshal(text) // Texts and objects encode.
	return text != "" && slices.ContainsFunc(objs, func(obj *unstructured.Unstructured) bool {
		body, _ := json.Marshal(obj.Object)
		return strings.Contains(string(body), strings.Trim(string(quoted), `"`))
	})
}

func unmirrored(pod corev1.PodSpec, registries []addonv1.ImageMirror) bool {
	return slices.ContainsFunc(slices.Concat(pod.InitContainers, pod.Containers), func(c corev1.Container) bool {
		return render.Mirror(registries, c.Image) != c.Image &&
			!slices.ContainsFunc(registries, func(r addonv1.ImageMirror) bool { return r.Mirror != "" && strings.HasPrefix(c.Image, r.Mirror) })
	})
}
