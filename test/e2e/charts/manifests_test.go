package charts_test

import (
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var _ = Describe("a bare manifest folder", func() {
	var (
		monitor   harness.Addon
		namespace string
		// pods maps an app label to the behaviour of its Pods.
		pods *sync.Map
	)
	BeforeEach(func() {
		monitor, namespace = world.Addon("monitor"), harness.Unique("team")
		behaviours := &sync.Map{}
		behave(func(pod *corev1.Pod) lab.Behaviour {
			behaviour, _ := behaviours.LoadOrStore(pod.Labels["app"], lab.Run)
			return behaviour.(lab.Behaviour)
		})
		pods = behaviours
	})

	It("is relocated from the namespace that it was written for, which is also its default", func() {
		binding := harness.Get[rbacv1.ClusterRoleBinding](world.Managed, "", "monitor")
		config := monitor.InstallIn(namespace)
		Expect(settings(namespace)()).To(HaveField("Data", map[string]string{"store": "http://store." + namespace + ".svc:9000", "title": "watchtower"}))
		Expect(binding()).To(HaveField("Subjects", ConsistOf(HaveField("Namespace", namespace))))
		Expect(world.Exists("watchtower")()).To(BeFalse())
		Expect(monitor.WorkNames()).NotTo(ContainElement(ContainSubstring(".rights.")), "its kinds need no extra rights")

		config.Patch("{agentInstallNamespace: null}")
		monitor.AwaitIn("watchtower")
		Eventually(binding).Should(HaveField("Subjects", ConsistOf(HaveField("Namespace", "watchtower"))))
		monitor.AwaitDeleted(namespace)
	})

	It("is Available only when its DaemonSet and StatefulSet are ready and its Job is complete", func() {
		awaitUnready := func(kind, name, why string) {
			GinkgoHelper()
			Eventually(monitor.MCA).Should(HaveField("Status.Conditions", ContainElement(And(
				HaveField("Type", "Available"), HaveField("Status", metav1.ConditionFalse),
				HaveField("Message", ContainSubstring("%s %s/%s %s; it uses registry.test/", kind, namespace, name, why))))))
		}
		pods.Store("seed", lab.Unready)
		monitor.Install(world.NewConfig("{agentInstallNamespace: %s}", namespace))
		awaitUnready("Job", "seed", "has not completed")
		pods.Store("seed", lab.Run)
		monitor.AwaitIn(namespace)

		pods.Store("probe", lab.Unready)
		awaitUnready("DaemonSet", "probe", "has no ready Pod")
		pods.Store("probe", lab.Run)
		pods.Store("store", lab.Unready)
		awaitUnready("StatefulSet", "store", "has no ready Pod")
		pods.Store("store", lab.Run)
		monitor.AwaitIn(namespace)
	})

	It("is Degraded when its Job has failed", func() {
		pods.Store("seed", lab.Evicted)
		monitor.Install(world.NewConfig("{agentInstallNamespace: %s}", namespace))
		Eventually(monitor.Console).Should(HavePrefix("Degraded: Job %s/seed has failed (BackoffLimitExceeded);", namespace))
	})
})
