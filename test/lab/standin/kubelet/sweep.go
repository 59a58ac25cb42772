package kubelet

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab/internal/process"
)

// sweep is the one run of a cleanup Pod's command.
type sweep struct {
	pod     types.UID
	process *process.Process
}

// runSweep starts the Pod's command unless it has been started, and says how it is doing.
func (k *Kubelet) runSweep(ctx context.Context, pod *corev1.Pod) (state, error) {
	k.mu.Lock()
	berth, s := k.berth, k.sweeps[client.ObjectKeyFromObject(pod)]
	k.mu.Unlock()

	if s.pod != pod.UID {
		if berth == "" {
			return pullFailed(), nil
		}
		return running(pod, true), k.startSweep(ctx, pod, berth)
	}
	select {
	case <-s.process.Done():
		return exited(exitStatus(s.process.Wait())), nil
	default:
		return running(pod, true), nil
	}
}

func (k *Kubelet) startSweep(ctx context.Context, pod *corev1.Pod, berth string) error {
	key, container := client.ObjectKeyFromObject(pod), pod.Spec.Containers[0]
	k.killSweep(key) // An earlier Pod may have had this name.

	kubeconfig, err := k.credentials(ctx, pod.Namespace, pod.Spec.ServiceAccountName)
	if err != nil {
		return err
	}
	var env []string
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			env = append(env, variable.Name+"="+variable.Value)
		}
	}
	logPath := filepath.Join(k.logDir, fmt.Sprintf("pod-%s.log", pod.Name))
	p, err := process.Start(logPath, append(env, "KUBECONFIG="+kubeconfig), berth, container.Args...)
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.sweeps[key] = sweep{pod: pod.UID, process: p}
	return nil
}

func (k *Kubelet) killSweep(key types.NamespacedName) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if s, started := k.sweeps[key]; started {
		s.process.Kill()
		delete(k.sweeps, key)
	}
}

func exitStatus(err error) int32 {
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return int32(exit.ExitCode())
	}
	return killedStatus
}
