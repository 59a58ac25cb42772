// Package kubelet stands in for a scheduler and a kubelet. It runs no container: it reports Pods as a
// kubelet would, and runs the cleanup Job's command as a local program under the Pod's ServiceAccount.
package kubelet

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/berth-addon/berth/test/lab/standin"
)

// Behaviour is what the Kubelet does with a Pod.
type Behaviour int

const (
	// Run makes the Pod ready. A Job's Pod runs to its end.
	Run Behaviour = iota
	// ImagePullBackOff keeps a Pod that has not started Pending.
	ImagePullBackOff
	// Unready keeps the Pod running but not ready. A Job's Pod does not finish.
	Unready
	// Evicted fails the Pod.
	Evicted
)

const (
	nodeName = "node1"
	// recheck is how soon a change of behaviour, or the end of a command, is noticed. It costs no request.
	recheck = 100 * time.Millisecond
	// evictionDelay keeps a ReplicaSet from replacing evicted Pods in a tight loop.
	evictionDelay = time.Second
)

// Credentials returns the path of a kubeconfig for a ServiceAccount.
type Credentials func(ctx context.Context, namespace, serviceAccount string) (string, error)

// Kubelet looks after every Pod of a cluster, whatever its node selector, on one Node.
type Kubelet struct {
	client      client.Client
	credentials Credentials
	logDir      string
	stop        func()

	mu        sync.Mutex
	berth     string
	behaviour func(*corev1.Pod) Behaviour
	sweeps    map[types.NamespacedName]sweep
}

// Start registers the Node and looks after Pods until Stop.
func Start(ctx context.Context, options standin.Options, credentials Credentials) (k *Kubelet, err error) {
	k = &Kubelet{credentials: credentials, logDir: filepath.Dir(options.LogPath), sweeps: map[types.NamespacedName]sweep{}}
	k.stop, err = standin.Start(ctx, options, cache.Options{}, func(mgr manager.Manager) error {
		k.client = mgr.GetClient()
		if err := k.client.Create(ctx, node()); err != nil {
			return err
		}
		return standin.Controller(mgr, "kubelet", 4).For(&corev1.Pod{}).Complete(reconcile.Func(k.reconcile))
	})
	return k, err
}

// Stop ends the Kubelet and the commands that it is running.
func (k *Kubelet) Stop() {
	k.stop()
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, s := range k.sweeps {
		s.process.Kill()
	}
}

// SetBerth names the program that runs for a Job whose arguments begin with "sweep".
// Until it is set, such a Pod cannot pull its image.
func (k *Kubelet) SetBerth(path string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.berth = path
}

// SetBehaviour decides what becomes of each Pod. It is asked again and again, from several goroutines,
// for as long as the Pod has not finished. Nil lets every Pod Run.
func (k *Kubelet) SetBehaviour(behaviour func(*corev1.Pod) Behaviour) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.behaviour = behaviour
}

func (k *Kubelet) behaviourOf(pod *corev1.Pod) Behaviour {
	k.mu.Lock()
	behaviour := k.behaviour
	k.mu.Unlock()
	if behaviour == nil {
		return Run
	}
	return behaviour(pod.DeepCopy())
}

func (k *Kubelet) reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	pod := &corev1.Pod{}
	err := k.client.Get(ctx, request.NamespacedName, pod)
	switch {
	case apierrors.IsNotFound(err):
		k.killSweep(request.NamespacedName)
	case err != nil:
	case pod.DeletionTimestamp != nil:
		err = k.remove(ctx, pod)
	case finished(pod):
	case pod.Spec.NodeName == "":
		err = k.client.SubResource("binding").Create(ctx, pod, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName},
		})
	default:
		if err = k.advance(ctx, pod); err == nil {
			return reconcile.Result{RequeueAfter: recheck}, nil
		}
	}
	return reconcile.Result{}, client.IgnoreNotFound(err)
}

func (k *Kubelet) advance(ctx context.Context, pod *corev1.Pod) error {
	switch k.behaviourOf(pod) {
	case ImagePullBackOff:
		if pod.Status.Phase != corev1.PodPending {
			return nil
		}
		return k.report(ctx, pod, pullFailed())
	case Unready:
		return k.report(ctx, pod, running(pod, false))
	case Evicted:
		if time.Since(pod.CreationTimestamp.Time) < evictionDelay {
			return nil
		}
		k.killSweep(client.ObjectKeyFromObject(pod))
		return k.report(ctx, pod, evicted())
	default:
		return k.run(ctx, pod)
	}
}

func (k *Kubelet) run(ctx context.Context, pod *corev1.Pod) error {
	if owner := metav1.GetControllerOf(pod); owner == nil || owner.Kind != "Job" {
		return k.report(ctx, pod, running(pod, true))
	}
	if args := pod.Spec.Containers[0].Args; len(args) == 0 || args[0] != "sweep" {
		return k.report(ctx, pod, exited(0))
	}
	state, err := k.runSweep(ctx, pod)
	if err != nil {
		return err
	}
	return k.report(ctx, pod, state)
}

func (k *Kubelet) remove(ctx context.Context, pod *corev1.Pod) error {
	k.killSweep(client.ObjectKeyFromObject(pod))
	// The Job controller may hold its finalizer until the Pod has finished.
	if !finished(pod) {
		if err := k.report(ctx, pod, exited(killedStatus)); err != nil {
			return err
		}
	}
	return k.client.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
}

func (k *Kubelet) report(ctx context.Context, pod *corev1.Pod, s state) error {
	status := s.statusOf(pod)
	if equality.Semantic.DeepEqual(status, pod.Status) {
		return nil
	}
	pod.Status = status
	return k.client.Status().Update(ctx, pod)
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func node() *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName, Labels: map[string]string{
			corev1.LabelHostname: nodeName, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
		}},
		Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	}
}
