package contract_test

import (
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/look"
	record "github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/lab"
)

// looking writes the probes that ask returns, as the planner does, until none of its sightings is pending.
func looking(ask func(look.Report) []look.Sighting) (sightings []look.Sighting, w *workv1.ManifestWork) {
	GinkgoHelper()
	desired := work.Desired{Cluster: lab.ClusterName, Name: unique("look"), Addon: "agent", Role: work.Look}
	var seen *work.Seen
	Eventually(func(g Gomega) {
		var probes []look.Probe
		if w != nil {
			live, err := stored(hub, w)()
			g.Expect(err).NotTo(HaveOccurred())
			seen = work.Observe(live)
			g.Expect(seen.Answered).To(BeTrue())
		}
		sightings = ask(look.Read(seen))
		for _, s := range sightings {
			probes = append(probes, s.Probes...)
		}
		desired.Items = look.Items(probes)
		if write, _ := desired.WriteOver(seen); seen == nil {
			w = create(hub, write.Work)
		} else if !look.Covers(seen, probes) {
			g.Expect(hub.Client.Update(ctx, write.Work)).To(Succeed())
		}
		g.Expect(sightings).NotTo(ContainElement(HaveField("Presence", look.Pending)))
	}).Should(Succeed())
	DeferCleanup(withdraw, w)
	return sightings, w
}

func definition(group, kind, plural, scope, fields string) *unstructured.Unstructured {
	return parse(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[3]s.%[1]s}, spec: {group: %[1]s, scope: %[4]s,
		names: {kind: %[2]s, plural: %[3]s}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: %[5]s}}}]}}`,
		group, kind, plural, scope, fields))
}

func itemOf(obj *unstructured.Unstructured) work.Item {
	item, err := work.NewItem(obj, manifest.Kinds{}, work.Agent, work.Treatment{})
	Expect(err).NotTo(HaveOccurred())
	return item
}

var _ = Describe("A look", func() {
	It("writes nothing, whatever the kind, its plural and the executor's rights", func() {
		const fields = "{text: {type: string}}"
		create(managed, definition("odd.example.com", "Goose", "geese", "Namespaced", fields))
		create(managed, definition("odd.example.com", "Sky", "heavens", "Cluster", fields))
		create(managed, definition("keda.sh", "ScaledJob", "counterfeits", "Namespaced", fields))
		var objects []*unstructured.Unstructured
		for _, text := range []string{
			`{apiVersion: v1, kind: Secret, metadata: {name: looked-at, namespace: default}, stringData: {a: b}}`,
			`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: looked-at}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`,
			`{apiVersion: odd.example.com/v1, kind: Goose, metadata: {name: looked-at, namespace: default}, text: theirs}`,
			`{apiVersion: odd.example.com/v1, kind: Sky, metadata: {name: looked-at}, text: theirs}`,
			`{apiVersion: keda.sh/v1, kind: ScaledJob, metadata: {name: looked-at, namespace: default}, text: theirs}`,
		} {
			obj := parse(text)
			Eventually(func() error { return managed.Client.Create(ctx, obj) }).Should(Succeed())
			objects = append(objects, obj)
		}
		all := func() string {
			out, err := managed.Kubectl(ctx, "", "get", "-n", "default", "secrets,geese,heavens,counterfeits,clusterrole", "--field-selector=metadata.name!=admin",
				"-o", `jsonpath={range .items[*]}{.kind} {.metadata.name} {.metadata.generation} {.metadata.ownerReferences} {.text}{.data}{"\n"}{end}`)
			Expect(err).NotTo(HaveOccurred())
			return out
		}
		before := all()
		ask := func(r look.Report) (sightings []look.Sighting) {
			for _, obj := range objects {
				id := manifest.IDOf(obj)
				if id.Kind == "Sky" {
					id.Namespace = "default" // Nothing in its name says that it has none.
				}
				absent := id
				absent.Name = "absent"
				sightings = append(sightings, r.Object(obj.GetAPIVersion(), id), r.Object(obj.GetAPIVersion(), absent))
			}
			return sightings
		}

		sightings, w := looking(ask)
		Expect(sightings[:5]).To(HaveExactElements(presence(look.Present), presence(look.Absent), presence(look.Present), presence(look.Absent), presence(look.Unreadable)))
		Expect(stored(hub, w)()).To(failToApply("not allowed"))
		Expect(all()).To(Equal(before))

		empowerEveryAccount()
		sightings, _ = looking(ask)
		Expect(all()).To(Equal(before))
		Expect(sightings[4:]).To(HaveExactElements(
			presence(look.Present), presence(look.Absent), presence(look.Present), presence(look.Absent), presence(look.Present), presence(look.Absent)))
		for _, obj := range objects {
			Expect(stored(managed, obj)()).To(HaveField("GetResourceVersion()", obj.GetResourceVersion()))
		}
	})

	It("reads an object whole, and then leaves the work's status at rest", func() {
		obj := create(managed, parse(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: read-whole, namespace: default,
			labels: {a: "1", b: z, c: x}, annotations: {text: "\u00e4 \"b\"\n\\"}}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}},
			spec: {hostNetwork: true, containers: [{name: a, image: a, env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: b}}}]}]}}}}`))
		large := configMap()
		large.Data = map[string]string{"text": strings.Repeat("x", 40_000)}
		create(managed, large)
		var whole, partial record.Answer

		_, w := looking(func(r look.Report) []look.Sighting {
			sightings := make([]look.Sighting, 2)
			whole, sightings[0] = r.Answer("agent", record.Question{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "default", Name: obj.GetName()})
			partial, sightings[1] = r.Answer("agent", record.Question{APIVersion: "v1", Kind: "ConfigMap", Namespace: large.Namespace, Name: large.Name})
			return sightings
		})

		read := parse(string(whole.Object))
		Expect(whole.Partial).To(BeFalse())
		Expect(json.Marshal(read.Object["spec"])).To(MatchJSON(must(json.Marshal(obj.Object["spec"]))))
		Expect(read.GetAnnotations()).To(HaveKeyWithValue("text", obj.GetAnnotations()["text"]))
		Expect(read).To(And(HaveField("GetUID()", obj.GetUID()), HaveField("GetManagedFields()", BeEmpty())))
		Expect(partial).To(And(HaveField("Partial", true), HaveField("Object", ContainSubstring(string(large.UID)))))
		Eventually(func(g Gomega) {
			g.Consistently(stored(hub, w)).Should(HaveField("ResourceVersion", must(stored(hub, w)()).ResourceVersion))
		}).Should(Succeed())
	})

	It("compares a CRD with the chart's", func() {
		const has = "{spec: {type: object, properties: {size: {type: string}, rules: {type: array, items: {type: object, properties: {days: {type: integer}}}}}}}"
		crd := create(managed, definition("look.example.com", "Store", "stores", "Namespaced", has))
		for fields, newer := range map[string]bool{has: false, strings.Replace(has, "days", "weeks", 1): true} {
			sightings, _ := looking(func(r look.Report) []look.Sighting {
				s := r.Object("apiextensions.k8s.io/v1", manifest.IDOf(crd))
				if s.Presence == look.Present {
					s = s.Closer(look.OwnerDetail("agent"), look.SchemaDetail(itemOf(definition("look.example.com", "Store", "stores", "Namespaced", fields))))
				}
				return []look.Sighting{s}
			})
			Expect(sightings[0].Schema()).To(Equal(look.Schema{Serves: true, Newer: newer}))
			Expect(sightings[0].Owner().Managers).NotTo(BeEmpty())
		}
	})
})

func presence(p look.Presence) OmegaMatcher {
	return HaveField("Presence", p)
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
