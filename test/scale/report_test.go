package main

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestReportComparesMediansPerInstallation(t *testing.T) {
	g := NewWithT(t)
	setups, err := setupsFor(1000, "", "size", nil)
	g.Expect(err).NotTo(HaveOccurred())
	runs := func(seconds ...float64) (all []result) {
		for _, s := range seconds {
			all = append(all, result{phases: []figures{{name: "install", seconds: s, limit: 4, cpu: s / 2, peakMiB: 100}}})
		}
		return all
	}

	var out strings.Builder
	g.Expect(report(&out, setups, [][]result{runs(90, 8, 10), runs(120, 130, 110)})).To(Succeed())

	g.Expect(out.String()).To(MatchRegexp(`on 100 clusters.*\n.*\ninstall +10.00 +4.00 +2.50 +5.0 `))
	g.Expect(out.String()).To(MatchRegexp(`PEAK MEMORY\ninstall +12.00 +1.20 +1.00\n`))
}
