package source

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/berth-addon/berth/pkg/addon"
)

const (
	// fetchTimeout turns a server that stalls into one that is unreachable. answerTimeout does so sooner for one that says nothing.
	fetchTimeout  = 2 * time.Minute
	answerTimeout = 30 * time.Second
)

var errLinkLocal = errors.New("the address is link-local, and so belongs to the manager's node; serve the chart elsewhere")

// Fetcher downloads charts. The zero value does so for this process's own user.
type Fetcher struct {
	// Restricted is for a source that someone else wrote. It gets none of this process's credentials, and no link-local address.
	Restricted bool
	// CredentialsFor holds URLs at and below which a restricted source gets the credentials all the same.
	CredentialsFor []string
}

// Fetch downloads the archive of a remote chart. It resolves a range of versions anew each time.
func (f Fetcher) Fetch(ctx context.Context, source addon.Source) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	fetch := f.fromRegistry
	if source.Repository != "" {
		fetch = f.fromRepository
	}
	data, err := fetch(ctx, source)
	if err != nil {
		return nil, fmt.Errorf("chart %s: %w", titleOf(source), err)
	}
	return data, nil
}

// Validate checks CredentialsFor.
func (f Fetcher) Validate() error {
	for _, prefix := range f.CredentialsFor {
		address, err := url.Parse(prefix)
		if err != nil || address.Host == "" || address.User != nil || !slices.Contains([]string{"https", "http", "oci"}, address.Scheme) {
			return errors.New("each must be an https://, http:// or oci:// URL without a password")
		}
	}
	return nil
}

// lends reports whether the credentials may be used for a repository or a reference.
func (f Fetcher) lends(address string) bool {
	return !f.Restricted || slices.ContainsFunc(f.CredentialsFor, func(prefix string) bool {
		rest, below := strings.CutPrefix(address, strings.TrimRight(prefix, "/"))
		// A colon starts a tag after a path, but a port after a host.
		tagged := strings.Count(strings.TrimRight(prefix, "/"), "/") > 2 && strings.IndexAny(rest, ":@") == 0
		return below && (rest == "" || rest[0] == '/' || tagged) && !strings.Contains(rest, "..") && !strings.Contains(rest, "%")
	})
}

// transport speaks only HTTP, whatever an index or a redirect names.
func (f Fetcher) transport() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = answerTimeout
	if !f.Restricted {
		return transport
	}
	// The check comes after the name is resolved, so no DNS record gets around it.
	transport.DialContext = (&net.Dialer{Timeout: answerTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		host, _, _ := net.SplitHostPort(address) // The dialer has split it before.
		return checkHost(host)
	}}).DialContext
	return transport
}

func checkHost(host string) error {
	if ip, err := netip.ParseAddr(host); err == nil && ip.Unmap().IsLinkLocalUnicast() {
		return errLinkLocal
	}
	return nil
}
