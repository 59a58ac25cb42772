package work_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

var padding = make([]byte, 480<<10)

// sized returns an item of which Pack sees only the size.
func sized(name string, kib int, role work.Role) work.Item {
	return work.Item{ID: manifest.ID{Kind: "ConfigMap", Name: name}, Raw: padding[:kib<<10], Role: role}
}

func holding(name string, role work.Role, acknowledged bool, items ...work.Item) *work.Seen {
	seen := &work.Seen{Answered: acknowledged}
	seen.Name, seen.Labels = name, map[string]string{work.AddonLabel: "agent", work.RoleLabel: string(role)}
	for _, item := range items {
		seen.Entries = append(seen.Entries, work.Entry{ID: item.ID, Acknowledged: acknowledged, Orphaned: item.Orphan})
	}
	return seen
}

func bin(name string, blocked bool, items ...string) types.GomegaMatcher {
	return And(HaveField("Name", name), HaveField("Blocked", blocked), HaveField("Items", WithTransform(names, ConsistOf(items))))
}

var _ = Describe("Pack", func() {
	const first, second = "berth.agent.agent.0", "berth.agent.agent.1"
	left, right := sized("left", 300, work.Agent), sized("right", 300, work.Agent)
	small, other := sized("small", 1, work.Agent), sized("other", 1, work.Agent)
	pack := func(items []work.Item, works ...*work.Seen) []*work.Bin { return work.Pack("agent", items, works) }

	It("gives each role its own works, CRDs first", func() {
		Expect(pack([]work.Item{sized("policy", 1, work.Optional), left, right, small, sized("crd", 1, work.CRDs)})).To(HaveExactElements(
			bin("berth.agent.crds.0", false, "crd"), bin(first, false, "left", "small"), bin(second, false, "right"), bin("berth.agent.optional.0", false, "policy")))
	})

	It("leaves an object where it is, although it would fit an earlier work", func() {
		Expect(pack([]work.Item{small, other}, holding(first, work.Agent, true, small), holding(second, work.Agent, true, other))).To(
			HaveExactElements(bin(first, false, "small"), bin(second, false, "other")))
	})

	It("adds, awaits acknowledgement, and then removes an object that has outgrown its work", func() {
		items, old := []work.Item{left, right}, holding(first, work.Agent, true, left, right)
		waiting := HaveExactElements(bin(first, true, "left"), bin(second, false, "right"))

		Expect(pack(items, old)).To(waiting)
		Expect(pack(items, old, holding(second, work.Agent, false, right))).To(waiting)
		Expect(pack(items, old, holding(second, work.Agent, true, right))).To(HaveExactElements(bin(first, false, "left"), bin(second, false, "right")))
	})

	It("does not wait for an optional kind", func() {
		Expect(pack([]work.Item{small, sized("other", 1, work.Optional)}, holding(first, work.Agent, true, small, other))).To(ContainElement(bin(first, false, "small")))
	})

	It("gives each optional kind a work of its own", func() {
		const zero, one = "berth.agent.optional.0", "berth.agent.optional.1"
		policy, monitor := sized("policy", 1, work.Optional), sized("monitor", 1, work.Optional)
		monitor.ID.Kind = "Monitor"
		Expect(pack([]work.Item{policy, monitor})).To(HaveExactElements(bin(zero, false, "policy"), bin(one, false, "monitor")))
		Expect(pack([]work.Item{monitor}, holding(zero, work.Optional, true, policy))).To(HaveExactElements(bin(zero, false), bin(one, false, "monitor")))
		Expect(pack([]work.Item{policy, monitor}, holding(zero, work.Optional, true, policy, monitor))).To(
			HaveExactElements(bin(zero, false, "policy", "monitor")), "but parts none that an earlier release put together")
	})

	It("replaces a work that would have to prune beside an unknown kind", func() {
		unknown := sized("unknown", 1, work.Agent)
		old := holding(first, work.Agent, true, small, other, unknown)
		old.Entries[2] = work.Entry{ID: unknown.ID, Failure: "no such kind"}
		Expect(pack([]work.Item{small, other, unknown}, old)).To(HaveExactElements(bin(first, false, "small", "other", "unknown")))
		Expect(pack([]work.Item{small, other}, old)).To(HaveExactElements(bin(first, false, "small", "other")), "dropping that kind needs no pruning")

		Expect(pack([]work.Item{small, unknown}, old)).To(HaveExactElements(bin(first, true), bin(second, false, "small", "unknown")))
		next := holding(second, work.Agent, true, small, unknown)
		next.Entries[1] = old.Entries[2]
		Expect(pack([]work.Item{small, unknown}, old, next)).To(HaveExactElements(bin(first, false), bin(second, false, "small", "unknown")))
	})

	It("keeps one agent work when an inherited one gives up its orphaned CRDs", func() {
		crd := sized("crd", 1, work.CRDs)
		crd.Orphan = true
		Expect(pack([]work.Item{crd, small, other}, holding("addon-agent-deploy-0", work.Agent, true, crd, small))).To(
			HaveExactElements(bin("berth.agent.crds.0", false, "crd"), bin("addon-agent-deploy-0", false, "small", "other")))
	})

	It("drops nothing from a spec that the work agent may be applying", func() {
		seen := holding(first, work.Agent, false, small)
		Expect(pack([]work.Item{other}, seen)).To(ConsistOf(bin(first, false, "other")), "before the work agent has noticed it")

		seen.Finalizers = []string{"agent"}
		Expect(pack([]work.Item{other}, seen)).To(ConsistOf(bin(first, true, "other")))
		Expect(pack([]work.Item{small, other}, seen)).To(ConsistOf(bin(first, false, "small", "other")), "adding is safe")
		Expect(pack(nil, seen)).To(ConsistOf(bin(first, false)), "and so is deleting the work")

		seen.Answered = true
		Expect(pack([]work.Item{other}, seen)).To(ConsistOf(bin(first, false, "other")))
	})
})

// packOnce makes the writes that Pack allows, each acknowledged at once, and reports whether all were allowed.
var _ = It("Pack retires no work that still owns an object which is to stay", func() {
	store, spare, unknown := encode(configMap("store"))[0], encode(configMap("spare"))[0], encode(configMap("unknown"))[0]
	w := answered(created(desired(work.Agent, "0", []work.Item{store, spare, unknown})), "unknown")
	for i := range w.Status.ResourceStatus.Manifests {
		if status := &w.Status.ResourceStatus.Manifests[i].ResourceMeta; status.Name == "unknown" {
			status.Resource = ""
		}
	}
	works := []*work.Seen{work.Observe(w)}
	Expect(work.Pack("agent", []work.Item{store}, works)).To(HaveLen(2), "otherwise it is retired")

	Expect(work.Pack("agent", []work.Item{store.Orphaning()}, works)).To(ConsistOf(bin(w.Name, false, "store")))
})

func packOnce(g Gomega, items []work.Item, works []*work.Seen) (after []*work.Seen, settled bool) {
	settled = true
	for _, bin := range work.Pack("agent", items, works) {
		size := 0
		for _, item := range bin.Items {
			size += len(item.Raw)
		}
		g.Expect(size).To(BeNumerically("<", 500<<10))
		switch {
		case bin.Blocked:
			after, settled = append(after, bin.Seen), false
		case len(bin.Items) > 0:
			after = append(after, holding(bin.Name, bin.Role, true, bin.Items...))
		}
	}
	return after, settled
}

func holders(works []*work.Seen, id manifest.ID) (found []string) {
	for _, seen := range works {
		if _, holds := seen.Entry(id); holds {
			found = append(found, seen.Name)
		}
	}
	return found
}

func TestPackingSettlesAndNeverLetsGoOfAnObject(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		var items []work.Item
		var works []*work.Seen
		round := func() (settled bool) {
			before := works
			works, settled = packOnce(g, items, before)
			for _, item := range items {
				if was := holders(before, item.ID); len(was) > 0 {
					g.Expect(slices.ContainsFunc(holders(works, item.ID), func(name string) bool { return slices.Contains(was, name) })).To(BeTrue(), "%s lost every owner", item.ID)
				}
			}
			return settled
		}
		for range rapid.IntRange(1, 6).Draw(t, "releases") {
			items = nil
			for i, kib := range rapid.SliceOfN(rapid.SampledFrom([]int{1, 100, 160, 240, 300, 480}), 1, 7).Draw(t, "sizes") {
				items = append(items, sized(fmt.Sprint("item-", i), kib, work.Agent))
			}
			round()
		}
		for rounds := 0; !round(); rounds++ {
			g.Expect(rounds).To(BeNumerically("<", 10), "the works wait for each other")
		}
		again, _ := packOnce(g, items, works)
		for _, item := range items {
			g.Expect(holders(works, item.ID)).To(And(HaveLen(1), Equal(holders(again, item.ID))))
		}
	})
}

var _ = DescribeTable("Spacers",
	func(agents []string, existing []*work.Seen, want ...types.GomegaMatcher) {
		var bins []*work.Bin
		for _, name := range agents {
			bins = append(bins, &work.Bin{Name: name, Role: work.Agent, Items: []work.Item{sized("small", 1, work.Agent)}})
		}
		Expect(work.Spacers("agent", bins, existing)).To(HaveExactElements(want))
	},
	Entry("are not needed beside Berth's own works", []string{"berth.agent.agent.1"}, nil),
	Entry("are not needed while the inherited numbers have no gap", []string{"addon-agent-deploy-0", "addon-agent-deploy-1"}, nil),
	Entry("make up for an inherited work that loses its label", []string{"addon-agent-deploy-1"}, nil, bin("berth.agent.spacer.0", false, "admin")),
	Entry("leave alone one that the predecessor has filled", []string{"addon-agent-deploy-1"},
		[]*work.Seen{holding("berth.agent.spacer.0", work.CRDs, true)}, bin("berth.agent.spacer.1", false, "admin")),
	Entry("go with the inherited work", nil, []*work.Seen{holding("berth.agent.spacer.0", work.Spacer, true)}, bin("berth.agent.spacer.0", false)),
)
