package fleet

import "slices"

// Risk is something that a change may do, and that a pipeline may want to stop for.
type Risk string

// The risks.
const (
	Moves      Risk = "move"
	Uninstalls Risk = "uninstall"
	Restarts   Risk = "restart"
	Conflicts  Risk = "conflict"
)

// Risks lists them all.
func Risks() []Risk {
	return []Risk{Moves, Uninstalls, Restarts, Conflicts}
}

// Runs reports whether the outcome has the risk, or cannot rule it out.
func (o Outcome) Runs(risk Risk) bool {
	certain := map[Risk]bool{Moves: o.Action == Move, Uninstalls: o.Action == Uninstall, Restarts: len(o.Restarts) > 0, Conflicts: o.Conflict != ""}
	return certain[risk] || slices.Contains(o.Possible, risk)
}

// Running lists the clusters on which this addon's part of the change runs the risk.
func (f Forecast) Running(risk Risk) (clusters []string) {
	for _, g := range f.Groups {
		if g.Runs(risk) {
			clusters = append(clusters, g.Clusters...)
		}
	}
	slices.Sort(clusters)
	return clusters
}

// doubted never leaves an outcome that reads as certain.
func (o Outcome) doubted(d doubt) Outcome {
	if d.text == "" {
		return o
	}
	if o.Action == Unchanged || o.Action == Install {
		o = Outcome{Action: Uncertain, Conflict: o.Conflict, Doubt: o.Doubt, Possible: o.Possible}
	}
	if o.Doubt != "" {
		o.Doubt += "; "
	}
	o.Doubt += d.text
	o.Possible = slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.Possible, d.risks))))
	return o
}
