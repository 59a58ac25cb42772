package packaging_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const platform = "linux-" + runtime.GOARCH

var labPrograms = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm"}

func program(name string) []byte { return []byte("#!/bin/sh\necho " + name + "\n") }

func archive(member string) []byte {
	GinkgoHelper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	files := tar.NewWriter(zipped)
	Expect(files.AddFS(fstest.MapFS{
		path.Dir(member): {Mode: os.ModeDir | 0o755},
		member:           {Data: program(path.Base(member)), Mode: 0o755},
	})).To(Succeed())
	Expect(files.Close()).To(Succeed())
	Expect(zipped.Close()).To(Succeed())
	return packed.Bytes()
}

// releases lays out made-up programs and their checksums as each project publishes its own.
func releases() fstest.MapFS {
	site := fstest.MapFS{}
	publish := func(file string, data []byte, sums, before string) {
		site[file] = &fstest.MapFile{Data: data}
		site[sums] = &fstest.MapFile{Data: fmt.Appendf(nil, "%s%x  %s\n", before, sha256.Sum256(data), path.Base(file))}
	}
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kubectl"} {
		file := "v1.34.3/bin/linux/" + runtime.GOARCH + "/" + name
		site[file] = &fstest.MapFile{Data: program(name)}
		site[file+".sha256"] = &fstest.MapFile{Data: fmt.Appendf(nil, "%x", sha256.Sum256(program(name)))}
	}
	const others = "0123  another-platform.tar.gz\n"
	etcd, helm, lint := "etcd-v3.5.21-"+platform, "helm-v4.2.0-"+platform+".tar.gz", "golangci-lint-2.12.2-"+platform
	publish("v3.5.21/"+etcd+".tar.gz", archive(etcd+"/etcd"), "v3.5.21/SHA256SUMS", others)
	publish(helm, archive(platform+"/helm"), helm+".sha256sum", "")
	publish("v2.12.2/"+lint+".tar.gz", archive(lint+"/golangci-lint"), "v2.12.2/golangci-lint-2.12.2-checksums.txt", others)
	return site
}

var _ = Describe("hack/tools.sh", func() {
	var bin, cache string
	var site fstest.MapFS

	// tools runs the script with only bin on PATH, and with every download aimed at site.
	tools := func(env []string, args ...string) (folders []string, err error) {
		server := httptest.NewServer(http.FileServerFS(site))
		defer server.Close()
		cmd := exec.Command("../../hack/tools.sh", args...)
		cmd.Env = append([]string{"PATH=" + bin, "XDG_CACHE_HOME=" + cache}, env...)
		for _, project := range []string{"KUBERNETES", "ETCD", "HELM", "GOLANGCI_LINT"} {
			cmd.Env = append(cmd.Env, project+"_BASE_URL="+server.URL)
		}
		var stderr strings.Builder
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("%w: %s", err, stderr.String())
		}
		return filepath.SplitList(strings.TrimSpace(string(out))), nil
	}
	install := func(name string, script []byte) {
		GinkgoHelper()
		Expect(os.WriteFile(filepath.Join(bin, name), script, 0o755)).To(Succeed())
	}

	BeforeEach(func() {
		if runtime.GOOS != "linux" {
			Skip("the lab's servers are downloaded for Linux only")
		}
		bin, cache, site = GinkgoT().TempDir(), filepath.Join(GinkgoT().TempDir(), "my cache"), releases()
		for name := range strings.FieldsSeq("awk bash chmod cksum curl gzip mkdir mktemp mv rm sha256sum tar touch uname") {
			found, err := exec.LookPath(name)
			Expect(err).NotTo(HaveOccurred())
			Expect(os.Symlink(found, filepath.Join(bin, name))).To(Succeed())
		}
	})

	It("fetches nothing that is on PATH", func() {
		for _, name := range labPrograms {
			install(name, program(name))
		}
		Expect(tools(nil)).To(HaveExactElements(bin))
		Expect(cache).NotTo(BeADirectory())
	})

	DescribeTable("downloads each program once",
		func(args, want []string) {
			folders, err := tools(nil, args...)
			Expect(err).NotTo(HaveOccurred())
			Expect(folders).To(HaveLen(len(want)))
			for i, name := range want {
				Expect(exec.Command(filepath.Join(folders[i], name)).Output()).To(BeEquivalentTo(name + "\n"))
			}
			site = fstest.MapFS{}
			Expect(tools(nil, args...)).To(Equal(folders))
		},
		Entry("for the lab", nil, labPrograms),
		Entry("for linting", []string{"golangci-lint"}, []string{"golangci-lint"}),
	)

	DescribeTable("keeps nothing of a download",
		func(spoil func(), want string) {
			spoil()
			_, err := tools(nil, "etcd")
			Expect(err).To(MatchError(ContainSubstring(want)))
			Expect(os.ReadDir(filepath.Join(cache, "berth", "tools"))).To(BeEmpty())
		},
		Entry("that has the wrong checksum", func() { site["v3.5.21/etcd-v3.5.21-"+platform+".tar.gz"].Data[9]++ }, "it was not installed"),
		Entry("that the checksums leave out", func() { site["v3.5.21/SHA256SUMS"].Data = nil }, "says nothing about it"),
		Entry("that has no checksums", func() { delete(site, "v3.5.21/SHA256SUMS") }, "could not download"),
	)

	It("asks conda-forge once for what is missing, and again after a failure", func() {
		calls := filepath.Join(bin, "calls")
		install("helm", program("helm"))
		conda := func(status string) {
			install("mamba", []byte("#!/bin/sh\nmkdir -p \"$5/bin\"; echo \"$*\" >>"+calls+"; exit "+status+"\n"))
		}

		conda("1")
		Expect(tools(nil)).Error().To(MatchError(ContainSubstring("BERTH_TOOLS_FROM=releases")))
		Expect(tools([]string{"BERTH_TOOLS_FROM=releases"}, "etcd")).To(HaveExactElements(ContainSubstring("etcd-3.5.21")))

		conda("0")
		for range 2 {
			Expect(tools(nil)).To(HaveExactElements(bin, And(HavePrefix(cache), BeADirectory())))
		}
		log, err := os.ReadFile(calls)
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.Split(strings.TrimSpace(string(log)), "\n")).To(And(HaveLen(2), HaveEach(And(
			ContainSubstring("--override-channels --channel conda-forge etcd=3.4.16 kubernetes-server=1.34.3"),
			Not(ContainSubstring("kubernetes-helm"))))))
	})

	It("refuses a program that it does not know", func() {
		Expect(tools(nil, "kube-proxy")).Error().To(MatchError(ContainSubstring("unknown program kube-proxy")))
	})
})
