package fleet

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("The commands that choose a namespace", func(installed bool, want string) {
	w := newWorld(deployment)
	w.register("a", nil)
	if installed {
		w.install("a", true)
	}

	e, t := w.Live(w.addon, "a").Explain()

	Expect(t).NotTo(HaveOccurred())
	Expect(e.Levers[0].Commands).To(HaveExactElements(ContainSubstring(`"kind":"AddOnDeploymentConfig"`), MatchRegexp(want)))
},
	Entry("patch an addon that exists", true, `^kubectl patch managedclusteraddon demo -n a .*'\{"spec":\{"configs":\[.*"namespace":"a","name":"demo"\}\]\}\}'$`),
	Entry("create one that does not", false, `"kind":"ManagedClusterAddOn".*"spec":\{"configs":\[.*\]\}\}' \| kubectl create -n a -f -$`),
)
