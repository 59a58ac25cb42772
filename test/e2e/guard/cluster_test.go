package guard_test

import (
	"fmt"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

const finalizer = "example.test/in-use"

// fates maps a namespace to the lab.Behaviour of its cleanup Job's Pods.
var fates sync.Map

func fateOf(pod *corev1.Pod) lab.Behaviour {
	if pod.Spec.Containers[0].Image == brokenImage {
		return lab.ImagePullBackOff
	}
	stored, _ := fates.Load(sweptBy(pod.Spec))
	fate, _ := stored.(lab.Behaviour)
	return fate
}

// sweptBy returns the namespace that a Pod is to sweep, or "".
func sweptBy(pod corev1.PodSpec) string {
	for _, arg := range pod.Containers[0].Args {
		if namespace, found := strings.CutPrefix(arg, "--namespace="); found {
			return namespace
		}
	}
	return ""
}

// stallSweep keeps the namespace's cleanup Job from starting until resumeSweep.
func stallSweep(namespace string) {
	fates.Store(namespace, lab.ImagePullBackOff)
}

func resumeSweep(namespace string) {
	fates.Delete(namespace)
}

func jobsFor(namespace string) func() ([]batchv1.Job, error) {
	return func() (jobs []batchv1.Job, err error) {
		var list batchv1.JobList
		err = world.Managed.Client.List(ctx, &list, client.InNamespace(guard.JobNamespace))
		for _, job := range list.Items {
			if sweptBy(job.Spec.Template.Spec) == namespace {
				jobs = append(jobs, job)
			}
		}
		return jobs, err
	}
}

// awaitJob returns the namespace's one cleanup Job.
func awaitJob(namespace string) batchv1.Job {
	GinkgoHelper()
	Eventually(jobsFor(namespace)).Should(HaveLen(1))
	return harness.Must(jobsFor(namespace))[0]
}

func podsIn(namespace string) func() ([]corev1.Pod, error) {
	return func() ([]corev1.Pod, error) {
		var list corev1.PodList
		err := world.Managed.Client.List(ctx, &list, client.InNamespace(namespace))
		return list.Items, err
	}
}

func readNamespace(name string) func() (*corev1.Namespace, error) {
	return harness.Get[corev1.Namespace](world.Managed, "", name)
}

func readConfigMap(namespace, name string) func() (*corev1.ConfigMap, error) {
	return harness.Get[corev1.ConfigMap](world.Managed, namespace, name)
}

// absent returns a function that reports whether the object is gone for good.
func absent[T any, P interface {
	*T
	client.Object
}](cluster *lab.Cluster, namespace, name string) func() bool {
	return func() bool {
		_, err := harness.Get[T, P](cluster, namespace, name)()
		return apierrors.IsNotFound(err)
	}
}

// witness reads an object now. The function that it returns fails unless that very object is still
// there, and is not being deleted.
func witness[P client.Object](read func() (P, error)) func(Gomega) {
	GinkgoHelper()
	Eventually(read).ShouldNot(BeNil())
	before := harness.Must(read)
	return func(g Gomega) {
		g.Expect(read()).To(And(HaveField("GetUID()", before.GetUID()), HaveField("GetDeletionTimestamp()", BeNil())),
			"%T %s should be intact", before, before.GetName())
	}
}

// endure checks the witnesses for a moment.
func endure(witnesses ...func(Gomega)) {
	GinkgoHelper()
	Consistently(func(g Gomega) {
		for _, intact := range witnesses {
			intact(g)
		}
	}, harness.Moment/3).Should(Succeed())
}

func createNamespace(name string) {
	GinkgoHelper()
	harness.Create(world.Managed, "apiVersion: v1\nkind: Namespace\nmetadata: {name: %s}", name)
}

func deleteNamespace(name string) {
	GinkgoHelper()
	Expect(world.Managed.Client.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})).To(Succeed())
}

func setFinalizers(namespace, configMap string, finalizers ...string) {
	GinkgoHelper()
	harness.Edit(world.Managed, readConfigMap(namespace, configMap), func(c *corev1.ConfigMap) { c.Finalizers = finalizers })
}

// discover asks for the cluster's types as the cleanup Job does. That answer learns of a new API
// later than a request for the API itself.
func discover() ([]*metav1.APIResourceList, error) {
	server, err := discovery.NewDiscoveryClientForConfig(world.Managed.Config)
	if err != nil {
		return nil, err
	}
	return server.ServerPreferredNamespacedResources()
}

// crd defines a namespaced kind Note in the group. metadata is added to its name.
func crd(group, metadata string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.%[1]s, %[2]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Note, plural: notes}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`, group, metadata)
}
