package harness

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
)

// Tap sees what passes through a proxy. Either function may be nil.
type Tap struct {
	// Request may hold the request back.
	Request func(*http.Request)
	// Response gets bodies uncompressed.
	Response func(*http.Response) error
}

// Proxy stands in front of the hub, as its administrator, until the end of the calling node. It returns a kubeconfig for it.
func (w *World) Proxy(tap Tap) string {
	GinkgoHelper()
	proxy := httputil.NewSingleHostReverseProxy(Must(func() (*url.URL, error) { return url.Parse(w.Hub.Config.Host) }))
	proxy.Transport = Must(func() (http.RoundTripper, error) { return rest.TransportFor(w.Hub.Config) })
	proxy.ModifyResponse, proxy.ErrorLog = tap.Response, log.New(GinkgoWriter, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		if tap.Request != nil {
			tap.Request(request)
		}
		proxy.ServeHTTP(out, request)
	}))
	DeferCleanup(server.Close)
	kubeconfig := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(os.WriteFile(kubeconfig, fmt.Appendf(nil,
		"{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q, disable-compression: true}}]}",
		server.URL), 0o600)).To(Succeed())
	return kubeconfig
}
