package charts_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/test/e2e/harness"
)

const gatewayDefinition = `apiVersion: berth.dev/v1alpha1
kind: AddonDefinition
name: gateway
source: {repository: %q, chart: gateway, version: ">=1"}
variables: {greeting: greeting}
objects:
  - {kind: ConfigMap, name: peers, agentWrites: [.data]}
`

// repository is a Helm repository that offers one version of the gateway chart at a time.
type repository struct {
	// definition is the path of an addon definition that takes the chart from here.
	definition string
	url        string
	version    atomic.Value
	down       atomic.Bool
	refused    atomic.Int32
}

func startRepository() *repository {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for _, version := range []string{"1.0.0", "2.0.0"} {
		folder := filepath.Join(dir, version)
		Expect(world.Hub.Helm(context.Background(), "package", "testdata/gateway", "--version", version, "--destination", folder)).Error().NotTo(HaveOccurred())
		Expect(world.Hub.Helm(context.Background(), "repo", "index", folder)).Error().NotTo(HaveOccurred())
	}
	r := &repository{definition: filepath.Join(dir, "addon.yaml")}
	r.version.Store("1.0.0")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.down.Load() {
			r.refused.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		http.FileServer(http.Dir(filepath.Join(dir, r.version.Load().(string)))).ServeHTTP(w, request)
	}))
	DeferCleanup(server.Close)
	r.url = server.URL
	Expect(os.WriteFile(r.definition, fmt.Appendf(nil, gatewayDefinition, server.URL), 0o600)).To(Succeed())
	return r
}

// offer changes the version until the end of the spec. A manager notices when it next loads the chart.
func (r *repository) offer(version string) {
	before := r.version.Swap(version)
	DeferCleanup(func() {
		r.version.Store(before)
		restartManager()
	})
}

var _ = It("leaves an agent alone while its chart's repository is down, and recovers without a restart", func() {
	gateway, namespace := world.Addon("gateway"), harness.Unique("team")
	config := gateway.InstallIn(namespace)
	generations, uid := harness.Must(gateway.Generations), harness.Must(gateway.Deployment(namespace)).UID

	charts.down.Store(true)
	DeferCleanup(func() { charts.down.Store(false) })
	restartManager()
	// The manager's tries grow further apart for as long as the repository is down, so this starts early.
	ledger, elsewhere := world.Addon("ledger"), harness.Unique("team")
	ledger.Install(world.NewConfig("{agentInstallNamespace: %s}", elsewhere))
	Eventually(gateway.Console).Should(And(HavePrefix("Degraded: "), ContainSubstring("503 Service Unavailable"), ContainSubstring("keeps trying")))
	config.Patch("{customizedVariables: [{name: greeting, value: welcome}]}")
	Eventually(charts.refused.Load).Should(BeNumerically(">", charts.refused.Load()), "the manager should try again")
	Consistently(gateway.Generations).Should(Equal(generations))

	By("serving its other addons meanwhile")
	ledger.AwaitIn(elsewhere)

	charts.down.Store(false)
	Eventually(settings(namespace)).Should(HaveField("Data", HaveKeyWithValue("greeting", "welcome")))
	gateway.AwaitIn(namespace)
	Expect(gateway.Deployment(namespace)()).To(HaveField("UID", uid))
})
