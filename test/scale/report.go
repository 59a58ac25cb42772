package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// result is one run of one setup.
type result struct {
	phases []figures
	// storedKiB is the size of one cluster's works, with their status.
	storedKiB int
	realOCM   bool
}

// figures are those of one phase. limit is how long the hub needs for it without a manager, or 0.
type figures struct {
	name                                              string
	seconds, limit, cpu, serverCPU, requests, peakMiB float64
}

// medians takes that of each figure by itself, and adds a row for the manager's phases together.
func medians(runs []result) (rows []figures) {
	all := figures{name: "all phases"}
	for i, first := range runs[0].phases {
		of := func(figure func(figures) float64) float64 {
			values := make([]float64, len(runs))
			for n, run := range runs {
				values[n] = figure(run.phases[i])
			}
			slices.Sort(values)
			return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
		}
		row := figures{
			name: first.name, seconds: of(func(f figures) float64 { return f.seconds }), limit: of(func(f figures) float64 { return f.limit }),
			cpu: of(func(f figures) float64 { return f.cpu }), requests: of(func(f figures) float64 { return f.requests }),
			serverCPU: of(func(f figures) float64 { return f.serverCPU }), peakMiB: of(func(f figures) float64 { return f.peakMiB }),
		}
		all.cpu, all.serverCPU = all.cpu+row.cpu, all.serverCPU+row.serverCPU
		all.requests, all.peakMiB = all.requests+row.requests, max(all.peakMiB, row.peakMiB)
		rows = append(rows, row)
	}
	return append(rows, all)
}

func report(out io.Writer, setups []setup, results [][]result) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	manager := "the stand-in for OCM's addon manager"
	if results[0][0].realOCM {
		manager = "OCM's own addon manager"
	}
	fmt.Fprintf(table, "With %s. Runs of which each figure is the median: %d\n", manager, len(results[0]))
	for i, s := range setups {
		fmt.Fprintf(table, "\n%s, with %d KiB of works for each\n", s, results[i][0].storedKiB)
		fmt.Fprintln(table, "PHASE\tSECONDS\tTHE HUB'S LIMIT\tRATIO\tMANAGER CPU\tAPI SERVER CPU\tREQUESTS\tPEAK MiB")
		for _, f := range medians(results[i]) {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%.1f\t%.1f\t%.0f\t%.0f\n",
				f.name, quotient(f.seconds, 1), quotient(f.limit, 1), quotient(f.seconds, f.limit), f.cpu, f.serverCPU, f.requests, f.peakMiB)
		}
	}
	if len(setups) == 2 {
		compare(table, setups[0], setups[1], medians(results[0]), medians(results[1]))
	}
	return table.Flush()
}

func compare(table io.Writer, first, second setup, firsts, seconds []figures) {
	installations := func(s setup) float64 { return float64(s.clusters * len(s.addons())) }
	fmt.Fprintln(table, "\nThe second divided by the first\nPHASE\tSECONDS\tCPU PER INSTALLATION\tPEAK MEMORY")
	for _, b := range seconds {
		a := firsts[slices.IndexFunc(firsts, func(f figures) bool { return f.name == b.name })]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", a.name, quotient(b.seconds, a.seconds),
			quotient(b.cpu/installations(second), a.cpu/installations(first)), quotient(b.peakMiB, a.peakMiB))
	}
}

// quotient is a dash for what was not measured.
func quotient(a, b float64) string {
	if a == 0 || b == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", a/b)
}
