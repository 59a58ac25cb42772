package main

import (
	"archive/tar"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestImage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The image")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// files gives each path of the image as "MODE CONTENT", where a link's content is its target.
func files(image v1.Image) map[string]string {
	all, archive := map[string]string{}, tar.NewReader(mutate.Extract(image))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		all[header.Name] = fmt.Sprintf("%s %s%s", header.FileInfo().Mode(), header.Linkname, must(io.ReadAll(archive)))
	}
	return all
}

var _ = Describe("the image", func() {
	var (
		o    options
		host string
	)
	program := func(arch string) string {
		path := filepath.Join(GinkgoT().TempDir(), "program")
		Expect(os.WriteFile(path, []byte(arch), 0o600)).To(Succeed())
		return arch + "=" + path
	}
	baseImage := func(arch string) v1.Image {
		return must(mutate.ConfigFile(mutate.MediaType(empty.Image, types.OCIManifestSchema1),
			&v1.ConfigFile{OS: "linux", Architecture: arch, Config: v1.Config{Env: []string{"BASE=" + arch}}}))
	}
	BeforeEach(func() {
		GinkgoT().Setenv("HOME", GinkgoT().TempDir())
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		DeferCleanup(server.Close)
		host = strings.TrimPrefix(server.URL, "http://")
		o = options{tag: host + "/berth:v1", version: "$VERSION", base: "scratch", license: "../../LICENSE"}
	})

	It("is laid out as the Dockerfile's", func() {
		o.output = filepath.Join(GinkgoT().TempDir(), "image.tar")
		Expect(o.run([]string{program("amd64")})).To(Succeed())
		image := must(tarball.ImageFromPath(o.output, nil))
		Expect(files(image)).To(And(
			HaveKeyWithValue("berth", "-rwxr-xr-x amd64"), HaveKeyWithValue("controller", "Lrwxrwxrwx berth"),
			HaveKeyWithValue("licenses/LICENSE", ContainSubstring("Apache License"))))

		config, dockerfile := must(image.ConfigFile()).Config, string(must(os.ReadFile("../../Dockerfile")))
		Expect(strings.Split(dockerfile, "\n")).To(ContainElements(
			"FROM "+defaultBase, "USER "+config.User, "WORKDIR "+config.WorkingDir, fmt.Sprintf("ENTRYPOINT %q", config.Entrypoint)))
		labels := map[string]string{}
		for _, label := range regexp.MustCompile(`(org\.opencontainers\S+)="(.*)"`).FindAllStringSubmatch(dockerfile, -1) {
			labels[label[1]] = label[2]
		}
		Expect(config.Labels).To(Equal(labels))
	})

	It("is pushed for each architecture, on that architecture's base", func() {
		o.base = host + "/base:1"
		var bases v1.ImageIndex = empty.Index
		for _, arch := range []string{"amd64", "s390x"} {
			bases = mutate.AppendManifests(bases, mutate.IndexAddendum{Add: baseImage(arch), Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
		}
		Expect(remote.WriteIndex(must(name.NewTag(o.base)), bases)).To(Succeed())

		Expect(o.run([]string{program("amd64"), program("s390x")})).To(Succeed())
		for _, arch := range []string{"amd64", "s390x"} {
			image := must(remote.Image(must(name.NewTag(o.tag)), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch})))
			Expect(files(image)).To(HaveKeyWithValue("berth", HaveSuffix(arch)))
			Expect(must(image.ConfigFile()).Config.Env).To(ConsistOf("BASE=" + arch))
			Expect(must(image.Manifest()).Layers).To(ConsistOf(HaveField("MediaType", types.OCILayer)))
		}
	})

	It("is refused on a base of another architecture", func() {
		o.base = host + "/base:1"
		Expect(remote.Write(must(name.NewTag(o.base)), baseImage("amd64"))).To(Succeed())
		Expect(o.run([]string{program("arm64")})).To(MatchError(ContainSubstring("is for amd64")))
	})
})

var _ = It("the Dockerfile is given every folder that the program is built from", func() {
	list := exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.ImportPath}}{{end}}", "../../cmd/berth")
	packages := strings.Fields(string(must(list.Output())))
	Expect(packages).NotTo(BeEmpty())
	admitted := strings.Fields(string(must(os.ReadFile("../../.dockerignore"))))
	for _, path := range packages {
		folder, _, _ := strings.Cut(strings.TrimPrefix(path, "github.com/berth-addon/berth/"), "/")
		Expect(admitted).To(ContainElement("!"+folder), ".dockerignore keeps out %s", path)
	}
})
