package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

var _ = It("add stops a chart at the limits of a render", func() {
	dir := GinkgoT().TempDir()
	Expect(chartutil.Save(&chart.Chart{
		Metadata:  &chart.Metadata{APIVersion: chart.APIVersionV2, Name: "hog", Version: "1.0.0"},
		Templates: []*common.File{{Name: "templates/a.yaml", Data: []byte(`{{ repeat 2000000000 "x" | len }}`)}},
	}, dir)).Error().NotTo(HaveOccurred())
	index := "{apiVersion: v1, entries: {hog: [{apiVersion: v2, name: hog, version: 1.0.0, urls: [hog-1.0.0.tgz]}]}}"
	Expect(os.WriteFile(filepath.Join(dir, "index.yaml"), []byte(index), 0o600)).To(Succeed())
	repository := httptest.NewServer(http.FileServer(http.Dir(dir)))
	DeferCleanup(repository.Close)

	r := berth("", "add", "hog", "--repository", repository.URL, "--chart", "hog", "--placement", "a/b", "-o", "yaml")

	Expect(r).To(And(HaveField("Status", 1), HaveField("Stdout", BeEmpty()), HaveField("Stderr", ContainSubstring("stopped at the limit"))))
})
