package main

const plainManifests = "its addons are plain manifests, with no values, bases or dependencies"

// ofValues are the safeguards of a cluster's values and dependencies.
var ofValues = []mutant{
	{
		name: "secret-lost", effect: "an addon is changed although a Secret of its values is missing", file: "internal/resolve/values.go",
		pattern: "case !found && ref.Optional:", replacement: "case !found:",
	},
	{
		name: "secret-unlabelled", effect: "a Secret without Berth's label is read", file: "internal/resolve/sources.go", tests: "internal/resolve",
		pattern: "source != nil && source.Labelled {", replacement: "source != nil {", beyondSimulation: plainManifests,
	},
	{
		name: "secret-unread", effect: "an optional Secret that cannot be read counts as absent", file: "internal/resolve/values.go", tests: "internal/resolve",
		pattern: "case !in.Sources.Read[place]:", replacement: "case !in.Sources.Read[place] && !ref.Optional:", beyondSimulation: plainManifests,
	},
	{
		name: "secret-quoted", effect: "a chart's error shows a value from a Secret", file: "pkg/plan/sensitive.go", tests: "pkg/plan",
		pattern: "return s.Sources.Secrets(s.Addon.ValuesFrom, s.Cluster)", replacement: "return resolve.Secrets{}", beyondSimulation: plainManifests,
	},
	{
		name: "secret-forgotten", effect: "a value is shown once its Secret has gone", file: "pkg/plan/intent.go", tests: "pkg/plan",
		pattern: "to.Sensitive = out.sensitive(s)", replacement: "", beyondSimulation: plainManifests,
	},
	{
		name: "fact-unchecked", effect: "a cluster's claim is run as a template", file: "pkg/render/layers.go", tests: "pkg/render",
		pattern: "err = ValidateText(layer.Text)", replacement: "err = nil", beyondSimulation: plainManifests,
	},
	{
		name: "key-templated", effect: "a Secret's text is run as a template", file: "pkg/render/mask.go", tests: "pkg/render",
		pattern: "if !strings.Contains(text, \"{{\") {", replacement: "if true {", beyondSimulation: plainManifests,
	},
	{
		name: "base-lost", effect: "a config goes on without its base", file: "internal/resolve/extends.go", tests: "internal/resolve",
		pattern: "\t\tcase !extends:", replacement: "\t\tcase !extends || !found:", beyondSimulation: plainManifests,
	},
	{
		name: "dependency-ignored", effect: "an addon is installed before its dependency", file: "internal/resolve/depends.go", tests: "internal/resolve",
		pattern: "case name == \"\" || len(in.Running) > 0", replacement: "case true || len(in.Running) > 0", beyondSimulation: plainManifests,
	},
	{
		name: "dependency-blamed", effect: "an upgrade goes back because a dependency ails", file: "pkg/plan/rollback.go", tests: "pkg/plan",
		pattern: "case in.Dependencies.Ailing(in.Addon.DependsOn) != \"\":", replacement: "case false:", beyondSimulation: plainManifests,
	},
}
