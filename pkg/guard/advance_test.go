package guard_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
)

var _ = Describe("Claiming", func() {
	It("pins the namespace that has its marker", func() {
		Expect(held().step.Record).To(And(HaveField("Phase", guard.Holding), HaveField("Pinned", guard.Claim{Marker: "nonce-1", UID: "first"})))
	})

	DescribeTable("holds a namespace that is not Berth's without pinning it",
		func(marker string, age time.Duration) {
			s := claimed().answer().after(age).sight("first", marker, "Active").advance()
			Expect(s.step.Record).To(And(HaveField("Phase", guard.Holding), HaveField("Pinned", BeZero())))
			Expect(s.answer().leave().advance().outcome()).To(BeEquivalentTo(guard.NotCreatedByAddon))
		},
		Entry("one without a marker", "", time.Duration(0)),
		Entry("one from an earlier install", "older", time.Duration(0)),
		Entry("a copy that is younger than the apply", "nonce-1", 6*time.Second),
	)

	It("waits for an acknowledged, active namespace", func() {
		Expect(claimed().sight("first", "nonce-1", "Active").advance().outcome()).To(BeEquivalentTo(guard.Claiming))
		Expect(claimed().answer().sight("first", "", "Terminating").advance().outcome()).To(BeEquivalentTo(guard.Claiming))
	})

	It("claims again with a new marker, even if the old one was never reported", func() {
		s := claimed().answer().missing().advance()
		Expect(s.step).To(And(HaveField("Record.Round", 1), HaveField("RecheckAt", noon.Add(15*time.Second))))

		s.after(15 * time.Second).advance()
		Expect(s.step.Record.Round).To(Equal(2))
		Expect(s.answer().sight("copy", "nonce-1", "Active").advance().step.Record).To(And(HaveField("Phase", guard.Holding), HaveField("Pinned", BeZero())))
	})

	It("does not disown a namespace that a late apply has only just created", func() {
		s := claimed().missing().after(time.Hour).answer().advance()
		Expect(s.sight("first", "nonce-1", "Active").advance().step.Record.Pinned.UID).To(Equal("first"))
	})

	It("gives up at once only if the work agent cannot have acted", func() {
		Expect(claimed().leave().advance().outcome()).To(BeEquivalentTo(guard.Gone))
		Expect(claimed().answer().leave().advance().outcome()).To(BeEquivalentTo(guard.Claiming))
	})
})

var _ = Describe("Holding", func() {
	DescribeTable("leads to a sweep unless something speaks against it",
		func(change func(*story), want string) {
			s := held().leave()
			Expect(guard.Advance(s.Situation).Record.Phase).To(Equal(guard.Sweeping), "the baseline must be swept")
			change(s)
			Expect(s.advance().outcome()).To(Equal(want))
		},
		Entry("it is wanted", func(s *story) { s.Demand = guard.Wanted }, "Holding"),
		Entry("the configuration is unsettled", func(s *story) { s.Demand = guard.Unknown }, "Holding"),
		Entry("a work still uses it", func(s *story) { s.Used = true }, "Holding"),
		Entry("another addon uses it", func(s *story) { s.SharedWith = "other" }, "Holding"),
		Entry("the policy is Never", func(s *story) { s.Policy = addon.Never }, "PolicyNever"),
		Entry("the policy is Never, and another addon uses it", func(s *story) { s.Policy, s.SharedWith = addon.Never, "other" }, "PolicyNever"),
		Entry("no image is known", func(s *story) { s.SweepImage = "" }, "NoSweepImage"),
		Entry("the cluster is being detached", func(s *story) { s.Abandoned, s.Used = guard.Detaching, true }, "Detaching"),
		Entry("it was recreated from a copy", func(s *story) { s.sight("second", "nonce-1", "Active") }, "Replaced"),
		Entry("its marker was removed", func(s *story) { s.sight("first", "", "Active") }, "Replaced"),
		Entry("it is being deleted", func(s *story) { s.sight("first", "nonce-1", "Terminating") }, "Gone"),
		Entry("it is missing", func(s *story) { s.missing() }, "Gone"),
	)

	It("claims a namespace that has vanished again, and ignores the values that it left behind", func() {
		s := held().missing().advance()
		Expect(s.step.Record).To(And(HaveField("Phase", guard.Claiming), HaveField("Pinned", BeZero()), HaveField("Marker", Not(Equal("nonce-1")))))
		Expect(s.answer().sight("first", "nonce-1", "Active").advance().outcome()).To(BeEquivalentTo(guard.Claiming))
	})

	It("takes its labels off, and waits for that, before it leaves", func() {
		s := held()
		s.Wish = &guard.Wish{Labels: map[string]string{"pull": "true"}}
		Expect(string(s.advance().answer().items[0].Raw)).To(ContainSubstring("pull"))

		Expect(s.leave().advance().advance().outcome()).To(BeEquivalentTo(guard.Releasing))
		Expect(string(s.items[0].Raw)).NotTo(ContainSubstring("pull"))
		Expect(s.answer().advance().outcome()).To(BeEquivalentTo(guard.Sweeping))
	})

	It("puts a chart's labels only on a namespace that Berth created", func() {
		ours, theirs := held(), claimed().answer().sight("first", "", "Active")
		for _, s := range []*story{ours, theirs} {
			s.Wish = &guard.Wish{OwnLabels: map[string]string{"pod-security": "restricted"}}
			s.advance()
		}
		Expect(string(ours.items[0].Raw)).To(ContainSubstring("pod-security"))
		Expect(string(theirs.items[0].Raw)).NotTo(ContainSubstring("pod-security"))
	})

	It("forecasts what leaving would do", func() {
		Expect(guard.Forecast(held().Situation)).To(BeEmpty())
		Expect(guard.Forecast(claimed().Situation)).To(Equal(guard.Unclaimed))
		Expect(guard.Forecast(guard.Situation{})).To(Equal(guard.NotCreatedByAddon))
	})
})

var _ = Describe("Sweeping", func() {
	DescribeTable("ends with a verdict or the deadline",
		func(change func(*story), want string) {
			s := swept()
			change(s)
			Expect(s.advance().outcome()).To(Equal(want))
		},
		Entry("no news", func(s *story) { s.after(11 * time.Minute) }, "Sweeping"),
		Entry("a deletion", func(s *story) { s.jobReports("verdict", `{"delete":true,"reason":"Empty"}`) }, "Empty"),
		Entry("a refusal", func(s *story) { s.jobReports("verdict", `{"reason":"InUse"}`) }, "InUse"),
		Entry("a verdict that makes no sense", func(s *story) { s.jobReports("verdict", `{"delete":true,"reason":"Why not"}`) }, "Sweeping"),
		Entry("a failed Job", func(s *story) { s.jobReports("Failed", "BackoffLimitExceeded") }, "SweepFailed"),
		Entry("the deadline", func(s *story) { s.after(12 * time.Minute) }, "Expired"),
		Entry("the deadline, with the namespace gone", func(s *story) { s.after(12 * time.Minute).missing() }, "Gone"),
		Entry("a reinstall", func(s *story) { s.Demand = guard.Wanted }, "Cancelling"),
		Entry("a late wish to keep it", func(s *story) { s.Policy = addon.Never }, "Cancelling"),
	)

	It("asks to be woken no sooner than the Job expires", func() {
		s := swept().advance()
		Expect(s.step.RecheckAt).To(BeTemporally(">", s.step.Record.Sweep.Expires))
	})

	It("holds a wanted namespace again only after the Job is disarmed and a new reading is in", func() {
		s := swept()
		s.Demand = guard.Wanted
		Expect(s.advance().advance().outcome()).To(BeEquivalentTo(guard.Cancelling))
		Expect(s.answer().advance().answer().advance().outcome()).To(BeEquivalentTo(guard.Claiming))
		Expect(s.sight("first", "nonce-1", "Active").advance().step.Record).To(And(HaveField("Phase", guard.Holding), HaveField("Pinned.UID", "first")))
	})
})
