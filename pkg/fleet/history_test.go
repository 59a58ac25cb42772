package fleet

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("The revision to go back to", func(current int64, clusters []int, want int64, refusal string) {
	var entries []HistoryEntry
	for i, n := range clusters {
		entries = append(entries, HistoryEntry{Revision: int64(i + 1), Current: int64(i+1) == current, Clusters: make([]string, n)})
	}

	entry, err := previous(entries)

	Expect(entry.Revision).To(Equal(want))
	if refusal != "" {
		Expect(err).To(MatchError(ContainSubstring(refusal)))
	}
},
	Entry("is the one before a finished rollout", int64(3), []int{0, 0, 5}, int64(2), ""),
	Entry("is what the clusters still run after two bad ones", int64(3), []int{5, 0, 0}, int64(1), ""),
	Entry("is what most of them run", int64(3), []int{3, 1, 1}, int64(1), ""),
	Entry("is the running one when the spec has not loaded", int64(0), []int{5, 0}, int64(1), ""),
	Entry("is an earlier one again after going back", int64(2), []int{0, 5, 0}, int64(1), ""),
	Entry("is never the one that is being left", int64(2), []int{0, 1, 4}, int64(0), "still going back"),
	Entry("does not exist for the first", int64(1), []int{5, 0}, int64(0), "no revision before"),
)
