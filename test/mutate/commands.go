package main

const noCommands = "it runs no command"

// ofCommands are the safeguards of a plan that CI trusts, and of berth add.
var ofCommands = []mutant{
	{
		name: "fail-on", effect: "--fail-on finds a risk and succeeds", file: "pkg/cli/failon.go",
		pattern: "err = errRisk", replacement: "err = nil", beyondSimulation: noCommands,
	},
	{
		name: "fail-on-others", effect: "--fail-on looks only at the first addon", file: "pkg/cli/failon.go",
		pattern: "range forecast.All()", replacement: "range forecast.All()[:1]", beyondSimulation: noCommands,
	},
	{
		name: "possible-risk", effect: "--fail-on passes what the plan cannot rule out", file: "pkg/fleet/risk.go",
		pattern: " || slices.Contains(o.Possible, risk)", replacement: "", beyondSimulation: noCommands,
	},
	{
		name: "stale-decisions", effect: "a plan takes a Placement's decisions to stand after an edit", file: "internal/placement/placement.go",
		pattern: "\tif !touched && e.Known {\n\t\treturn Selection{Clusters: e.Decided}\n\t}\n\tif err", replacement: "\tif e.Known {\n\t\treturn Selection{Clusters: e.Decided}\n\t}\n\tif err",
		tests: "pkg/fleet", beyondSimulation: noCommands,
	},
	{
		name: "add-overwrites", effect: "berth add writes over someone else's object", file: "internal/enrol/enrol.go",
		pattern: "case !Made(obj):", replacement: "case false:", beyondSimulation: noCommands,
	},
}
