package charts_test

import (
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

// countHooks returns a function that says how many Pods the kubelet has been given for each hook in the namespace.
func countHooks(namespace string) func() map[string]int {
	var pods sync.Map
	behave(func(pod *corev1.Pod) lab.Behaviour {
		if hook := pod.Labels["hook"]; hook != "" && pod.Namespace == namespace {
			pods.Store(pod.UID, hook)
		}
		return lab.Run
	})
	return func() map[string]int {
		runs := map[string]int{}
		for _, hook := range pods.Range {
			runs[hook.(string)]++
		}
		return runs
	}
}

var _ = It("runs install and upgrade hooks once per change, delete hooks on an uninstall, and test hooks never", func() {
	ledger, namespace := world.Addon("ledger"), harness.Unique("team")
	runs := countHooks(namespace)
	config := ledger.InstallIn(namespace)
	Expect(runs()).To(Equal(map[string]int{"install": 1, "both": 1}))

	By("changing a value")
	config.Patch(`{customizedVariables: [{name: schema, value: "2"}]}`)
	upgraded := map[string]int{"install": 1, "both": 2, "upgrade": 1}
	Eventually(runs).Should(Equal(upgraded))
	ledger.AwaitIn(namespace)

	By("restarting the manager and the work agent")
	restartManager()
	reapply(namespace)
	Consistently(runs).Should(Equal(upgraded))

	By("changing it back")
	config.Patch("{customizedVariables: null}")
	reverted := map[string]int{"install": 1, "both": 3, "upgrade": 2}
	Eventually(runs).Should(Equal(reverted))

	By("uninstalling")
	ledger.Uninstall()
	ledger.AwaitDeleted(namespace)
	reverted["delete"] = 1
	Expect(runs()).To(Equal(reverted))
})
