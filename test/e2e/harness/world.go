// Package harness is what the end-to-end suites share: a lab, the real manager under the rights that
// ACM grants, and the words in which a spec acts and looks. Its functions fail the running spec.
package harness

import (
	"context"
	_ "embed"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/test/lab"
)

//go:embed acm-rights.yaml
var acmRights string

// Moment is long enough for the manager and the work agent to do what they should not.
const Moment = 1500 * time.Millisecond

var (
	ctx    = context.Background()
	serial atomic.Int64
)

// Run runs a package's specs. The timeout only bounds a failure, so it allows for a busy machine.
func Run(t *testing.T, name string) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(3 * time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	SetDefaultConsistentlyDuration(Moment)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, name)
}

// World is a lab with the berth program.
type World struct {
	*lab.Lab
	Berth string
	// ManagerKubeconfig has the rights that ACM grants.
	ManagerKubeconfig string
}

// Start starts a lab that lasts as long as the calling node, which is normally BeforeSuite.
func Start(options lab.Options) *World {
	GinkgoHelper()
	berth, err := lab.BuildBerth(ctx)
	Expect(err).NotTo(HaveOccurred())
	l, err := lab.Start(ctx, options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(l.Stop)
	if l.Kubelet != nil {
		l.Kubelet.SetBerth(berth)
	}
	w := &World{Lab: l, Berth: berth}
	Create(l.Hub, "%s", acmRights)
	w.ManagerKubeconfig, err = l.Hub.KubeconfigFor(ctx, lab.HubNamespace, "manager")
	Expect(err).NotTo(HaveOccurred())
	return w
}

// Unique returns a name that no other spec has, so that none waits for another's namespace to go.
func Unique(prefix string) string {
	return fmt.Sprintf("%s-%d", prefix, serial.Add(1))
}

// Create creates the objects of a YAML text. It retries, since a kind may be only just installed.
func Create(cluster *lab.Cluster, format string, args ...any) {
	GinkgoHelper()
	objects, err := manifest.Decode(fmt.Appendf(nil, format, args...))
	Expect(err).NotTo(HaveOccurred())
	for _, obj := range objects {
		Eventually(func() error { return cluster.Client.Create(ctx, obj) }).Should(Succeed())
	}
}

// Kubectl runs kubectl as the administrator and returns what it printed.
func Kubectl(cluster *lab.Cluster, stdin string, args ...string) string {
	GinkgoHelper()
	out, err := cluster.Kubectl(ctx, stdin, args...)
	Expect(err).NotTo(HaveOccurred())
	return out
}

// Get returns a function for Eventually and Consistently that reads an object.
func Get[T any, P interface {
	*T
	client.Object
}](cluster *lab.Cluster, namespace, name string) func() (P, error) {
	return func() (P, error) {
		obj := P(new(T))
		return obj, cluster.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, obj)
	}
}

// Must returns what read does, and fails the spec on an error.
func Must[T any](read func() (T, error)) T {
	GinkgoHelper()
	value, err := read()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// Edit changes an object, and tries again when someone else was quicker.
func Edit[P client.Object](cluster *lab.Cluster, read func() (P, error), change func(P)) {
	GinkgoHelper()
	Eventually(func() error {
		obj, err := read()
		if err != nil {
			return err
		}
		change(obj)
		return cluster.Client.Update(ctx, obj)
	}).Should(Succeed())
}

// Offline stops the work agent until Online, or the end of the spec.
func (w *World) Offline() {
	w.StopWorkAgent()
	DeferCleanup(w.Online)
}

// Online starts the work agent, unless it is running.
func (w *World) Online() {
	GinkgoHelper()
	Expect(w.StartWorkAgent(ctx)).To(Succeed())
}

// Label gives the managed cluster these labels until the end of the spec.
func (w *World) Label(labels map[string]string) {
	GinkgoHelper()
	Expect(w.Register(ctx, lab.ClusterName, labels)).To(Succeed())
	DeferCleanup(func() error { return w.Register(ctx, lab.ClusterName, nil) })
}

// ReportOnFailure adds what the hub holds for a cluster to the report of a failed spec.
func (w *World) ReportOnFailure(cluster string) {
	if CurrentSpecReport().Failed() {
		state, _ := w.Hub.Kubectl(ctx, "", "get", "managedclusteraddons,manifestworks,events", "-n", cluster, "-o",
			`jsonpath={range .items[*]}{.kind} {.metadata.name} {.metadata.deletionTimestamp} {.metadata.annotations.berth\.dev/guard} {.message}{.status.conditions}{"\n"}{end}`)
		AddReportEntry("the hub", state)
	}
}
