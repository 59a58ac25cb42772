package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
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
	peakMemory   = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)
)

// manager is the process under test.
type manager struct {
	lab        *lab.Lab
	berth      string
	flags      []string
	kubeconfig string
	process    *lab.Process
}

func (m *manager) authorise(ctx context.Context) (err error) {
	if _, err = m.lab.Hub.Kubectl(ctx, account, "create", "-f", "-"); err == nil {
		m.kubeconfig, err = m.lab.Hub.KubeconfigFor(ctx, lab.HubNamespace, "bench")
	}
	return err
}

func (m *manager) start() (err error) {
	args := append([]string{"controller", "--kubeconfig", m.kubeconfig, "--health-probe-bind-address=0"}, m.flags...)
	m.process, err = m.lab.Run("berth", []string{"POD_NAMESPACE=" + lab.HubNamespace}, m.berth, args...)
	return err
}

func (m *manager) stop() error {
	process := m.process
	m.process = nil
	return process.Stop()
}

// proc reads what Linux says of the running manager. Elsewhere its figures are zero.
func (m *manager) proc(file string) string {
	if m.process == nil {
		return ""
	}
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", m.process.Pid(), file))
	return string(text)
}

func (m *manager) cpu() time.Duration {
	const userTime, systemTime, tick = 13, 14, 10 * time.Millisecond
	fields := strings.Fields(m.proc("stat"))
	if len(fields) <= systemTime {
		return 0
	}
	return time.Duration(number(fields[userTime])+number(fields[systemTime])) * tick
}

func (m *manager) peakMiB() int {
	return firstNumber(peakMemory, m.proc("status")) >> 10
}

func (m *manager) requests(ctx context.Context) (int, error) {
	metrics, err := m.lab.Hub.Kubectl(ctx, "", "get", "--raw", "/metrics")
	return firstNumber(requestCount, metrics), err
}

// command runs one of berth's other commands, which must succeed.
func (m *manager) command(ctx context.Context, stdin string, args ...string) error {
	cmd := exec.CommandContext(ctx, m.berth, append(args, "--kubeconfig", m.kubeconfig)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), os.Stderr
	return cmd.Run()
}

func firstNumber(pattern *regexp.Regexp, text string) int {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return number(match[1])
	}
	return 0
}

func number(text string) int {
	n, _ := strconv.ParseFloat(text, 64)
	return int(n)
}
