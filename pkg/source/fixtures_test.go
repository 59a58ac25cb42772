package source_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
)

const (
	header    = "apiVersion: berth.dev/v1alpha1\nkind: AddonDefinition\nname: shore\n"
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: tide\n"
)

// tree maps paths to contents. "-> TARGET" is a link.
type tree map[string]string

func chartTree(name, version string) tree {
	return tree{
		"Chart.yaml":            "apiVersion: v2\nname: " + name + "\nversion: " + version + "\n",
		"values.yaml":           "height: 2\n",
		"templates/config.yaml": configMap,
	}
}

func tide() tree { return chartTree("tide", "1.0.0") }

func (t tree) with(other tree) tree {
	merged := maps.Clone(t)
	maps.Copy(merged, other)
	return merged
}

func (t tree) in(dir string) tree {
	moved := tree{}
	for name, content := range t {
		moved[dir+"/"+name] = content
	}
	return moved
}

// mounted lays the files out as the kubelet does a ConfigMap's.
func (t tree) mounted() tree {
	laid := t.in("..2026_01_01").with(tree{"..data": "-> ..2026_01_01"})
	for name := range t {
		top, _, _ := strings.Cut(name, "/")
		laid[top] = "-> ..data/" + top
	}
	return laid
}

// write returns the path of name in a new folder that holds the tree.
func (t tree) write(name string) string {
	dir := GinkgoT().TempDir()
	for name, content := range t {
		path := filepath.Join(dir, name)
		Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			Expect(os.Symlink(target, path)).To(Succeed())
		} else {
			Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		}
	}
	return filepath.Join(dir, name)
}

// packed returns a chart archive. A last header needs no content.
func (t tree) packed(last ...*tar.Header) string {
	var out bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	entries := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(t)) {
		Expect(entries.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(t[name]))})).To(Succeed())
		Expect(entries.Write([]byte(t[name]))).Error().NotTo(HaveOccurred())
	}
	Expect(entries.Flush()).To(Succeed())
	for _, header := range last {
		Expect(entries.WriteHeader(header)).To(Succeed())
	}
	Expect(zipped.Close()).To(Succeed())
	return out.String()
}

func definitionOf(from string) string {
	return tree{"addon.yaml": header + "source: {" + from + "}\n"}.write("addon.yaml")
}

func load(path string) (*addon.Addon, error) { return source.Load(context.Background(), path) }

func loaded(path string) *addon.Addon {
	GinkgoHelper()
	a, err := load(path)
	Expect(err).NotTo(HaveOccurred())
	return a
}

func sha(data string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(data))) }
