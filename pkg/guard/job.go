package guard

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// JobNamespace is where cleanup Jobs run. Every managed cluster has it, with the pull secret.
const JobNamespace = "open-cluster-management-agent-addon"

// jobID differs for every sweep, so that an earlier Job's verdict is never read as this one's.
func (r Record) jobID() manifest.ID {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%s/%d", r.Pinned.UID, r.Pinned.Marker, r.Round))
	return manifest.ID{Group: batchv1.GroupName, Kind: "Job", Namespace: JobNamespace, Name: fmt.Sprintf("berth-sweep-%x", sum[:6])}
}

// disarmedItems empty the Job's ClusterRole, and only read the rest, which the next phase then drops.
//
// Dropping them at once would not do. The work agent forgets what it applied if the spec changes
// before it has reported, and would leave such a Job running with its rights.
func (r Record) disarmedItems() ([]work.Item, error) {
	job := r.job()
	job.Spec = batchv1.JobSpec{}
	var items []work.Item
	for _, obj := range append(r.jobRights(), job) {
		treatment := work.Treatment{Strategy: &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly}}
		if role, isRole := obj.(*rbacv1.ClusterRole); isRole {
			role.Rules, treatment = nil, work.Treatment{}
		}
		item, err := work.TypedItem(obj, work.Namespace, treatment)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func (r Record) jobItems() ([]work.Item, error) {
	if r.Phase == Cancelling {
		return r.disarmedItems()
	}
	job, err := work.TypedItem(r.job(), work.Namespace, work.Treatment{
		Strategy: &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly},
		Feedback: append(work.JobFeedback(), workv1.JsonPath{Name: "verdict", Path: annotationPath(VerdictAnnotation)}),
	})
	if err != nil {
		return nil, err
	}
	items := []work.Item{job}
	for _, obj := range r.jobRights() {
		item, err := work.TypedItem(obj, work.Namespace, work.Treatment{})
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// jobRights let the Job list what is in the one namespace, delete that namespace, and annotate itself.
func (r Record) jobRights() []runtime.Object {
	name := r.jobID().Name
	kind := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
	}
	in := func(namespace string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }
	ref := func(kind string) rbacv1.RoleRef {
		return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: name}
	}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: JobNamespace, Name: name}}
	return []runtime.Object{
		&corev1.ServiceAccount{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"}, ObjectMeta: in(JobNamespace)},
		&rbacv1.ClusterRole{TypeMeta: kind("ClusterRole"), ObjectMeta: in(""), Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"namespaces"}, ResourceNames: []string{r.Namespace}, Verbs: []string{"get", "delete"}},
		}},
		&rbacv1.ClusterRoleBinding{TypeMeta: kind("ClusterRoleBinding"), ObjectMeta: in(""), RoleRef: ref("ClusterRole"), Subjects: subjects},
		&rbacv1.Role{TypeMeta: kind("Role"), ObjectMeta: in(r.Namespace), Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"list"}},
		}},
		&rbacv1.RoleBinding{TypeMeta: kind("RoleBinding"), ObjectMeta: in(r.Namespace), RoleRef: ref("Role"), Subjects: subjects},
		&rbacv1.Role{TypeMeta: kind("Role"), ObjectMeta: in(JobNamespace), Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{batchv1.GroupName}, Resources: []string{"jobs"}, ResourceNames: []string{name}, Verbs: []string{"patch"}},
		}},
		&rbacv1.RoleBinding{TypeMeta: kind("RoleBinding"), ObjectMeta: in(JobNamespace), RoleRef: ref("Role"), Subjects: subjects},
	}
}

// job has no TTL, because the work agent would create it again.
func (r Record) job() *batchv1.Job {
	name := r.jobID().Name
	pod := corev1.PodSpec{
		ServiceAccountName: name,
		RestartPolicy:      corev1.RestartPolicyNever,
		ImagePullSecrets:   []corev1.LocalObjectReference{{Name: PullSecret}},
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: []corev1.Container{{
			Name: "sweep", Image: r.Sweep.Image, Command: r.jobCommand(), Args: r.jobArgs(), Env: r.jobEnv(),
			Resources: corev1.ResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("64Mi")},
			},
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false),
				ReadOnlyRootFilesystem:   new(true),
				Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}},
	}
	if placement := r.Wish.NodePlacement; placement != nil {
		pod.NodeSelector, pod.Tolerations = placement.NodeSelector, placement.Tolerations
	}
	return &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: batchv1.SchemeGroupVersion.String(), Kind: "Job"},
		ObjectMeta: metav1.ObjectMeta{Namespace: JobNamespace, Name: name},
		Spec: batchv1.JobSpec{
			BackoffLimit:          new(int32(2)),
			ActiveDeadlineSeconds: new(max(1, int64(r.allowance().Seconds()))),
			Template:              corev1.PodTemplateSpec{Spec: pod},
		},
	}
}

func (r Record) jobCommand() []string {
	if r.Sweep.Command == "" {
		return nil
	}
	return []string{r.Sweep.Command}
}

func (r Record) jobArgs() []string {
	args := []string{
		"sweep",
		"--namespace=" + r.Namespace,
		"--marker=" + r.Pinned.Marker,
		"--uid=" + r.Pinned.UID,
		"--expires=" + r.Sweep.Expires.Format(time.RFC3339),
		"--patience=" + min(time.Minute, r.allowance()/4).String(),
		"--job=" + r.jobID().Name,
	}
	for _, leftover := range r.Sweep.Leftovers {
		args = append(args, "--leftover="+literal(leftover.Group+"/"+leftover.Kind+"/"+leftover.Name))
	}
	return args
}

func (r Record) jobEnv() []corev1.EnvVar {
	env := addon.ProxyEnv(r.Wish.Proxy)
	if len(r.Filled) > 0 {
		env = append(env, corev1.EnvVar{Name: FilledVariable, Value: literal(r.filledUIDs())})
	}
	return env
}

// literal stops the kubelet from expanding $(NAME).
func literal(text string) string {
	return strings.ReplaceAll(text, "$", "$$")
}
