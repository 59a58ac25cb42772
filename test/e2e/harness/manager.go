package harness

import (
	"bytes"
	"os"
	"os/exec"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab"
)

// SweepImage is the image that managers give their cleanup Jobs. The lab's kubelet pulls nothing.
const SweepImage = "registry.test/berth:test"

// Manager is a `berth controller` that a spec can stop, kill and start again.
type Manager struct {
	*lab.Process
	world *World
	args  []string
}

// StartManager runs the manager until the end of the calling node. args add to, or override, flags
// that suit a lab.
func (w *World) StartManager(args ...string) *Manager {
	GinkgoHelper()
	m := &Manager{world: w, args: slices.Concat([]string{
		"controller", "--kubeconfig", w.ManagerKubeconfig, "--sweep-image", SweepImage, "--charts-dir=", "--zap-log-level=debug",
		"--health-probe-bind-address=0",
	}, args)}
	m.Start()
	DeferCleanup(func() {
		_ = m.Stop() // It may have been killed on purpose.
	})
	return m
}

// Start runs the manager again after Stop or Crash.
func (m *Manager) Start() {
	GinkgoHelper()
	var err error
	m.Process, err = m.world.Run(Unique("berth"), []string{"POD_NAMESPACE=" + lab.HubNamespace}, m.world.Berth, m.args...)
	Expect(err).NotTo(HaveOccurred())
}

// Down stops the manager cleanly, once it leads.
func (m *Manager) Down() {
	GinkgoHelper()
	Eventually(m.Log).Should(ContainSubstring("Starting workers"))
	Expect(m.Stop()).To(Succeed())
}

// Crash kills the manager, and removes its lease so that the next one need not wait for it to expire.
func (m *Manager) Crash() {
	GinkgoHelper()
	m.Kill()
	Expect(m.world.Hub.Client.DeleteAllOf(ctx, &coordinationv1.Lease{}, client.InNamespace(lab.HubNamespace))).To(Succeed())
}

// ReportOnFailure adds the end of the manager's log to the report of a failed spec. Call it in AfterEach.
func (m *Manager) ReportOnFailure() {
	if CurrentSpecReport().Failed() {
		log := m.Log()
		AddReportEntry("manager's log", log[max(0, len(log)-6000):])
	}
}

// Outcome is how a command ended.
type Outcome struct {
	Stdout, Stderr string
	Status         int
}

// Command runs berth as the hub's administrator, unless args name another kubeconfig.
func (w *World) Command(args ...string) Outcome {
	GinkgoHelper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(w.Berth, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "KUBECONFIG="+w.Hub.Kubeconfig), &stdout, &stderr
	err := cmd.Run()
	Expect(cmd.ProcessState).NotTo(BeNil(), "berth did not start: %v", err)
	return Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}
