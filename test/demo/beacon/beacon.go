// Package beacon is a small chart in three versions, of which one is broken, and a repository that serves it.
package beacon

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/test/lab/standin/kubelet"
)

// Name is the chart's.
const Name = "beacon"

// Its versions, in order.
const (
	First  = "1.0.0"
	Broken = "1.1.0"
	Fixed  = "1.1.1"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: beacon}
spec:
  selector: {matchLabels: {app: beacon}}
  template:
    metadata: {labels: {app: beacon}}
    spec:
      containers:
      - name: main
        image: registry.test/beacon:{{ .Chart.AppVersion }}
        args: [{{ print "--region=" .Values.region | quote }}]
`

// Serve packs the charts into a folder, and serves that on loopback until Close.
func Serve(dir string) (*httptest.Server, error) {
	index := []byte("apiVersion: v1\nentries:\n  " + Name + ":\n")
	for version, tag := range map[string]string{First: First, Broken: "broken", Fixed: Fixed} {
		archive, err := chartutil.Save(&chart.Chart{
			Metadata:  &chart.Metadata{APIVersion: chart.APIVersionV2, Name: Name, Version: version, AppVersion: tag},
			Raw:       []*common.File{{Name: chartutil.ValuesfileName, Data: []byte("region: unknown\n")}},
			Templates: []*common.File{{Name: "templates/deployment.yaml", Data: []byte(deployment)}},
		}, dir)
		if err != nil {
			return nil, fmt.Errorf("pack %s %s: %w", Name, version, err)
		}
		index = fmt.Appendf(index, "  - {apiVersion: v2, name: %s, version: %s, urls: [%s]}\n", Name, version, filepath.Base(archive))
	}
	if err := os.WriteFile(filepath.Join(dir, "index.yaml"), index, 0o600); err != nil {
		return nil, fmt.Errorf("index %s: %w", dir, err)
	}
	return httptest.NewServer(http.FileServer(http.Dir(dir))), nil
}

// Pull is what a kubelet makes of the broken version's image.
func Pull(pod *corev1.Pod) kubelet.Behaviour {
	if strings.HasSuffix(pod.Spec.Containers[0].Image, ":broken") {
		return kubelet.ImagePullBackOff
	}
	return kubelet.Run
}
