package revision_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

var _ = Describe("Obtain", func() {
	const ranged = `{"source": {"repository": "https://charts.example", "chart": "tide", "version": "^1"}}`
	var offered []byte
	var asked []string
	offer := func(version string) {
		var out bytes.Buffer
		zipped := gzip.NewWriter(&out)
		files := tar.NewWriter(zipped)
		Expect(files.AddFS(fstest.MapFS{"tide/Chart.yaml": {Data: []byte("{apiVersion: v2, name: tide, version: " + version + "}")}})).To(Succeed())
		Expect(errors.Join(files.Close(), zipped.Close())).To(Succeed())
		offered, asked = out.Bytes(), nil
	}
	obtain := func(spec string, pin revision.Pin) (revision.Resolved, error) {
		return revision.Store{}.Obtain(context.Background(), revision.Revision{ID: id("x"), Spec: []byte(spec)}, nil, pin,
			func(_ context.Context, source addon.Source) ([]byte, error) {
				asked = append(asked, source.Version)
				return offered, nil
			})
	}
	BeforeEach(func() { offer("1.2.0") })

	DescribeTable("fetches nothing for",
		func(spec, message string) {
			_, err := obtain(spec, revision.Pin{})
			Expect(err).To(MatchError(ContainSubstring(message)))
			Expect(revision.Standing{Err: err}.Invalid()).To(BeTrue())
			Expect(asked).To(BeEmpty())
		},
		Entry("a chart's path", `{"source": {"chart": "/charts/tide"}}`, "spec.source is a path"),
		Entry("a folder", `{"source": {"manifests": "/manifests"}}`, "spec.source is a path"),
		Entry("a file's URL", `{"source": {"repository": "file:///charts", "chart": "tide", "version": "1"}}`, "spec.source.repository must be"),
		Entry("a mistyped key", `{"source": {"inline": "x"}, "valeus": {}}`, "spec.valeus"),
		Entry("no objects", `{"source": {"inline": "# none"}}`, "it has no objects"),
	)

	It("refuses an archive that would fill the hub", func() {
		offered = make([]byte, 8<<20+1)
		Expect(obtain(ranged, revision.Pin{})).Error().To(MatchError(ContainSubstring("limit of 8 MiB")))
	})

	It("holds a spec whose revision was lost to what its status says", func() {
		first, err := obtain(ranged, revision.Pin{})
		Expect(err).NotTo(HaveOccurred())
		first.Number = 1
		status := revision.Standing{Revision: first.Revision, Generation: 1}.Status(v1alpha1.AddonDefinitionStatus{}, nil, time.Time{})
		Expect(revision.Standing{Generation: 2}.Status(status, nil, time.Time{}).Digest).To(BeEmpty(), "an edit is not pinned")
		status = revision.Standing{Generation: 1, Err: errors.New("down")}.Status(status, nil, time.Time{})
		pin := revision.Pin{Version: status.Version, Digest: status.Digest}

		Expect(obtain(ranged, pin)).To(HaveField("Digest", first.Digest))
		Expect(asked).To(Equal([]string{"^1", "1.2.0"}))
		offer("1.3.0")
		Expect(obtain(ranged, pin)).Error().To(MatchError(ContainSubstring("edit the spec to accept that")))
	})
})
