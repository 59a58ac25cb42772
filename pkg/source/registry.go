package source

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/berth-addon/berth/pkg/addon"
)

// fromRegistry returns the archive of a chart in an OCI registry.
func (f Fetcher) fromRegistry(ctx context.Context, source addon.Source) ([]byte, error) {
	data, err := f.pull(ctx, source)
	if address, parseErr := url.Parse(source.Chart); parseErr == nil && isLoopback(address) && errors.Is(err, http.ErrSchemeMismatch) {
		return f.pull(ctx, source, registry.ClientOptPlainHTTP())
	}
	return data, err
}

func (f Fetcher) pull(ctx context.Context, source addon.Source, options ...registry.ClientOption) ([]byte, error) {
	transport := f.transport()
	defer transport.CloseIdleConnections()
	web := &http.Client{Transport: registryTransport{ctx: ctx, next: transport}}
	if !f.lends(source.Chart) {
		// Helm's own would fall back on Docker's credentials.
		options = append(options, registry.ClientOptAuthorizer(auth.Client{Client: web, Cache: auth.NewCache()}))
	}
	client, err := registry.NewClient(append(options,
		registry.ClientOptCredentialsFile(helmFile("HELM_REGISTRY_CONFIG", registry.CredentialsFileBasename)),
		registry.ClientOptEnableCache(true),
		registry.ClientOptHTTPClient(web),
	)...)
	if err != nil {
		return nil, fmt.Errorf("read Helm's registry credentials: %w", err)
	}
	reference, err := withVersion(client, strings.TrimPrefix(source.Chart, "oci://"), source.Version)
	if err != nil {
		return nil, err
	}
	pulled, err := client.Pull(reference)
	if err != nil {
		return nil, unreachable(err)
	}
	// Given both a tag and a digest, Helm's client fetches the tag and ignores the digest.
	if _, digest, ok := strings.Cut(reference, "@"); ok {
		if err := checkDigest(digest, pulled.Manifest.Digest); err != nil {
			return nil, err
		}
	}
	return pulled.Chart.Data, checkDigest(source.Digest, pulled.Manifest.Digest, sha256Of(pulled.Chart.Data))
}

// registryTransport gives Helm's client what it lacks: a context, a limit on size, and no
// redirect to plain HTTP.
type registryTransport struct {
	ctx  context.Context
	next http.RoundTripper
}

func (t registryTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !isLoopback(request.URL) {
		return nil, errors.New("a registry may use plain HTTP only on loopback; serve it over HTTPS")
	}
	response, err := t.next.RoundTrip(request.WithContext(t.ctx))
	if err != nil {
		return nil, err
	}
	if response.ContentLength > maxBytes {
		return nil, errors.Join(errTooLarge, response.Body.Close())
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxBytes)
	return response, nil
}

func isLoopback(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}
