package stored_test

import (
	"encoding/json"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/internal/stored"
)

func value(site, args, result string, fields ...string) stored.Value {
	v := stored.Value{Site: site, Args: args, Result: json.RawMessage(strconv.Quote(result))}
	for _, field := range fields {
		v.Places = append(v.Places, stored.Place{Field: field})
	}
	return v
}

func packed(record stored.Generated) string {
	GinkgoHelper()
	text, err := record.Pack()
	Expect(err).NotTo(HaveOccurred())
	return text
}

var _ = Describe("Merging records of generated values", func() {
	type values = []stored.Value

	DescribeTable("gives", func(older, newer, want values) {
		added := packed(stored.Generated{Values: newer})
		merged, err := stored.MergeGenerated(packed(stored.Generated{Values: older}), added)
		Expect(err).NotTo(HaveOccurred())
		Expect(stored.UnpackGenerated(merged)).To(HaveField("Values", ConsistOf(want)))
		Expect(stored.MergeGenerated(merged, added)).To(Equal(merged))
	},
		Entry("a place to the newer value", values{value("1", "", "x", "a", "b")}, values{value("1", "", "y", "a")},
			values{value("1", "", "y", "a"), value("1", "", "x", "b")}),
		Entry("a place to one certificate for each set of arguments", values{value("1", "blue", "x", "a")}, values{value("2", "red", "y", "a")},
			values{value("1", "blue", "x", "a"), value("2", "red", "y", "a")}),
		Entry("a value the places that are turned off", values{value("1", "", "x", "a", "b")}, values{value("2", "", "x", "a")},
			values{value("2", "", "x", "a", "b")}),
		Entry("a site to the newer value without a place", values{value("1", "", "x")}, values{value("1", "", "y")}, values{value("1", "", "y")}),
		Entry("no value the places of one that is equal by chance", values{value("1", "", "7", "a")}, values{value("2", "", "7", "b")},
			values{value("1", "", "7", "a"), value("2", "", "7", "b")}),
	)

	It("returns the older record itself if the newer has nothing new", func() {
		x, y := value("1", "", "x", "a"), value("2", "", "y", "b")
		older := packed(stored.Generated{Values: values{x, y}})
		for _, newer := range []stored.Generated{{}, {Values: values{y}}, {Values: values{y, x}}, {Values: values{x}, Legacy: true}} {
			Expect(stored.MergeGenerated(older, packed(newer))).To(Equal(older))
		}
	})
})
