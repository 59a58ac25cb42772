package revision_test

import (
	"strconv"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
)

// numbered returns revisions whose hashes are their numbers.
func numbered(count int) (revisions []revision.Revision) {
	for i := 1; i <= count; i++ {
		revisions = append(revisions, revision.Revision{ID: id(strconv.Itoa(i)), Number: int64(i)})
	}
	return revisions
}

func TestNoRevisionInUseExpires(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn := rapid.SliceOfN(rapid.Map(rapid.IntRange(1, 30), strconv.Itoa), 5, 5).Draw(t, "hashes")
		hashes, needed := map[string]string{}, drawn[:4]
		if rapid.Bool().Draw(t, "exists") {
			hashes["tide"], needed = drawn[4], drawn
		}
		used := revision.InUse(rollout(drawn[0], drawn[1]), []*addonv1.ManagedClusterAddOn{cluster(drawn[2], drawn[3])})
		Expect := NewWithT(t).Expect
		expired := revision.Expired(numbered(30), hashes, used, false)
		Expect(expired).NotTo(ContainElement(HaveField("Hash", BeElementOf(needed))))
		Expect(len(expired)).To(BeNumerically(">=", 15))
	})
}

var _ = Describe("Expired", func() {
	It("keeps ten for history, and what a cluster runs", func() {
		used := revision.InUse(nil, []*addonv1.ManagedClusterAddOn{cluster("13", "2")})
		Expect(revision.Expired(numbered(13), map[string]string{"tide": "13"}, used, true)).To(HaveExactElements(HaveField("Hash", "3"), HaveField("Hash", "1")))
	})

	It("keeps the newest of a deleted definition until the works are gone", func() {
		Expect(revision.Expired(numbered(3), nil, nil, true)).To(HaveLen(2))
		Expect(revision.Expired(numbered(3), nil, nil, false)).To(HaveLen(3))
	})
})

var _ = It("lets a stand-in delete only the leftovers that every candidate names", func() {
	with := func(leftovers string) revision.Revision {
		return revision.Revision{ID: id("x"), Spec: []byte(`{"source": {"inline": "x"}, "cleanup": {"leftovers": [` + leftovers + `]}}`)}
	}
	const lease, cache = `{"kind": "Lease", "name": "leader"}`, `{"kind": "ConfigMap", "name": "cache"}`
	leftovers := func(candidates ...revision.Revision) []addon.Leftover {
		return revision.StandIn("tide", candidates).Cleanup.Leftovers
	}

	Expect(leftovers(with(lease+","+cache), with(lease))).To(ConsistOf(addon.Leftover{Kind: "Lease", Name: "leader"}))
	Expect(leftovers(with(lease), revision.Revision{})).To(BeEmpty())
})

var _ = Describe("A stand-in", func() {
	with := func(hash, keys string) revision.Revision {
		return revision.Revision{ID: id(hash), Spec: []byte(`{"source": {"inline": "x"}` + keys + `}`)}
	}
	fleets := with("fleet", `, "cleanup": {"leftovers": [{"kind": "Secret", "name": "keys"}]}, "rollout": {"timeout": "1m"}`)
	plain, patient := with("plain", ""), with("patient", `, "cleanup": {"leftovers": [{"kind": "Secret", "name": "keys"}]}, "rollout": {"timeout": "2h"}`)
	standIn := func(offered revision.Revision, stored ...revision.Revision) *addon.Addon {
		return revision.StandIn("tide", revision.Candidates(stored, []revision.ID{offered.ID}))
	}

	It("heeds the revisions that the CMA does not offer", func() {
		Expect(standIn(fleets, fleets).Cleanup.Leftovers).To(HaveLen(1))
		Expect(standIn(fleets, fleets, plain).Cleanup.Leftovers).To(BeEmpty())
		Expect(standIn(plain, fleets).Cleanup.Leftovers).To(BeEmpty())
		Expect(standIn(fleets, plain, patient, fleets).Rollout.Timeout).To(Equal("2h"))
	})

	It("needs the expired revisions that are stricter than the rest", func() {
		Expect(revision.Restrain([]revision.Revision{plain}, []revision.Revision{plain, fleets})).To(BeTrue())
		Expect(revision.Restrain([]revision.Revision{patient}, []revision.Revision{patient, fleets})).To(BeTrue())
		Expect(revision.Restrain([]revision.Revision{fleets}, []revision.Revision{fleets, patient})).To(BeFalse())
	})
})
