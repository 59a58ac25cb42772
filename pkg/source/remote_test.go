package source_test

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/berth-addon/berth/pkg/source"
)

const ociManifest = "application/vnd.oci.image.manifest.v1+json"

var versions = []string{"1.0.0", "1.10.0", "1.2.0+build", "2.0.0-rc.1"}

// host serves files by path, as a Helm repository or an OCI registry does.
type host struct {
	*httptest.Server
	files    tree
	password string
	down     atomic.Bool
	// requests counts all, and authorised those that had credentials.
	requests, authorised atomic.Int32
}

func newHost(files tree, password string, start func(http.Handler) *httptest.Server) *host {
	h := &host{files: files, password: password}
	h.Server = start(h)
	DeferCleanup(h.Close)
	return h
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.requests.Add(1)
	_, password, ok := r.BasicAuth()
	if ok {
		h.authorised.Add(1)
	}
	content, found := h.files[r.URL.Path]
	switch {
	case h.down.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case h.password != "" && password != h.password:
		w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
		w.WriteHeader(http.StatusUnauthorized)
	case !found:
		w.WriteHeader(http.StatusNotFound)
	case content == "huge":
		w.Header().Set("Content-Length", strconv.Itoa(1<<30))
	default:
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		if strings.Contains(r.URL.Path, "/manifests/") {
			w.Header().Set("Content-Type", ociManifest)
			w.Header().Set("Docker-Content-Digest", sha(content))
		}
		_, _ = io.WriteString(w, content)
	}
}

func (h *host) address() string { return h.Listener.Addr().String() }

func archiveOf(version string) string { return chartTree("tide", version).packed() }

// repositoryFiles has an index whose URLs start with prefix.
func repositoryFiles(prefix string) tree {
	files, index := tree{}, "apiVersion: v1\nentries:\n  broken: 7\n  tide:\n"
	for _, version := range versions {
		files["/stable/tide-"+version+".tgz"] = archiveOf(version)
		index += fmt.Sprintf("  - {version: %s, digest: %s, urls: ['%stide-%[1]s.tgz']}\n", version, strings.TrimPrefix(sha(archiveOf(version)), "sha256:"), prefix)
	}
	return files.with(tree{"/stable/index.yaml": index})
}

func registryFiles() tree {
	files := tree{"tags/list": `{"tags": ["1.0.0", "1.10.0", "1.2.0_build", "2.0.0-rc.1", "latest"]}`}
	blob := func(mediaType, content string) string {
		files["blobs/"+sha(content)] = content
		return fmt.Sprintf(`{"mediaType": "application/vnd.cncf.helm.%s", "digest": %q, "size": %d}`, mediaType, sha(content), len(content))
	}
	for _, version := range versions {
		manifest := fmt.Sprintf(`{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`, ociManifest,
			blob("config.v1+json", `{"name": "tide", "version": "`+version+`"}`), blob("chart.content.v1.tar+gzip", archiveOf(version)))
		files["manifests/"+strings.ReplaceAll(version, "+", "_")], files["manifests/"+sha(manifest)] = manifest, manifest
	}
	return files.in("/v2/charts/tide")
}

func haveVersion(version string) types.GomegaMatcher {
	return HaveField("Content.Chart.Metadata.Version", version)
}

func beFinal(message string) types.GomegaMatcher {
	return And(MatchError(ContainSubstring(message)), Not(MatchError(source.ErrUnreachable)))
}

func configure(variable, content string) {
	GinkgoT().Setenv(variable, tree{"config": content}.write("config"))
}

var _ = Describe("A remote chart", func() {
	BeforeEach(func() {
		for _, variable := range []string{"HELM_CONFIG_HOME", "DOCKER_CONFIG"} {
			GinkgoT().Setenv(variable, GinkgoT().TempDir())
		}
		GinkgoT().Setenv("HELM_REPOSITORY_CONFIG", "")
		// A file with credentials for some registry keeps the desktop's keychain out of the test.
		configure("HELM_REGISTRY_CONFIG", `{"auths": {"registry.example": {}}}`)
	})

	inRepository := func(h *host, rest string) string {
		return definitionOf("repository: '" + h.URL + "/stable', chart: tide, " + rest)
	}
	inRegistry := func(h *host, rest string) string {
		return definitionOf("chart: 'oci://" + h.address() + "/charts/tide', " + rest)
	}

	DescribeTableSubtree("in", func(files func() tree, definition func(*host, string) string) {
		var h *host
		BeforeEach(func() { h = newHost(files(), "", httptest.NewServer) })

		DescribeTable("is chosen by its version",
			func(wanted, want string) {
				Expect(load(definition(h, "version: '"+wanted+"'"))).To(haveVersion(want))
			},
			Entry("exactly", "1.0.0", "1.0.0"),
			Entry("with build metadata", "1.2.0+build", "1.2.0+build"),
			Entry("as the newest release in a range", ">=1.0", "1.10.0"),
		)

		It("is held to its digest", func() {
			pinned := ", digest: '" + sha(archiveOf("1.0.0")) + "'"
			Expect(load(definition(h, "version: 1.0.0"+pinned))).To(haveVersion("1.0.0"))
			Expect(load(definition(h, "version: 1.10.0"+pinned))).Error().To(beFinal("so it is not used"))
		})

		It("is described without a request, and loads once its server is back", func() {
			path := definition(h, "version: 1.0.0")
			h.down.Store(true)

			described, err := source.Describe(path)
			Expect(err).NotTo(HaveOccurred())
			Expect(h.requests.Load()).To(BeZero())
			Expect(load(path)).Error().To(MatchError(source.ErrUnreachable))

			h.down.Store(false)
			Expect(loaded(path).Definition).To(And(Equal(described), HaveField("Namespace.Default", "shore")))
		})

		It("is unreachable while its version is not published", func() {
			Expect(load(definition(h, "version: ^3"))).Error().To(And(MatchError(source.ErrUnreachable), MatchError(ContainSubstring("the newest is 2.0.0-rc.1"))))
		})

		It("stops when the context ends", func() {
			ctx, cancel := context.WithCancel(context.Background())
			cancel()
			Expect(source.Load(ctx, definition(h, "version: 1.0.0"))).Error().To(And(MatchError(context.Canceled), MatchError(source.ErrUnreachable)))
		})

		It("is refused when it is too large", func() {
			huge := files()
			for path, content := range huge {
				if content == archiveOf("1.0.0") {
					huge[path] = "huge"
				}
			}
			Expect(load(definition(newHost(huge, "", httptest.NewServer), "version: 1.0.0"))).Error().To(beFinal("limit of 100 MiB"))
		})
	},
		Entry("a repository", func() tree { return repositoryFiles("") }, inRepository),
		Entry("a registry", registryFiles, inRegistry),
	)

	It("uses the password and the CA in Helm's repositories.yaml", func() {
		h := newHost(repositoryFiles(""), "secret", httptest.NewTLSServer)
		ca := tree{"ca": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: h.Certificate().Raw}))}.write("ca")
		path := inRepository(h, "version: 1.0.0")
		Expect(load(path)).Error().To(MatchError(ContainSubstring("certificate")))

		configure("HELM_REPOSITORY_CONFIG", fmt.Sprintf("repositories: [{url: '%s/stable/', caFile: %q}]", h.URL, ca))
		Expect(load(path)).Error().To(MatchError(ContainSubstring("put its credentials in")))

		configure("HELM_REPOSITORY_CONFIG", fmt.Sprintf("repositories: [{url: '%s/stable/', caFile: %q, username: me, password: secret}]", h.URL, ca))
		Expect(load(path)).To(haveVersion("1.0.0"))
	})

	It("sends a repository's password to no other host", func() {
		other := newHost(repositoryFiles(""), "", httptest.NewServer)
		h := newHost(repositoryFiles(other.URL+"/stable/"), "secret", httptest.NewServer)
		configure("HELM_REPOSITORY_CONFIG", "repositories: [{url: '"+h.URL+"/stable', username: me, password: secret}]")

		Expect(load(inRepository(h, "version: 1.0.0"))).To(haveVersion("1.0.0"))
		Expect([]int32{other.requests.Load(), other.authorised.Load()}).To(Equal([]int32{1, 0}))
	})

	It("refuses an archive that is not the one in the index", func() {
		h := newHost(repositoryFiles("").with(tree{"/stable/tide-1.0.0.tgz": archiveOf("6.6.6")}), "", httptest.NewServer)
		Expect(load(inRepository(h, "version: 1.0.0"))).Error().To(MatchError(ContainSubstring("but the index says")))
	})

	It("uses the password in Helm's registry configuration", func() {
		h := newHost(registryFiles(), "secret", httptest.NewServer)
		path := inRegistry(h, "version: 1.0.0")
		Expect(load(path)).Error().To(MatchError(source.ErrUnreachable))

		configure("HELM_REGISTRY_CONFIG", fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, h.address(), base64.StdEncoding.EncodeToString([]byte("me:secret"))))
		Expect(load(path)).To(haveVersion("1.0.0"))
	})

	It("takes a tag or a manifest's digest in the reference", func() {
		h := newHost(registryFiles(), "", httptest.NewServer)
		digest := sha(h.files["/v2/charts/tide/manifests/1.0.0"])
		reference := func(end string) string {
			return definitionOf("chart: 'oci://" + h.address() + "/charts/tide" + end + "'")
		}

		Expect(load(reference(":1.10.0"))).To(haveVersion("1.10.0"))
		Expect(load(reference("@" + digest))).To(haveVersion("1.0.0"))
		Expect(load(reference(":1.10.0@" + digest))).Error().To(beFinal("so it is not used"))
	})

	It("does not take an untrusted certificate for plain HTTP", func() {
		h := newHost(registryFiles(), "", httptest.NewTLSServer)
		Expect(load(inRegistry(h, "version: 1.0.0"))).Error().To(MatchError(ContainSubstring("certificate")))
	})
})
