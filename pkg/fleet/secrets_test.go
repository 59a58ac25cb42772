package fleet

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/work"
)

const repeating = `apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {dsn: "user=app password={{ .Values.password }};"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: agent}
spec:
  template:
    spec:
      containers:
      - name: agent
        image: registry.test/agent
        args: ["--password={{ .Values.password }}"]
        env: [{name: "OF_{{ .Values.password }}"}, {name: LOGIN, value: "app/{{ .Values.password }}"}]
`

func supplying(password string) addonv1.AddOnDeploymentConfigSpec {
	return addonv1.AddOnDeploymentConfigSpec{CustomizedVariables: []addonv1.CustomizedVariable{{Name: "password", Value: password}}}
}

var _ = Describe("A password that other objects repeat", func() {
	const container = "spec.template.spec.containers[agent]"
	var before *world
	fields := func(after *world) []Field {
		change := before.to(after)
		change.Diff = true
		groups := change.Predict(now).Groups
		Expect(groups).To(HaveExactElements(HaveField("Restarts", ConsistOf("Deployment agent"))))
		var found ObjectDiff
		Expect(groups[0].Diff).To(ContainElement(HaveField("Object", "Deployment agent"), &found))
		return found.Fields
	}

	BeforeEach(func() {
		before = newWorld(repeating)
		before.addon.Values, before.addon.Variables = map[string]any{"password": "first-sesame"}, map[string]string{"password": "password"}
	})

	It("is in neither side of a diff, which still names the fields", func() {
		before.install("a", true, before.config("a", "own", supplying("old-sesame"))...)
		after := before.edit()
		after.config("a", "own", supplying("new-sesame"))

		Expect(fields(after)).To(ConsistOf(
			Field{container + ".args[]", `"--password=(hidden)"`, ""}, Field{container + ".args[]", "", `"--password=(hidden)"`},
			Field{container + ".env[OF_(hidden)]", `{"name":"OF_(hidden)"}`, ""}, Field{container + ".env[OF_(hidden)]", "", `{"name":"OF_(hidden)"}`},
			Field{container + ".env[LOGIN].value", `"app/(hidden)"`, `"app/(hidden)"`}))
	})

	It("is hidden with its whole field when it came from an earlier definition", func() {
		before.install("a", true)
		before.addon.Values, before.planner = map[string]any{"password": "new-sesame"}, NewPlanner()

		Expect(fields(before)).To(ContainElement(Field{container + ".env[LOGIN].value", "(hidden)", `"app/(hidden)"`}))
	})
})

var _ = DescribeTable("A refusal in a status row", func(role work.Role, problem string) {
	w := newWorld(generating)
	w.install("a", true)
	for _, stored := range w.Works["a"] {
		if stored.Role() == work.Agent {
			stored.Labels[work.RoleLabel], stored.Entries[0].Failure = string(role), `Invalid value: "x-sesame-1"`
		}
	}

	Expect(w.Status([]string{"demo"}, nil)).To(HaveExactElements(HaveField("Problem", HaveSuffix(problem))))
},
	Entry("has no value of a Secret", work.Agent, `Invalid value: "x-(hidden)"`),
	Entry("is not that of a look", work.Look, "No manager has reported on this addon yet."),
)
