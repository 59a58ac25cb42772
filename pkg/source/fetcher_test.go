package source_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
)

var _ = Describe("A source that someone else wrote", func() {
	restricted := func(credentialsFor ...string) source.Fetcher {
		return source.Fetcher{Restricted: true, CredentialsFor: credentialsFor}
	}
	inRepository := func(address string) addon.Source {
		return addon.Source{Repository: address + "/stable", Chart: "tide", Version: "1.0.0"}
	}
	BeforeEach(func() {
		GinkgoT().Setenv("DOCKER_CONFIG", GinkgoT().TempDir())
		configure("HELM_REPOSITORY_CONFIG", "")
		configure("HELM_REGISTRY_CONFIG", `{"auths": {"registry.example": {}}}`)
	})

	It("gets a repository's password only where it is lent", func(ctx context.Context) {
		h := newHost(repositoryFiles(""), "secret", httptest.NewServer)
		configure("HELM_REPOSITORY_CONFIG", "repositories: [{url: '"+h.URL+"/stable', username: me, password: secret}]")

		Expect(restricted(h.URL+"/sta").Fetch(ctx, inRepository(h.URL))).Error().To(MatchError(ContainSubstring("--definition-credentials-for")))
		Expect(h.authorised.Load()).To(BeZero())
		Expect(restricted(h.URL).Fetch(ctx, inRepository(h.URL))).To(BeEquivalentTo(archiveOf("1.0.0")))
	})

	It("gets a registry's password only where it is lent, also through an index", func(ctx context.Context) {
		h := newHost(registryFiles(), "secret", httptest.NewServer)
		auths := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, h.address(), base64.StdEncoding.EncodeToString([]byte("me:secret")))
		configure("HELM_REGISTRY_CONFIG", auths)
		GinkgoT().Setenv("DOCKER_CONFIG", tree{"config.json": auths}.write(""))
		chart := addon.Source{Chart: "oci://" + h.address() + "/charts/tide", Version: "1.0.0"}
		pointer := newHost(tree{"/stable/index.yaml": "entries: {tide: [{version: 1.0.0, urls: ['" + chart.Chart + ":1.0.0']}]}"}, "", httptest.NewServer)

		Expect(restricted().Fetch(ctx, chart)).Error().To(MatchError(source.ErrUnreachable))
		Expect(restricted(pointer.URL).Fetch(ctx, inRepository(pointer.URL))).Error().To(MatchError(source.ErrUnreachable))
		Expect(h.authorised.Load()).To(BeZero())
		Expect(restricted(chart.Chart).Fetch(ctx, inRepository(pointer.URL))).To(BeEquivalentTo(archiveOf("1.0.0")))
	})

	It("reaches no file through an index or a redirect", func(ctx context.Context) {
		file := tree{"tide-1.0.0.tgz": archiveOf("1.0.0")}.write("")
		redirect := httptest.NewServer(http.RedirectHandler("file://"+file+"/tide-1.0.0.tgz", http.StatusFound))
		DeferCleanup(redirect.Close)

		for prefix, want := range map[string]string{
			"file://" + file + "/": "unsupported protocol", redirect.URL + "/": "unsupported protocol", file + "/": "404", "../../../.." + file + "/": "404",
		} {
			h := newHost(repositoryFiles(prefix), "", httptest.NewServer)
			Expect(restricted().Fetch(ctx, inRepository(h.URL))).Error().To(MatchError(ContainSubstring(want)), prefix)
		}
	})

	It("is not told what a server that is no repository has sent", func(ctx context.Context) {
		h := newHost(tree{"/stable/index.yaml": "s3cr3t"}, "", httptest.NewServer)
		Expect(source.Fetch(ctx, inRepository(h.URL))).Error().To(MatchError(ContainSubstring("s3cr3t")))
		Expect(restricted().Fetch(ctx, inRepository(h.URL))).Error().To(MatchError(HaveSuffix("is not a Helm repository's index")))
	})
})

var _ = Describe("More YAML than the manager can afford", func() {
	many := strings.Repeat("0,", 1_000_000) + "0"
	const entry = `{"version": "1.0.0", "urls": ["tide-1.0.0.tgz"]}`
	fetch := func(index string) ([]byte, error) {
		h := newHost(repositoryFiles("").with(tree{"/stable/index.yaml": index}), "", httptest.NewServer)
		return source.Fetch(context.Background(), addon.Source{Repository: h.URL + "/stable", Chart: "tide", Version: "1.0.0"})
	}

	It("is passed over in the entries of other charts", func() {
		Expect(fetch("entries:\n  ebb:\n  - tide:\n    - [" + many + "]\n  tide:\n\n  - " + entry + "\n  wave: [" + many + "]\ngenerated: now\n")).To(BeEquivalentTo(archiveOf("1.0.0")))
		Expect(fetch(`{"entries": {"ebb": [` + many + `], "tide": [` + entry + `]}}`)).To(BeEquivalentTo(archiveOf("1.0.0")))
	})

	It("does not come of an index's keys, taken in pairs or through aliases", func() {
		keys := strings.Repeat("a: 0, ", 2100)
		Expect(fetch("{" + keys + "entries: {" + keys + "tide: [{" + keys + entry[1:] + "]}}")).To(BeEquivalentTo(archiveOf("1.0.0")))
		Expect(fetch("entries: {ebb: [&one " + entry + "], tide: [*one]}")).To(BeEquivalentTo(archiveOf("1.0.0")))
		Expect(fetch("entries: {tide: [&one {" + keys + "}" + strings.Repeat(", *one", 1000) + "]}")).Error().To(MatchError(ContainSubstring("limit of 1000000 values")))
	})

	It("is refused when the aliases of several subcharts come to it", func() {
		subcharts := func(count int, values string) string {
			files := tide()
			for i := range count {
				name := fmt.Sprint("sub", i)
				files = files.with(chartTree(name, "1.0.0").with(tree{"values.yaml": values}).in("charts/" + name))
			}
			return files.write("")
		}
		aliased := "a: &a [" + strings.Repeat("[], ", 4000) + "]\nb: [" + strings.Repeat("*a, ", 60) + "]"
		Expect(load(subcharts(5, aliased))).Error().To(MatchError(ContainSubstring("limit of 1000000 values")))
	})

	It("is refused anywhere else", func() {
		Expect(fetch("[" + many + "]")).Error().To(MatchError(ContainSubstring("limit of 1000000 values")))
		Expect(fetch("entries:\n  tide:\n  - [" + many + "]")).Error().To(MatchError(ContainSubstring("limit of 1000000 values")))
		Expect(load(tide().with(tree{"values.yaml": "a: [" + many + "]"}).write(""))).Error().To(MatchError(ContainSubstring("limit of 1000000 values")))
	})
})
