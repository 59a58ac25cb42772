package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/registry"

	"github.com/berth-addon/berth/pkg/addon"
)

// release is one version of a chart in a repository's index.
type release struct {
	Version string
	// URLs has at most the first, which is the one that is fetched.
	URLs   []string
	Digest string
}

// fromRepository returns the archive of a chart in a Helm repository.
func (f Fetcher) fromRepository(ctx context.Context, source addon.Source) ([]byte, error) {
	repo, err := f.openRepository(source.Repository)
	if err != nil {
		return nil, err
	}
	defer repo.client.CloseIdleConnections()
	chosen, err := repo.find(ctx, source.Chart, source.Version)
	if err != nil {
		return nil, err
	}
	if registry.IsOCI(chosen.URLs[0]) {
		return f.fromRegistry(ctx, addon.Source{Chart: chosen.URLs[0], Version: chosen.Version, Digest: source.Digest})
	}
	data, err := repo.get(ctx, chosen.URLs[0])
	if err != nil {
		return nil, err
	}
	digest := sha256Of(data)
	if listed := "sha256:" + strings.TrimPrefix(chosen.Digest, "sha256:"); chosen.Digest != "" && source.Digest == "" && listed != digest {
		return nil, unreachable(fmt.Errorf("the archive's digest is %s, but the index says %s; if the archive is right, set source.digest to it", digest, listed))
	}
	return data, checkDigest(source.Digest, digest)
}

type repository struct {
	base    *url.URL
	account account
	client  *http.Client
	// advice is for a request that the server refuses.
	advice     string
	restricted bool
}

func (f Fetcher) openRepository(address string) (*repository, error) {
	base, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	var account account
	advice := "an AddonDefinition gets the manager's credentials only where --definition-credentials-for says"
	if f.lends(address) {
		advice = "put its credentials in Helm's repositories.yaml"
		if account, err = accountFor(address); err != nil {
			return nil, err
		}
	}
	transport := f.transport()
	// Some servers label a .tgz as gzip-encoded, and Go would then unzip it.
	transport.DisableCompression = true
	if transport.TLSClientConfig, err = account.tlsConfig(); err != nil {
		return nil, fmt.Errorf("the entry for this repository in Helm's repositories.yaml: %w", err)
	}
	return &repository{base: base.JoinPath("/"), account: account, client: &http.Client{Transport: transport}, advice: advice, restricted: f.Restricted}, nil
}

func (r *repository) find(ctx context.Context, chart, wanted string) (release, error) {
	data, err := r.get(ctx, "index.yaml")
	if err != nil {
		return release{}, err
	}
	releases, err := releasesOf(data, chart)
	switch {
	case errors.Is(err, errTooManyValues):
		return release{}, fmt.Errorf("its index.yaml: %w", err)
	case err != nil && r.restricted:
		// The cause quotes the answer, which may be that of a service that only the manager can reach.
		return release{}, unreachable(errors.New("its index.yaml is not a Helm repository's index"))
	case err != nil:
		return release{}, unreachable(fmt.Errorf("its index.yaml is not a Helm repository's index: %w", err))
	}
	releases = slices.DeleteFunc(releases, func(r release) bool { return len(r.URLs) == 0 })
	versions := make([]string, len(releases))
	for i, release := range releases {
		versions[i] = release.Version
	}
	version, err := chooseVersion(versions, wanted)
	if err != nil {
		return release{}, err
	}
	return releases[slices.Index(versions, version)], nil
}

// get fetches a URL that may be relative to the repository.
func (r *repository) get(ctx context.Context, reference string) ([]byte, error) {
	address, err := r.base.Parse(reference)
	if err != nil {
		return nil, unreachable(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	// An index may point anywhere, and must not be able to send the password there.
	own := address.Scheme == r.base.Scheme && address.Host == r.base.Host
	if own && address.RawQuery == "" {
		request.URL.RawQuery = r.base.RawQuery
	}
	if r.account.Username != "" && (own || r.account.PassCredentialsAll) {
		request.SetBasicAuth(r.account.Username, r.account.Password)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	switch {
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		return nil, unreachable(fmt.Errorf("%s answered %s; %s", address.Redacted(), response.Status, r.advice))
	case response.StatusCode != http.StatusOK:
		return nil, unreachable(fmt.Errorf("%s answered %s", address.Redacted(), response.Status))
	case response.ContentLength > maxBytes:
		return nil, errTooLarge
	}
	data, err := readAll(response.Body)
	if err != nil {
		return nil, unreachable(err)
	}
	return data, nil
}
