package volsync

import (
	"fmt"

	"github.com/Masterminds/semver/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
)

const imageVariable = "OPERAND_IMAGE_VOLSYNC"

// ACM lists the images of each of its releases in a ConfigMap, the image manifest.
const (
	manifestTypeLabel    = "ocm-configmap-type"
	manifestType         = "image-manifest"
	manifestVersionLabel = "ocm-release-version"
	manifestKey          = "volsync"
)

// chooseImage returns the image of the operator and its movers, or "" for the chart's own.
func chooseImage(target addon.Target, chartKey, chartImage string) (string, error) {
	if image, set := variable(target.Config.CustomizedVariables, imageVariable); set {
		return checkImage(image, "variable "+imageVariable)
	}
	// The manifest's image belongs to the default chart; another chart is another VolSync version.
	newest := newestManifest(target.ConfigMaps)
	if chartKey != defaultChartKey || newest == nil || newest.Data[manifestKey] == "" {
		return checkImage(chartImage, "images.yaml of chart key "+chartKey)
	}
	return checkImage(newest.Data[manifestKey], fmt.Sprintf("key %s of ConfigMap %s/%s", manifestKey, newest.Namespace, newest.Name))
}

func checkImage(image, origin string) (string, error) {
	if image == "" {
		return "", nil
	}
	if err := render.ValidateImage(image); err != nil {
		return "", fmt.Errorf("%s: %w", origin, err)
	}
	return image, nil
}

// newestManifest breaks a tie by name, because a cache lists in no fixed order and the
// image would otherwise change from pass to pass.
func newestManifest(configMaps []*corev1.ConfigMap) *corev1.ConfigMap {
	var newest *corev1.ConfigMap
	var highest *semver.Version
	for _, configMap := range configMaps {
		version, err := semver.NewVersion(configMap.Labels[manifestVersionLabel])
		if err != nil || configMap.Labels[manifestTypeLabel] != manifestType {
			continue
		}
		if newest == nil || version.GreaterThan(highest) || version.Equal(highest) && configMap.Name < newest.Name {
			newest, highest = configMap, version
		}
	}
	return newest
}
