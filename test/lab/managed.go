package lab

import (
	"context"

	"github.com/berth-addon/berth/test/lab/standin/kubelet"
)

type (
	// Kubelet stands in for the managed cluster's scheduler and kubelet.
	Kubelet = kubelet.Kubelet
	// Behaviour is what the Kubelet does with a Pod.
	Behaviour = kubelet.Behaviour
)

// The behaviours of a Pod.
const (
	Run              = kubelet.Run
	ImagePullBackOff = kubelet.ImagePullBackOff
	Unready          = kubelet.Unready
	Evicted          = kubelet.Evicted
)

// managedControllers are those that make or remove something in an addon's namespace.
var managedControllers = []string{
	"garbagecollector", "namespace", "clusterrole-aggregation",
	"serviceaccount", "serviceaccount-token", "root-ca-cert-publisher",
	"deployment", "replicaset", "daemonset", "statefulset", "job", "ttl-after-finished",
	"endpoint", "endpointslice", "pvc-protection", "pv-protection",
}

func (l *Lab) startManaged(ctx context.Context) (err error) {
	if l.Managed, err = l.startCluster(ctx, "managed"); err != nil {
		return err
	}
	crds, err := readCRDs(ctx, "work/v1/appliedmanifestworks")
	if err != nil {
		return err
	}
	if err := l.Managed.installCRDs(ctx, crds); err != nil {
		return err
	}
	if err := l.Managed.ensure(ctx, append(agentRights(), namespaceNamed(AddonNamespace))...); err != nil {
		return err
	}
	if err := l.Managed.startControllers(ctx, managedControllers...); err != nil {
		return err
	}
	if l.options.RealNodes {
		return until(ctx, l.agentHasRights)
	}
	if l.Kubelet, err = kubelet.Start(ctx, l.Managed.standIn("kubelet"), l.Managed.KubeconfigFor); err != nil {
		return err
	}
	l.onStop(l.Kubelet.Stop)
	return until(ctx, l.agentHasRights)
}
