package acm_test

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/test/e2e/harness"
)

var workPath = regexp.MustCompile(`/namespaces/([^/]+)/manifestworks`)

// gate stands between a manager and the hub. It holds back every replacement of a work until it is opened.
type gate struct {
	kubeconfig string
	open       func()

	mu sync.Mutex
	// writes are "METHOD cluster", for each work that is replaced or, from then on, created or deleted.
	writes []string
}

func newGate() *gate {
	GinkgoHelper()
	opened := make(chan struct{})
	g := &gate{open: sync.OnceFunc(func() { close(opened) })}
	g.kubeconfig = world.Proxy(harness.Tap{Request: func(r *http.Request) {
		if match := workPath.FindStringSubmatch(r.URL.Path); match != nil {
			g.note(r.Method, match[1])
			if r.Method == http.MethodPut {
				<-opened
			}
		}
	}})
	return g
}

func (g *gate) note(method, cluster string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if method == http.MethodPut || len(g.writes) > 0 && (method == http.MethodPost || method == http.MethodDelete) {
		g.writes = append(g.writes, method+" "+cluster)
	}
}

func (g *gate) seen() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.writes)
}

// These clusters have no agent. The manager's one worker is held in the edit's first write while the rest queues up.
var _ = It("lets an install and an uninstall go ahead of a fleet-wide edit", func(ctx context.Context) {
	const size = 8
	join := func(prefix string) harness.Addon {
		cluster := harness.Unique(prefix)
		Expect(world.Register(ctx, cluster, nil)).To(Succeed())
		DeferCleanup(func(ctx context.Context) error { return world.Detach(ctx, cluster) })
		return volsync.On(cluster)
	}
	shared, newcomer, leaver := world.NewConfig("{}"), join("newcomer"), join("leaver")
	leaver.Install()
	fleet := []harness.Addon{leaver}
	for range size {
		member := join("member")
		member.Install(shared)
		fleet = append(fleet, member)
	}
	for _, member := range fleet {
		Eventually(member.Answer).Should(HaveLen(3))
		Eventually(member.Phase(home)).Should(Equal(guard.Holding))
		Eventually(func() (string, error) { harness.Must(member.Answer); return member.Console() }).Should(HavePrefix("Available: "))
	}
	manager.Down()
	DeferCleanup(manager.Start)
	gate := newGate()
	gated := world.StartManager("--kubeconfig", gate.kubeconfig, "--workers=1")
	DeferCleanup(gate.open)
	Eventually(gated.Log).Should(ContainSubstring("Starting workers"))

	shared.Patch("{nodePlacement: {nodeSelector: {wave: two}}}")
	Eventually(gate.seen).Should(HaveLen(1))
	newcomer.Install()
	leaver.Uninstall()
	Eventually(newcomer.MCA).Should(Satisfy(func(mca *addonv1.ManagedClusterAddOn) bool {
		return meta.IsStatusConditionTrue(mca.Status.Conditions, addonv1.ManagedClusterAddOnConditionConfigured)
	}))
	Eventually(leaver.WorkNames).Should(HaveLen(1), "garbage collection leaves the namespace work to the manager")
	Consistently(gate.seen).Should(HaveLen(1))
	gate.open()

	for _, member := range fleet[1:] {
		Eventually(member.Generations).Should(HaveKeyWithValue("berth.volsync.agent.0", BeEquivalentTo(2)))
	}
	// The uninstall begins by taking its label off the namespace.
	writes := gate.seen()
	Expect(writes[:len(writes)-size/2]).To(ContainElements("POST "+newcomer.Cluster, "PUT "+leaver.Cluster), "all writes: %v", writes)
})
