package main

const (
	noProcesses = "it renders in its own process"
	oneManager  = "it has one manager, with one pass at a time"
)

// ofIsolation are the safeguards that keep one addon's, one manager's or one person's mistake small.
var ofIsolation = []mutant{
	{
		name: "blind-plan", effect: "a plan takes a stripped work for deleted", file: "internal/execute/stripped.go",
		pattern: "!s.MayLackWorks && !showsStripped", replacement: "!showsStripped",
	},
	{
		name: "namesake-work", effect: "someone else's work gets Berth's labels for its name alone", file: "pkg/work/stripped.go",
		pattern: " && (written || ownedByAddon(meta, parts[1]))", replacement: "", beyondSimulation: "nobody else names a work like that there",
	},
	{
		name: "lost-turn", effect: "a slow pass writes over what another addon's has written", file: "controllers/turn.go",
		pattern: "t.cluster.taken != t.after", replacement: "false", beyondSimulation: oneManager,
	},
	{
		name: "unheard-spec", effect: "an addon does not hear that another has changed an object that both ship", file: "internal/neighbour/neighbour.go",
		pattern: "case before.Generation != after.Generation:", replacement: "case false:",
	},
	{
		name: "unheard-sharer", effect: "an addon that shares an object passes for one that does not", file: "internal/neighbour/neighbour.go",
		pattern: "return wanted.Has(e.ID)", replacement: "return false && wanted.Has(e.ID)",
	},
	{
		name: "unheard-answer", effect: "an addon does not hear that another's objects have come or gone", file: "internal/neighbour/neighbour.go",
		pattern: " || !sameObjects(before, after)", replacement: "",
	},
	{
		name: "rival", effect: "two managers serve one addon", file: "internal/lease/roster.go",
		pattern: "(named || slices.Contains(addons, addon))", replacement: "(named || len(addons) < 0)", beyondSimulation: oneManager,
	},
	{
		name: "worker-environment", effect: "a render process gets the manager's environment", file: "internal/sandbox/process.go",
		pattern: "Env: workerEnvironment()", replacement: "Env: append(os.Environ(), workerEnvironment()...)", beyondSimulation: noProcesses,
	},
	{
		name: "addon-share", effect: "a chart that has run away takes more than one worker", file: "internal/sandbox/admit.go",
		pattern: "share = 1", replacement: "share = maxWorkers", beyondSimulation: noProcesses,
	},
	{
		name: "hot-runaway", effect: "a render that passed a limit is tried on every pass", file: "pkg/plan/cache.go",
		pattern: "stopped != nil && stopped.RetryAfter > 0", replacement: "stopped != nil", beyondSimulation: noProcesses,
	},
}
