package work_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/work"
)

// report is what a cluster says of an object, by the start of each question's name.
type report map[string]string

// holder is an agent work of one object, written as the planner would.
type holder struct {
	work *workv1.ManifestWork
	site work.Site
}

func (h *holder) write(item work.Item) *holder {
	h.site.Addon = "agent"
	return h.put(item.Yielding(h.site))
}

// put writes the item as it is. The status stays, as on a hub.
func (h *holder) put(item work.Item) *holder {
	d := desired(work.Agent, "0", []work.Item{item})
	if h.work == nil {
		h.work = created(d)
	} else if write, needed := d.WriteOver(work.Observe(h.work)); needed {
		h.work.ObjectMeta, h.work.Spec = write.Work.ObjectMeta, write.Work.Spec
		h.work.Generation++
	}
	h.site = work.Site{Held: work.Observe(h.work).Entries[0]}
	return h
}

func (h *holder) answer(said report) *holder {
	status := &answered(h.work).Status.ResourceStatus.Manifests[0]
	values := report{"Stamp": h.site.Held.Object().GetAnnotations()["berth.dev/stamp"]}
	for _, path := range h.item().Feedback {
		for start, text := range said {
			if strings.HasPrefix(path.Name, start) {
				values[path.Name] = text
			}
		}
	}
	for name, text := range values {
		status.StatusFeedbacks.Values = append(status.StatusFeedbacks.Values, workv1.FeedbackValue{Name: name, Value: workv1.FieldValue{String: &text}})
	}
	if failure := said["failure"]; failure != "" {
		status.Conditions[0].Status, status.Conditions[0].Message = metav1.ConditionFalse, failure
	}
	h.site.Held = work.Observe(h.work).Entries[0]
	return h
}

func (h *holder) item() work.Item {
	return work.Observe(h.work).Held(h.site.Held)
}

// String names the strategy or the field manager's suffix, and the fields in question that the manifest has.
func (h *holder) String() string {
	text := "update"
	if strategy := h.item().Strategy; strategy != nil {
		text = "apply" + strings.TrimPrefix(strategy.ServerSideApply.FieldManager, "work-agent-berth-agent")
	}
	fields := h.site.Held.Object().Object
	spec, _ := fields["spec"].(map[string]any)
	for _, name := range []string{"replicas", "imagePullSecrets", "automountServiceAccountToken"} {
		for _, in := range []map[string]any{fields, spec} {
			if value, has := in[name]; has {
				text += " " + strings.ReplaceAll(fmt.Sprint(value), "map[name:", "[")
			}
		}
	}
	return text
}

// rested installs the item on a cluster that always says the same.
func rested(item work.Item, said report) *holder {
	return new(holder).write(item).answer(said).write(item).answer(said)
}

func looked(item work.Item, said report, adopted bool) *holder {
	item.Feedback = append(work.ScaleFeedback(), item.Feedback[0])
	return &holder{site: work.Site{Found: new(holder).put(item).answer(said).site.Held, Adopted: adopted}}
}

func workloadOf(kind, spec, container string) addon.Object {
	return object("apps/v1 "+kind, "engine", `"spec":{`+spec+`"template":{"spec":{"containers":[{"name":"engine"`+container+`}]}}}`)
}

var _ = Describe("Yielding", func() {
	const two, debug = `"replicas":2,`, `,"env":[{"name":"DEBUG"}]`
	var (
		autoscaler = object("autoscaling/v2 HorizontalPodAutoscaler", "engine", `"spec":{"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"engine"}}`)
		keda       = object("keda.sh/v1alpha1 ScaledObject", "engine", `"spec":{"scaleTargetRef":{"name":"engine"}}`)

		fixed, fixedPlain     = encode(workloadOf("Deployment", two, debug))[0], encode(workloadOf("Deployment", two, ""))[0]
		unsized, unsizedPlain = encode(workloadOf("Deployment", "", debug))[0], encode(workloadOf("Deployment", "", ""))[0]
		targeted              = encode(workloadOf("Deployment", two, debug), autoscaler)[0]
		daemons, daemonsPlain = encode(workloadOf("DaemonSet", "", debug))[0], encode(workloadOf("DaemonSet", "", ""))[0]

		scaled   = report{"WantedReplicas": "5", "ScaledBy": "kube-controller-manager"}
		byHand   = report{"WantedReplicas": "5", "ScaledBy": "kubectl"}
		injected = report{"WantedReplicas": "2", "PodPullSecret": "mirror"}
	)
	keda.SetNamespace("team-blue")

	DescribeTable("comes to rest",
		func(item work.Item, said report, want string) {
			h := rested(item, said)
			generation := h.work.Generation
			Expect(h.write(item).String()).To(Equal(want))
			Expect(h.work.Generation).To(Equal(generation))
		},
		Entry("with fixed replicas", fixed, report{"WantedReplicas": "2"}, "update 2"),
		Entry("with fixed replicas that a person has scaled", fixed, byHand, "update 2"),
		Entry("with fixed replicas that an autoscaler has scaled", fixed, scaled, "apply.unscaled"),
		Entry("with the name of an autoscaler that has gone", fixed, report{"WantedReplicas": "2", "ScaledBy": "kube-controller-manager"}, "update 2"),
		Entry("without replicas", unsized, byHand, "apply.unscaled"),
		Entry("with null replicas", encode(workloadOf("StatefulSet", `"replicas":null,`, ""))[0], byHand, "apply.unscaled"),
		Entry("as a ReplicaSet", encode(workloadOf("ReplicaSet", two, ""))[0], scaled, "apply.unscaled"),
		Entry("with the source's autoscaler", targeted, report{}, "apply.unscaled"),
		Entry("with the source's ScaledObject", encode(workloadOf("Deployment", two, ""), keda)[0], report{}, "apply.unscaled"),
		Entry("with an autoscaler of another kind's namesake", encode(workloadOf("StatefulSet", two, ""), autoscaler)[0], report{}, "update 2"),
		Entry("with an injected pull secret", fixed, injected, "apply.whole 2"),
		Entry("as a DaemonSet", daemons, report{}, "update"),
		Entry("with a field that only Update tolerates", unsized, report{"failure": "failed to create typed patch object"}, "update"),
	)

	It("starts an autoscaled workload with the source's replicas, which its render keeps", func() {
		Expect(new(holder).write(targeted).write(targeted).String()).To(Equal("update 2"))
		Expect(string(targeted.Beside(rested(targeted, scaled).site.Held).Raw)).NotTo(ContainSubstring("replicas"))
		Expect(fixed.Beside(rested(targeted, scaled).site.Held).Raw).To(Equal(fixed.Raw))
	})

	It("leaves a workload with agentWrites as it is", func() {
		obj := workloadOf("Deployment", "", "")
		obj.AgentWrites = []string{".spec.paused"}
		item := encode(obj)[0]
		Expect(rested(item, scaled).item().Digest).To(Equal(item.Digest))
	})

	DescribeTable("writes a change of an autoscaled workload",
		func(spec, container, want string) {
			const ports = `,"args":["a","b"],"ports":[{"containerPort":80}]`
			next := encode(workloadOf("Deployment", spec, strings.ReplaceAll(container, "PORTS", ports)))[0]
			h := rested(encode(workloadOf("Deployment", "", ports+debug))[0], scaled)
			Expect(h.write(next).String()).To(Equal(want))
			Expect(h.write(next).String()).To(Equal(want), "until it is acknowledged")
			Expect(h.answer(scaled).write(next).String()).To(Equal("apply.unscaled"))
		},
		Entry("that adds a field", `"paused":true,`, "PORTS"+debug, "apply.unscaled"),
		Entry("that adds a variable and a value", "", `PORTS,"env":[{"name":"A"},{"name":"DEBUG","value":"1"}]`, "apply.unscaled"),
		Entry("that shortens a list of scalars", "", `,"args":["c"],"ports":[{"containerPort":80}]`+debug, "apply.unscaled"),
		Entry("that drops a field", "", "PORTS", "update 5"),
		Entry("that sets a field to null", "", `PORTS,"env":null`, "update 5"),
		Entry("that renames a variable", "", `PORTS,"env":[{"name":"TRACE"}]`, "update 5"),
		Entry("that changes a port", "", `,"args":["a"],"ports":[{"containerPort":81}]`+debug, "update 5"),
		Entry("that changes the rollout strategy", `"strategy":{"type":"Recreate"},`, "PORTS"+debug, "update 5"),
	)

	It("drops a scalar with Update too", func() {
		paused := encode(workloadOf("Deployment", `"paused":true,`, debug))[0]
		Expect(rested(paused, scaled).write(unsized).String()).To(Equal("update 5"))
	})

	It("puts off a drop until the cluster has reported the replicas", func() {
		h := rested(unsized, report{}).write(unsizedPlain)
		Expect(h.String()).To(Equal("apply.unscaled"))
		Expect(h.site.Held.Body()).To(ContainSubstring("DEBUG"))
		Expect(h.answer(scaled).write(unsizedPlain).String()).To(Equal("update 5"))
	})

	It("keeps replicas with the cluster's autoscaler until a person scales", func() {
		h := rested(fixed, scaled)
		Expect(h.site.Held.ScaleNotice()).To(ContainSubstring("An autoscaler on the cluster sets the replicas of Deployment team-blue/engine."))
		Expect(h.write(fixedPlain).answer(report{"WantedReplicas": "5"}).write(fixedPlain).String()).To(Equal("apply.unscaled"))
		Expect(h.answer(byHand).write(fixedPlain).String()).To(Equal("update 2"))
		Expect(h.site.Held.ScaleNotice()).To(BeEmpty())
	})

	It("takes the replicas back when the source drops its autoscaler, whose name the feedback still has", func() {
		Expect(rested(targeted, scaled).write(fixed).write(fixed).String()).To(Equal("update 2"))
	})

	It("goes back to a backup with the replicas of now", func() {
		h := rested(fixedPlain, scaled)
		backup := work.Restore(h.item().Store())
		h.write(fixed).answer(report{"WantedReplicas": "7", "ScaledBy": "kube-controller-manager"})
		Expect(h.write(backup).String()).To(Equal("update 7"))
		Expect(h.answer(scaled).write(backup).String()).To(Equal("apply.unscaled"))
	})

	It("goes back to an adopted workload with Update, since its content has changed", func() {
		h := looked(daemonsPlain, report{}, true).write(daemonsPlain).answer(report{})
		backup := work.Restore(h.item().Store())
		Expect(h.write(daemons).answer(report{}).write(backup).String()).To(Equal("update"))
	})

	DescribeTable("takes over what a look has found",
		func(item, changed work.Item, said report, adopted bool, want, thereafter string) {
			h := looked(item, said, adopted).write(item)
			Expect(h.String()).To(Equal(want))
			Expect(h.answer(said).write(item).String()).To(Equal(want))
			Expect(h.write(changed).String()).To(Equal(thereafter))
		},
		Entry("from Helm", fixed, fixedPlain, byHand, true, "apply.whole 2", "update 2"),
		Entry("from Helm, as a DaemonSet", daemons, daemonsPlain, report{}, true, "apply.whole", "update"),
		Entry("from Helm, with an autoscaler", fixed, fixedPlain, scaled, true, "apply.unscaled", "update 5"),
		Entry("after a restore", fixed, fixedPlain, byHand, false, "update 2", "update 2"),
		Entry("after a restore, once adopted", fixed, fixedPlain, report{"AppliedBy": "work-agent-berth-agent.whole"}, false, "apply.whole 2", "update 2"),
		Entry("after a restore, with the source's autoscaler", targeted, unsizedPlain, byHand, false, "apply.unscaled", "update 5"),
	)

	DescribeTable("judges a workload that is being scaled up",
		func(item work.Item, change report, healthy bool) {
			said := report{"WantedReplicas": "5", "ScaledBy": "keda", "Generation": "2", "ObservedGeneration": "2", "Replicas": "5", "UpdatedReplicas": "5", "ReadyReplicas": "1"}
			for name, text := range change {
				said[name] = text
			}
			faultless := rested(item, said).site.Held.Health() == work.Health{}
			Expect(faultless).To(Equal(healthy))
		},
		Entry("by an autoscaler", unsized, nil, true),
		Entry("by an autoscaler, as a StatefulSet", encode(workloadOf("StatefulSet", "", ""))[0], nil, true),
		Entry("by a person", unsized, report{"ScaledBy": "kubectl"}, false),
		Entry("with no ready Pod", unsized, report{"ReadyReplicas": "0"}, false),
		Entry("with an old Pod", unsized, report{"UpdatedReplicas": "4"}, false),
		Entry("in a rollout", unsized, report{"Progress": "ReplicaSetUpdated"}, false),
	)

	Describe("a ServiceAccount", func() {
		const vendor = `"imagePullSecrets":[{"name":"vendor"}]`
		account := func(fields string) work.Item { return encode(object("v1 ServiceAccount", "engine", fields))[0] }

		DescribeTable("is applied once when Update cannot change it",
			func(before, after, last, want string) {
				said, next := report{"LastPullSecret": last}, account(after)
				h := rested(account(before), said)
				Expect(h.String()).To(HavePrefix("update"))
				Expect(h.write(next).String()).To(Equal(want))
				Expect(h.write(next).String()).To(Equal(want), "until it is acknowledged")
				Expect(h.answer(said).write(next).String()).To(HavePrefix("update"))
				Expect(h.site.Held.Body()).To(Equal(string(next.Raw)))
			},
			Entry("not for a label", vendor, vendor+`,"metadata":{"labels":{"a":"b"}}`, "injected", "update [[vendor]]"),
			Entry("for a first pull secret", "", vendor, "", "apply [[vendor]]"),
			Entry("for another", vendor, `"imagePullSecrets":[{"name":"other"}]`, "vendor", "apply [[other]]"),
			Entry("for another, beside an injected one", vendor, `"imagePullSecrets":[{"name":"other"}]`, "injected", "apply [[other] [injected]]"),
			Entry("for none", vendor, "", "vendor", "apply []"),
			Entry("for no automount", `"automountServiceAccountToken":false`, "", "injected", "apply <nil>"),
		)

		It("goes from an earlier release's apply straight to Update", func() {
			released := account(vendor)
			released.Feedback = nil
			Expect(new(holder).put(released).answer(report{}).write(account(vendor)).String()).To(Equal("update [[vendor]]"))
		})

		It("is applied if it is one that Kubernetes creates", func() {
			Expect(new(holder).write(encode(object("v1 ServiceAccount", "default", vendor))[0]).String()).To(Equal("apply [[vendor]]"))
		})

		DescribeTable("that a look has found is applied only if it lacks something",
			func(status metav1.ConditionStatus, want string) {
				rule, asked := work.PullSecretsRule(account(vendor))
				Expect(asked).To(BeTrue())
				w := new(holder).put(account(vendor)).answer(report{}).work
				conditions := &w.Status.ResourceStatus.Manifests[0].Conditions
				*conditions = append(*conditions, metav1.Condition{Type: rule.Condition, Status: status, Reason: workv1.ConditionRuleEvaluated})
				h := &holder{site: work.Site{Found: work.Observe(w).Entries[0]}}
				Expect(h.write(account(vendor)).String()).To(Equal(want))
			},
			Entry(nil, metav1.ConditionTrue, "update [[vendor]]"),
			Entry(nil, metav1.ConditionFalse, "apply [[vendor]]"),
		)
	})
})
