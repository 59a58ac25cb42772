package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth-addon/berth/test/lab"
)

// account gives the manager a FlowSchema of its own, through which the API server counts its
// requests. Those for its lease are left out.
const account = `apiVersion: v1
kind: ServiceAccount
metadata: {name: bench, namespace: open-cluster-management}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: bench}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: bench, namespace: open-cluster-management}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: bench}
spec:
  matchingPrecedence: 10
  priorityLevelConfiguration: {name: exempt}
  rules:
    - subjects: [{kind: ServiceAccount, serviceAccount: {name: bench, namespace: open-cluster-management}}]
      resourceRules:
        - verbs: [get, list, create, update, patch, delete]
          apiGroups: ["", addon.open-cluster-management.io, cluster.open-cluster-management.io, work.open-cluster-management.io]
          resources: ["*"]
          namespaces: ["*"]
          clusterScope: true
`

var (
	requestCount = regexp.MustCompile(`(?m)^apiserver_flowcontrol_dispatched_requests_total\{flow_schema="bench".* (\S+)$`)
	serverCPU    = regexp.MustCompile(`(?m)^process_cpu_seconds_total (\S+)$`)
	peakMemory   = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)
)

// manager is the process under test.
type manager struct {
	lab     *lab.Lab
	program string
	// addons are the flags that name the addons.
	addons, flags []string
	kubeconfig    string
	process       *lab.Process
}

func (m *manager) authorise(ctx context.Context) (err error) {
	if _, err = m.lab.Hub.Kubectl(ctx, account, "create", "-f", "-"); err == nil {
		m.kubeconfig, err = m.lab.Hub.KubeconfigFor(ctx, lab.HubNamespace, "bench")
	}
	return err
}

func (m *manager) start() (err error) {
	args := slices.Concat([]string{"controller", "--health-probe-bind-address=0", "--leader-election-namespace", lab.HubNamespace}, m.addons, m.flags)
	m.process, err = m.lab.Run("manager", []string{"KUBECONFIG=" + m.kubeconfig, "POD_NAMESPACE=" + lab.HubNamespace}, m.program, args...)
	return err
}

func (m *manager) stop() error {
	process := m.process
	m.process = nil
	return process.Stop()
}

// proc reads what Linux says of the running manager, and of each process that it has started. Elsewhere the figures are zero.
func (m *manager) proc(file string) (texts []string) {
	if m.process == nil {
		return nil
	}
	pids := []string{strconv.Itoa(m.process.Pid())}
	lists, _ := filepath.Glob(filepath.Join("/proc", pids[0], "task/*/children"))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		pids = append(pids, strings.Fields(string(text))...)
	}
	for _, pid := range pids {
		if text, err := os.ReadFile(filepath.Join("/proc", pid, file)); err == nil {
			texts = append(texts, string(text))
		}
	}
	return texts
}

func (m *manager) cpu() (used time.Duration) {
	// These fields are the user and the system time of a process, and then those of its children that have ended.
	const first, last, tick = 13, 16, 10 * time.Millisecond
	for _, stat := range m.proc("stat") {
		for i, field := range strings.Fields(stat) {
			if i >= first && i <= last {
				used += time.Duration(number(field)) * tick
			}
		}
	}
	return used
}

func (m *manager) peakMiB() float64 {
	var kib float64
	for _, status := range m.proc("status") {
		kib += firstNumber(peakMemory, status)
	}
	return kib / 1024
}

// load is what the API server has done so far: the manager's requests, and the seconds of CPU for everyone's.
type load struct {
	requests, cpu float64
}

func (m *manager) load(ctx context.Context) (load, error) {
	metrics, err := m.lab.Hub.Kubectl(ctx, "", "get", "--raw", "/metrics")
	return load{requests: firstNumber(requestCount, metrics), cpu: firstNumber(serverCPU, metrics)}, err
}

// command runs one of berth's other commands, which must succeed.
func (m *manager) command(ctx context.Context, stdin string, args ...string) error {
	cmd := exec.CommandContext(ctx, m.program, append(args, "--kubeconfig", m.kubeconfig)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), os.Stderr
	return cmd.Run()
}

func firstNumber(pattern *regexp.Regexp, text string) float64 {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return number(match[1])
	}
	return 0
}

func number(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64)
	return n
}
