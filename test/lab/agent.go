package lab

import (
	"context"
	"errors"
	"path/filepath"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/berth-addon/berth/test/lab/standin/workagent"
)

// StopWorkAgent takes the managed cluster offline: the agent stops at once and forgets all that it had in memory.
// The ManagedCluster stays Available, as it does on a real hub until its lease runs out.
func (l *Lab) StopWorkAgent() {
	l.agentMu.Lock()
	defer l.agentMu.Unlock()
	if l.stopAgent != nil {
		l.stopAgent()
		l.stopAgent = nil
	}
}

// StartWorkAgent brings the managed cluster online, unless it is already. The agent applies every work afresh.
func (l *Lab) StartWorkAgent(ctx context.Context) error {
	l.agentMu.Lock()
	defer l.agentMu.Unlock()
	if l.Managed == nil {
		return errors.New("a lab started with HubOnly has no work agent")
	}
	if l.stopAgent != nil {
		return nil
	}
	kubeconfig, err := l.Managed.KubeconfigFor(ctx, agentNamespace, agentAccount)
	if err != nil {
		return err
	}
	if l.RealOCM {
		l.stopAgent, err = l.startRealAgent(ctx, kubeconfig)
	} else {
		l.stopAgent, err = l.startStandInAgent(ctx, kubeconfig)
	}
	return err
}

// ChangeHubURL restarts the work agent with a slash added to the hub's URL, or taken off again. To the agent that
// is another hub: each work gets a second AppliedManifestWork, and the first owns its objects until it is evicted.
func (l *Lab) ChangeHubURL(ctx context.Context) error {
	l.StopWorkAgent()
	l.agentMu.Lock()
	l.trailingSlash = !l.trailingSlash
	l.agentMu.Unlock()
	return l.StartWorkAgent(ctx)
}

// agentsHub returns the hub as the work agent knows it.
func (l *Lab) agentsHub() *Cluster {
	hub := &Cluster{Config: rest.CopyConfig(l.Hub.Config), Client: l.Hub.Client, lab: l, name: l.Hub.name}
	if l.trailingSlash {
		hub.Config.Host += "/"
	}
	return hub
}

func (l *Lab) startRealAgent(ctx context.Context, kubeconfig string) (stop func(), err error) {
	hubKubeconfig := filepath.Join(l.Dir, "hub-work-agent.kubeconfig")
	if err := l.agentsHub().writeKubeconfig(hubKubeconfig, l.keys.adminToken); err != nil {
		return nil, err
	}
	// The agent uses --kubeconfig only for its own events and health endpoint.
	p, err := l.startOCM(ctx, "work", "agent", "--kubeconfig="+l.Managed.Kubeconfig, "--namespace="+agentNamespace,
		"--spoke-kubeconfig="+kubeconfig, "--spoke-cluster-name="+ClusterName, "--agent-id="+workagent.ID,
		"--workload-source-driver=kube", "--workload-source-config="+hubKubeconfig,
		"--hub-kube-api-qps=500", "--hub-kube-api-burst=1000", "--status-sync-interval=500ms",
		"--appliedmanifestwork-eviction-grace-period="+l.options.EvictAfter.String())
	if err != nil {
		return nil, err
	}
	return p.Kill, nil
}

func (l *Lab) startStandInAgent(ctx context.Context, kubeconfig string) (stop func(), err error) {
	managed, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	managed.QPS, managed.WarningHandler, managed.UserAgent = -1, rest.NoWarnings{}, "work-agent"
	stop, err = workagent.Start(ctx, workagent.Options{
		Hub: l.agentsHub().standIn("work-agent"), Managed: managed, ClusterName: ClusterName, EvictAfter: l.options.EvictAfter,
	})
	if err == nil {
		l.onStop(stop)
	}
	return stop, err
}
