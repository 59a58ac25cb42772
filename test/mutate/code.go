package main

// ofCode are the safeguards around addons in Go, and of a takeover from the addon-framework.
var ofCode = []mutant{
	{
		name: "code-error", effect: "an addon whose code has failed is delivered without objects", file: "pkg/plan/intent.go", tests: "pkg/plan",
		pattern: "if s.CodeErr != nil {", replacement: "if false {", beyondSimulation: noCode,
	},
	{
		name: "code-panic", effect: "a panic in an addon's function counts as an answer", file: "internal/goaddon/calls.go", tests: "internal/goaddon",
		pattern: `err = fmt.Errorf("%s panicked`, replacement: `err, _ = nil, fmt.Errorf("%s panicked`, beyondSimulation: noCode,
	},
	{
		name: "code-pile", effect: "calls that hang pile up", file: "internal/goaddon/calls.go", tests: "internal/goaddon",
		pattern: "\t\tif c.stuck >= mostStuck {", replacement: "\t\tif false {", beyondSimulation: noCode,
	},
	{
		name: "code-stale", effect: "an answer is used for another input", file: "internal/goaddon/calls.go", tests: "internal/goaddon",
		pattern: "if a.input != input && !a.stuck {", replacement: `if a.input == "" && !a.stuck {`, beyondSimulation: noCode,
	},
	{
		name: "code-empty", effect: "an agent that gives no object is uninstalled", file: "internal/goaddon/manifests.go", tests: "internal/goaddon",
		pattern: "\t\t\terr = errors.New(", replacement: "\t\t\t_ = errors.New(", beyondSimulation: noCode,
	},
	{
		name: "code-default", effect: "the API's default counts as an agent's own namespace", file: "internal/goaddon/home.go", tests: "internal/goaddon",
		pattern: "a.installNamespace(ctx, bare)", replacement: "a.installNamespace(ctx, at.view(at.MCA))", beyondSimulation: noCode,
	},
	{
		name: "code-fresh", effect: "a password that is new on each call is replaced", file: "internal/steady/steady.go", tests: "internal/steady",
		pattern: "\t\tdefault:\n\t\t\tf.set(f.held)", replacement: "\t\tdefault:", beyondSimulation: noCode,
	},
	{
		name: "code-spared", effect: "a password that cannot be carried over is overwritten", file: "pkg/plan/inquiry.go", tests: "pkg/plan",
		pattern: "return q.sparing(item, c)", replacement: "return c", beyondSimulation: noCode,
	},
	{
		name: "code-torn", effect: "a certificate is carried over without its key", file: "pkg/plan/fresh.go", tests: "pkg/plan",
		pattern: "|| torn && steady", replacement: "|| torn && false && steady", beyondSimulation: noCode,
	},
	{
		name: "code-earlier", effect: "an agent's password is not taken from the cluster", file: "internal/goaddon/manifests.go", tests: "internal/goaddon",
		pattern: "swaps.Map(obj.Object)", replacement: "obj.Object", beyondSimulation: noCode,
	},
	{
		name: "code-first", effect: "an inherited namespace stays exposed until the addon's code has answered", file: "internal/goaddon/runner.go",
		pattern: " || exposed(s) {", replacement: " {", beyondSimulation: noCode,
	},
	{
		name: "inherited-home", effect: "a takeover takes another namespace for the addon's", file: "pkg/plan/state.go", tests: "pkg/plan",
		pattern: "state = s.atHome(state)", replacement: "_ = s.atHome(state)", beyondSimulation: "its previous manager uses one namespace",
	},
	{
		name: "inherited-hook", effect: "the addon goes while its previous manager's pre-delete hook runs", file: "pkg/plan/stages.go", tests: "pkg/plan",
		pattern: "\t\t{wait: installation.inheritedHookRuns},\n", replacement: "", beyondSimulation: "its previous manager has no hook",
	},
}

const noCode = "its addons have no Go code"
