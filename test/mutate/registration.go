package main

const noRegistration = "it has no registration agent"

// ofRegistration are the safeguards of the hub's rights, and of the credentials that a running agent needs.
var ofRegistration = []mutant{
	{
		name: "any-sender", effect: "a cluster gets another's certificate", file: "internal/registration/judge.go",
		pattern: "case !a.sent(csr.Spec):", replacement: "case false:", beyondSimulation: noRegistration,
	},
	{
		name: "sender-prefix", effect: "any user whose name starts like the agent's passes for it", file: "internal/registration/judge.go",
		pattern: ` && !strings.Contains(id, ":")`, replacement: "", beyondSimulation: noRegistration,
	},
	{
		name: "other-group", effect: "an agent chooses its groups", file: "internal/registration/judge.go",
		pattern: " && sameItems(name.Organization, want.Groups)", replacement: "", beyondSimulation: noRegistration,
	},
	{
		name: "other-signer", effect: "the hub's signer gets a custom signer's subject", file: "internal/registration/judge.go",
		pattern: "signer == csr.Spec.SignerName &&", replacement: `signer != "" &&`, beyondSimulation: noRegistration,
	},
	{
		name: "fleet-group", effect: "every cluster's agent is bound in one cluster's namespace", file: "internal/registration/bindings.go",
		pattern: "Name: a.group()}", replacement: "Name: a.fleetGroup()}", beyondSimulation: noRegistration,
	},
	{
		name: "copied-binding", effect: "someone's copy of a binding is deleted", file: "internal/registration/bindings.go",
		pattern: " && binding.Name == a.bindingName(binding.RoleRef)", replacement: "", beyondSimulation: noRegistration,
	},
	{
		name: "unreplaced-binding", effect: "a binding that Berth does not replace is deleted", file: "internal/registration/bindings.go",
		pattern: " && theirs.RoleRef == own.RoleRef", replacement: "", beyondSimulation: noRegistration,
	},
	{
		name: "early-revocation", effect: "the last healthy release loses its credentials", file: "pkg/plan/registration.go",
		pattern: "if !in.steady() &&", replacement: "if false &&", beyondSimulation: noRegistration,
	},
}
