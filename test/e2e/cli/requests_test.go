package cli_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/test/e2e/harness"
)

// crdMarker is in the body of every CRD that this file puts into a work.
const crdMarker = "a-very-long-schema"

// tally is what passed between one command and the hub.
type tally struct {
	methods    []string
	crdBodies  int
	addonLists int
}

// overheard runs berth through a proxy in front of the hub.
func overheard(args ...string) (harness.Outcome, tally) {
	GinkgoHelper()
	awaitCachedWorks()
	var mu sync.Mutex
	var seen tally
	kubeconfig := world.Proxy(harness.Tap{Response: func(response *http.Response) error {
		body, err := io.ReadAll(response.Body)
		response.Body = io.NopCloser(bytes.NewReader(body))
		mu.Lock()
		defer mu.Unlock()
		seen.methods, seen.crdBodies = append(seen.methods, response.Request.Method), seen.crdBodies+bytes.Count(body, []byte(crdMarker))
		if strings.HasSuffix(response.Request.URL.Path, "/managedclusteraddons") {
			seen.addonLists++
		}
		return err
	}})
	outcome := world.Command(append(args, "--kubeconfig", kubeconfig)...)
	mu.Lock()
	defer mu.Unlock()
	return outcome, seen
}

const (
	aCRD          = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.volsync.backube}, spec: {note: ` + crdMarker + `}}`
	aDeployment   = `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: volsync-system, name: volsync}}`
	aSubscription = `{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {namespace: openshift-operators, name: volsync-product}}`
	aWork         = `{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {namespace: %s, name: %s, labels: {%s}}, spec: {workload: {manifests: [%s]}}}`
)

var _ = It("only reads, with as many requests for a larger fleet, and fetches no CRDs but one sample", func(ctx SpecContext) {
	grow := func(kinds ...string) {
		for _, kind := range kinds {
			cluster := harness.Unique(kind)
			Expect(world.Register(ctx, cluster, map[string]string{"kind": kind})).To(Succeed())
			volsync.On(cluster).Install()
			inherited := "open-cluster-management.io/addon-name: volsync"
			switch kind {
			case "olm":
				harness.Create(world.Hub, aWork, cluster, "addon-volsync-deploy-0", inherited, aSubscription)
			case "helm":
				harness.Create(world.Hub, aWork, cluster, "addon-volsync-deploy-0", inherited, aCRD)
				harness.Create(world.Hub, aWork, cluster, "addon-volsync-deploy-1", inherited, aDeployment)
			default:
				harness.Create(world.Hub, aWork, cluster, "berth.volsync.crds.0", "berth.dev/addon: volsync, berth.dev/role: crds", aCRD)
			}
			DeferCleanup(func(ctx SpecContext) error { return world.Detach(ctx, cluster) })
		}
	}
	grow("helm", "olm", "berth")
	_, smallPlan := overheard("plan", "--diff")
	_, smallStatus := overheard("status")

	grow("helm", "helm", "olm", "berth")
	forecast, largePlan := overheard("plan", "--diff", "-o", "json")
	status, largeStatus := overheard("status", "-l", "kind in (helm,olm)")

	Expect([]tally{largePlan, largeStatus}).To(And(
		Equal([]tally{smallPlan, smallStatus}), HaveEach(WithTransform(func(t tally) []string { return t.methods }, HaveEach(http.MethodGet)))))
	Expect(largePlan.crdBodies).To(Equal(1))
	Expect(largeStatus.crdBodies).To(Equal(1))
	Expect(decode[fleet.Forecast](forecast).Groups).To(ConsistOf(
		And(HaveField("Clusters", HaveLen(3)), HaveField("Takeover", true), HaveField("Action", fleet.Update)),
		And(HaveField("Clusters", HaveLen(2)), HaveField("From", "openshift-operators"), HaveField("Removed", ConsistOf("Subscription volsync-product"))),
		And(HaveField("Clusters", HaveLen(2)), HaveField("Action", fleet.Install)),
	))
	Expect(status.Stdout).To(HavePrefix("volsync on 5 clusters:"))
	Expect(strings.Count(status.Stdout, "openshift-operators")).To(Equal(2))
})

var _ = It("lists ManagedClusterAddOns once for several addons, and reports no others", func(ctx SpecContext) {
	cluster := harness.Unique("busy")
	Expect(world.Register(ctx, cluster, nil)).To(Succeed())
	DeferCleanup(func(ctx SpecContext) error { return world.Detach(ctx, cluster) })
	for _, name := range []string{"first", "second", "third"} {
		world.Addon(name).On(cluster).Install()
	}

	status, seen := overheard("status", "--addon", "first", "--addon", "third")

	Expect(seen.addonLists).To(Equal(1))
	Expect(status.Stdout).To(And(ContainSubstring("first"), ContainSubstring("third"), Not(ContainSubstring("second"))))
})
