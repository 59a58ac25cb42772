package kubelet

import (
	"fmt"
	"hash/crc32"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// killedStatus is the exit status of a container that got SIGKILL.
const killedStatus = 137

// state is what has become of a Pod and all its containers.
type state struct {
	phase     corev1.PodPhase
	reason    string
	ready     bool
	container corev1.ContainerState
}

func pullFailed() state {
	return state{phase: corev1.PodPending, container: corev1.ContainerState{
		Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "The image cannot be pulled."},
	}}
}

func running(pod *corev1.Pod, ready bool) state {
	return state{phase: corev1.PodRunning, ready: ready, container: corev1.ContainerState{
		Running: &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp},
	}}
}

func exited(status int32) state {
	phase, reason := corev1.PodSucceeded, "Completed"
	if status != 0 {
		phase, reason = corev1.PodFailed, "Error"
	}
	return state{phase: phase, container: corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: status, Reason: reason, FinishedAt: metav1.Now()},
	}}
}

func evicted() state {
	s := exited(killedStatus)
	s.reason = "Evicted"
	return s
}

func (s state) statusOf(pod *corev1.Pod) corev1.PodStatus {
	status := *pod.Status.DeepCopy()
	status.Phase, status.Reason, status.StartTime = s.phase, s.reason, &pod.CreationTimestamp
	// Services get endpoints only for Pods with an address. Nothing dials it, and this range is never routed.
	status.PodIP = fmt.Sprintf("192.0.2.%d", 1+crc32.ChecksumIEEE([]byte(pod.UID))%254)
	status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	status.ContainerStatuses = nil
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses,
			corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: s.ready, State: s.container})
	}
	setCondition(&status, corev1.PodInitialized, true)
	setCondition(&status, corev1.ContainersReady, s.ready)
	setCondition(&status, corev1.PodReady, s.ready)
	if s.reason != "" {
		setCondition(&status, corev1.DisruptionTarget, true)
	}
	return status
}

func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, holds bool) {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if holds {
		condition.Status = corev1.ConditionTrue
	}
	i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	switch {
	case i < 0:
		status.Conditions = append(status.Conditions, condition)
	case status.Conditions[i].Status != condition.Status:
		status.Conditions[i] = condition
	}
}
