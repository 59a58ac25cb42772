package main

const noDefinitions = "its addons come from no AddonDefinition"

// ofDefinitions are the safeguards of which revision a cluster runs, and of what a definition's author can reach.
var ofDefinitions = []mutant{
	{
		name: "definition-path", effect: "a definition may name a path of the manager's", file: "pkg/apis/v1alpha1/spec.go", tests: "internal/revision",
		pattern: `inline == "" && source.Repository == "" &&`, replacement: "false &&", beyondSimulation: noDefinitions,
	},
	{
		name: "definition-registry", effect: "a definition gets the manager's registry credentials", file: "pkg/source/registry.go",
		pattern: "if !f.lends(source.Chart) {", replacement: "if false {", beyondSimulation: noDefinitions,
	},
	{
		name: "definition-repository", effect: "a definition gets the manager's repository password", file: "pkg/source/repository.go",
		pattern: "if f.lends(address) {", replacement: "if true {", beyondSimulation: noDefinitions,
	},
	{
		name: "definition-unasked", effect: "a definition takes over any addon of its name", file: "controllers/library.go",
		pattern: "l != nil && (revision.Enrolled(s.CMA) ||", replacement: "l != nil && (true ||", beyondSimulation: noDefinitions,
	},
	{
		name: "revision-unpicked", effect: "a cluster falls back from its definition to the file", file: "internal/resolve/definition.go",
		pattern: `case (named || a.Awaited) && a.Hash == "":`, replacement: "case named && false:", beyondSimulation: noDefinitions,
	},
	{
		name: "revision-newcomer", effect: "a cluster that joins a stopped rollout gets the bad revision", file: "internal/revision/pick.go",
		pattern: "slices.Contains(facts.Failed, a.RevisionID):", replacement: "false:", beyondSimulation: noDefinitions,
	},
	{
		name: "revision-in-use", effect: "a revision that a cluster runs is deleted", file: "internal/revision/retain.go",
		pattern: "kept := used.Has(r.ID) ||", replacement: "kept :=", beyondSimulation: noDefinitions,
	},
	{
		name: "revision-lost", effect: "a lost revision comes back as another chart", file: "internal/revision/obtain.go",
		pattern: `case p.Digest != "" && digestOf(archive) != p.Digest:`, replacement: "case false:", beyondSimulation: noDefinitions,
	},
	{
		name: "revision-leftovers", effect: "a cleanup deletes the leftovers of another definition", file: "internal/revision/standin.go",
		pattern: "return !slices.Contains(spec.Leftovers(), l)", replacement: "return false", beyondSimulation: noDefinitions,
	},
	{
		name: "revision-candidates", effect: "a cleanup deletes leftovers that the cluster's own definition does not name", file: "internal/revision/standin.go",
		pattern: "candidates := slices.Clone(stored)", replacement: "candidates := slices.DeleteFunc(slices.Clone(stored), func(r Revision) bool { return !slices.Contains(offered, r.ID) })",
		beyondSimulation: noDefinitions,
	},
	{
		name: "definition-claims", effect: "a definition that nothing names takes an addon from its manager", file: "controllers/claims.go",
		pattern: "if revision.Enrolled(f.CMA) ||", replacement: "if true ||", beyondSimulation: noDefinitions,
	},
	{
		name: "definition-never", effect: "the policy Never of a definition that cannot be installed is not heard", file: "internal/resolve/policy.go", tests: "pkg/plan",
		pattern: "if in.Addon.Cleanup.Policy == addon.Never &&", replacement: "if false &&", beyondSimulation: "none of its definitions says Never",
	},
}
