package volsync

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-addon/berth/pkg/addon"
)

// Annotations of the ManagedClusterAddOn.
const (
	deployTypeAnnotation = "volsync-addon-deploy-type"
	chartKeyAnnotation   = "helm-chart-key"
)

const (
	deployByOLM  = "olm"
	deployByHelm = "helm"
	pullSecret   = "open-cluster-management-image-pull-credentials"
)

// imageValues are the chart's values for the images of the operator and its movers.
var imageValues = []string{"image", "rclone", "restic", "rsync", "rsync-tls", "syncthing"}

// catalogue holds the charts by key.
type catalogue map[string]edition

// edition is a chart with its default image, which is empty for the chart's own.
type edition struct {
	content *addon.Content
	image   string
}

func (c catalogue) tailor(target addon.Target) (addon.Variant, error) {
	if target.Cluster.OpenShift && target.Annotations[deployTypeAnnotation] == deployByOLM {
		return subscribe(target)
	}
	key := cmp.Or(target.Annotations[chartKeyAnnotation], defaultChartKey)
	chart, known := c[key]
	if !known {
		return addon.Variant{}, fmt.Errorf("annotation %s names the unknown chart %q: remove it or use one of %s",
			chartKeyAnnotation, key, strings.Join(slices.Sorted(maps.Keys(c)), ", "))
	}
	image, err := chooseImage(target, key, chart.image)
	if err != nil {
		return addon.Variant{}, err
	}
	variables, unbound, err := bind(target.Config.CustomizedVariables, chart.content.Chart.Values)
	if err != nil {
		return addon.Variant{}, err
	}
	variant := addon.Variant{
		Content:   chart.content,
		Values:    chartValues(target.Cluster, image),
		Variables: variables,
		Notices:   append(unusedByChart(target.Annotations), unbound...),
	}
	if target.Cluster.OpenShift {
		variant.Extras = removeSubscription(target.Cluster.Name)
	}
	return variant, nil
}

// chartValues leaves out the user ID on OpenShift: the charts decide that from the cluster's APIs.
func chartValues(cluster addon.Cluster, image string) map[string]any {
	values := map[string]any{}
	if !cluster.OpenShift {
		values["imagePullSecrets"] = []any{map[string]any{"name": pullSecret}}
	}
	if image != "" {
		for _, key := range imageValues {
			values[key] = map[string]any{"image": image}
		}
	}
	return values
}

// unusedByChart names the annotations that an installation from a chart cannot follow.
func unusedByChart(annotations map[string]string) []string {
	var notices []string
	switch deployType := annotations[deployTypeAnnotation]; deployType {
	case "", deployByHelm:
	case deployByOLM:
		notices = append(notices, fmt.Sprintf(
			"Annotation %s is not applied: OLM mode needs a cluster labelled vendor=OpenShift, so VolSync is installed from its chart.",
			deployTypeAnnotation))
	default:
		notices = append(notices, fmt.Sprintf(
			"Annotation %s is not applied: %q is neither %s nor %s, so VolSync is installed from its chart.",
			deployTypeAnnotation, deployType, deployByOLM, deployByHelm))
	}
	for _, field := range subscriptionFields {
		if annotations[field.annotation()] != "" {
			notices = append(notices, fmt.Sprintf("Annotation %s is not applied: it is for OLM mode only.", field.annotation()))
		}
	}
	return notices
}
