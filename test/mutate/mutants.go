package main

import "slices"

// mutant is a safeguard, and the edit that takes it out.
type mutant struct {
	name, effect               string
	file, pattern, replacement string
	// tests is the package whose tests must catch it, if not the file's own.
	tests string
	// beyondSimulation says why only the package's own tests must catch it.
	beyondSimulation string
}

var mutants = slices.Concat(ofNamespaces, ofChanges, ofCommands, ofObjects, ofCode, ofDefinitions, ofRegistration, ofIsolation, ofValues)

// ofNamespaces are the safeguards of namespaces, of what works keep, and of what is stored.
var ofNamespaces = []mutant{
	{
		name: "marker", effect: "the Job ignores the marker", file: "pkg/guard/judge.go",
		pattern: `order.Claim.Marker == "" || seen.Annotations[MarkerAnnotation] != order.Claim.Marker`, replacement: "false",
	},
	{
		name: "uid", effect: "the Job ignores the UID", file: "pkg/guard/judge.go",
		pattern: `order.Claim.UID == "" || seen.UID != order.Claim.UID`, replacement: "false",
	},
	{
		name: "scan", effect: "the Job ignores foreign objects", file: "pkg/guard/judge.go",
		pattern: "case len(foreign) > 0:", replacement: "case false:",
	},
	{
		name: "unreadable", effect: "the Job takes a type that it cannot list for empty", file: "pkg/guard/judge.go",
		pattern: "case len(seen.Unreadable) > 0:", replacement: "case false:",
	},
	{
		name: "expiry", effect: "the Job never expires", file: "pkg/guard/judge.go",
		pattern: "!now.Before(order.Expires)", replacement: "false",
	},
	{
		name: "filled-uid", effect: "the Job takes any Secret for the chart's own", file: "pkg/guard/filled.go",
		pattern: "slices.Contains(o.Filled, obj.UID)", replacement: "len(o.Filled) > 0",
	},
	{
		name: "filled-owner", effect: "a user's Secret of the same name is recorded as the chart's own", file: "pkg/work/filled.go",
		pattern: "len(owners) != 1 || !strings", replacement: "len(owners) == 1 && !strings",
	},
	{
		name: "filled-kept", effect: "an object stays recorded after a release has asked to keep it", file: "pkg/guard/filled.go",
		pattern: "return dropped || slices.Contains(kept, f.ID)", replacement: "return false && (dropped || slices.Contains(kept, f.ID))",
	},
	{
		name: "filled-adopted", effect: "the chart's Secret goes with the namespace although it has a new owner", file: "pkg/guard/filled.go",
		pattern: " && !obj.Dependent", replacement: "",
		beyondSimulation: "nobody in it edits the chart's Secret once that has lost its owner",
	},
	{
		name: "filled-annotated", effect: "the chart's Secret goes with the namespace although someone has asked to keep it", file: "pkg/guard/filled.go",
		pattern: " && !hasPolicy && !orphaned", replacement: " && (true || hasPolicy || orphaned)",
		beyondSimulation: "nobody in it edits the chart's Secret once that has lost its owner",
	},
	{
		name: "filled-kind", effect: "a recorded UID excuses a volume claim", file: "pkg/guard/filled.go",
		pattern: "work.Fillable(obj.ID.GroupKind()) && ", replacement: "",
		beyondSimulation: "no record in it names a claim",
	},
	{
		name: "filled-addon", effect: "another addon's Secret is recorded as the chart's own", file: "pkg/guard/filled.go",
		pattern: " && seen.Addon() == s.Addon", replacement: "",
		beyondSimulation: "its addons' Secrets have different names",
	},
	{
		name: "mesh-label", effect: "a user's ConfigMap passes for Istio's by its name", file: "pkg/guard/ambient.go",
		pattern: `configMap.Labels["istio.io/config"] == "true"`, replacement: "true",
	},
	{
		name: "openshift-bindings", effect: "a user's RoleBinding passes for OpenShift's or ROSA's on any cluster", file: "pkg/guard/ambient.go",
		pattern: "return p.openShift && (slices", replacement: "return (slices",
		beyondSimulation: "it has no OpenShift",
	},
	{
		name: "pipeline-account", effect: "a user's account named pipeline passes for that of OpenShift Pipelines", file: "pkg/guard/ambient.go",
		pattern: "p.pipelines && name", replacement: "p.openShift && name",
		beyondSimulation: "it has no OpenShift",
	},
	{
		name: "pipeline-label", effect: "a user's ConfigMap passes for that of OpenShift Pipelines by its name", file: "pkg/guard/ambient.go",
		pattern: ` && configMap.Labels["app.kubernetes.io/part-of"] == "tekton-pipelines"`, replacement: "",
		beyondSimulation: "it has no OpenShift",
	},
	{
		name: "leftover-claim", effect: "a volume claim may be named as a leftover", file: "pkg/addon/definition.go",
		pattern: `is:"kind,noClaim"`, replacement: `is:"kind"`,
		beyondSimulation: "it parses no definition",
	},
	{
		name: "leftover-wildcard", effect: "every object of a kind may be named as a leftover", file: "pkg/addon/definition.go",
		pattern: `is:"glob,narrowGlob"`, replacement: `is:"glob"`,
		beyondSimulation: "it parses no definition",
	},
	{
		name: "leftover-unfinished", effect: "a namespace is deleted under a leftover Job that is still running", file: "pkg/guard/judge.go",
		pattern: " && obj.unfinished()", replacement: " && false",
		beyondSimulation: "its leftovers are Leases",
	},
	{
		name: "reapply", effect: "an object that has lost its owner waits for the work agent's next round", file: "pkg/work/desired.go",
		pattern: "maps.Copy(want.Labels, reapplyLabels(d.Items, seen))", replacement: "",
		beyondSimulation: "that round restores the owner too, only later",
	},
	{
		name: "reapply-content", effect: "a hastened apply puts the chart's content back over the agent's", file: "pkg/work/filled.go",
		pattern: "!item.empty || ", replacement: "",
		beyondSimulation: "it does not model the content of objects",
	},
	{
		name: "empty-role", effect: "the work agent wipes what an agent wrote in an object that was shipped empty", file: "pkg/work/payload.go",
		pattern: "return shippedEmpty(obj) || ", replacement: "return ",
		beyondSimulation: "it does not model the content of objects",
	},
	{
		name: "blank-keys", effect: "the work agent blanks the keys that an agent has filled in", file: "pkg/work/payload.go",
		pattern: "case obj.Once || shippedBlank(obj):", replacement: "case obj.Once:",
		beyondSimulation: "it does not model the content of objects",
	},
	{
		name: "placeholders", effect: "a chart's empty list is applied over what the agent wrote", file: "pkg/work/payload.go",
		pattern: "return withoutPlaceholders(obj.Unstructured), ServerSide(", replacement: "return obj.Unstructured, ServerSide(",
		beyondSimulation: "it does not model the content of objects",
	},
	{
		name: "revoke", effect: "a role keeps the rules that a release has taken out", file: "pkg/work/desired.go",
		pattern: "item.revoking(seen)", replacement: "item",
		beyondSimulation: "it does not model who owns a field",
	},
	{
		name: "foreign-labels", effect: "a namespace that was there before gets the addon's labels", file: "pkg/guard/metadata.go",
		pattern: "r.Pinned != (Claim{}) && ", replacement: "",
	},
	{
		name: "own-marker", effect: "a chart's annotation replaces the proof of creation", file: "pkg/guard/metadata.go",
		pattern: "delete(annotations, MarkerAnnotation)", replacement: "",
		beyondSimulation: "no chart in it sets the marker",
	},
	{
		name: "own-labels", effect: "a namespace that has replaced Berth's gets the addon's labels", file: "pkg/guard/metadata.go",
		pattern: " && !r.Replaced", replacement: "",
	},
	{
		name: "await-labels", effect: "the agent is deployed before its namespace has its labels", file: "pkg/plan/namespaces.go",
		pattern: "guard.AwaitsMetadata(in.intent.wish, in.namespaceWork(to.Namespace))", replacement: "false",
		beyondSimulation: "it does not model Pod security",
	},
	{
		name: "copy", effect: "a copy of the namespace is pinned if it has the marker", file: "pkg/guard/sighting.go",
		pattern: " && !s.created.After(s.AppliedAt.Add(clockSlack))", replacement: "",
	},
	{
		name: "new-marker", effect: "a second claim uses the first one's marker", file: "pkg/guard/advance.go",
		pattern: "next.Marker = g.Nonce", replacement: "",
	},
	{
		name: "disarm", effect: "a cancelled Job is merely dropped", file: "pkg/guard/works.go",
		pattern: "if r.Phase.Dangerous() {", replacement: "if r.Phase == Sweeping {",
	},
	{
		name: "acknowledge-orphan", effect: "an orphan rule counts before the work agent has seen it", file: "pkg/work/protect.go",
		pattern: "if owned || unacknowledged {", replacement: "if owned || unacknowledged && false {",
	},
	{
		name: "acknowledge-handover", effect: "an object leaves its work before the next one has it", file: "pkg/work/pack.go",
		pattern: " && !home.acknowledges(entry.ID)", replacement: " && false",
	},
	{
		name: "acknowledge-spec", effect: "a spec drops objects while the work agent is applying the last", file: "pkg/work/pack.go",
		pattern: " || p.wouldStrand(bin)", replacement: "",
	},
	{
		name: "unknown-kind", effect: "a spec drops objects that were applied beside an unknown kind", file: "pkg/work/pack.go",
		pattern: "!bin.retired && p.cannotPrune(bin)", replacement: "false",
	},
	{
		name: "generation", effect: "an acknowledgement of any generation counts", file: "pkg/work/seen.go",
		pattern: "applied.ObservedGeneration != s.Generation &&", replacement: "false &&",
	},
	{
		name: "orphan-data", effect: "works own CRDs and volume claims", file: "pkg/work/item.go",
		pattern: "return kind == NamespaceKind || kind == crdKind || kind == claimKind || kind == volumeKind", replacement: "return kind == NamespaceKind",
	},
	{
		name: "shield-owner", effect: "the hub may collect a work while it is being protected", file: "pkg/work/protect.go",
		pattern: "meta.OwnerReferences, meta.Annotations = nil, ", replacement: "meta.Annotations = ",
	},
	{
		name: "leaving-rights", effect: "a right ends before the work agent has used it", file: "pkg/work/rights.go",
		pattern: "slices.Concat(needed, leaving(needed, previous))", replacement: "needed",
	},
	{
		name: "wait-for-sweep", effect: "an agent is deployed into a namespace that is being swept", file: "pkg/plan/namespaces.go",
		pattern: " && guard.RecordOf(seen).Phase.Dangerous()", replacement: " && false",
	},
	{
		name: "destination", effect: "a move does not wait for its destination", file: "pkg/plan/namespaces.go",
		pattern: "len(in.states()) > 0 && from.Namespace != to.Namespace", replacement: "false",
	},
	{
		name: "shared", effect: "a sweep ignores another addon in the namespace", file: "pkg/plan/namespaces.go",
		pattern: "SharedWith: s.sharedWith(namespace),", replacement: "",
		beyondSimulation: "the Job's scan finds the other agent, so nothing is lost",
	},
	{
		name: "in-use", effect: "a sweep starts while the agent's works still use the namespace", file: "pkg/plan/namespaces.go",
		pattern: "Used: s.uses(namespace),", replacement: "",
	},
	{
		name: "restore-hold", effect: "a restored hub forgets where the agent was", file: "internal/resolve/namespace.go", tests: "pkg/plan",
		pattern: "return stored.State{Namespace: recorded, Hold: stored.HoldRestore}", replacement: "return stored.State{}",
	},
	{
		name: "confirm", effect: "a removal is not confirmed against the live hub", file: "internal/execute/execute.go",
		pattern: "if confirm {", replacement: "if false {",
	},
	{
		name: "digest", effect: "a field that is hashed into every work is renamed", file: "pkg/work/item.go", tests: "test/golden",
		pattern: `json:"Orphan"`, replacement: `json:"orphan"`, beyondSimulation: "it runs one release",
	},
	{
		name: "proof", effect: "the stored proof of creation is renamed", file: "internal/stored/namespace.go", tests: "test/golden",
		pattern: `json:"pinned,omitzero"`, replacement: `json:"created,omitzero"`, beyondSimulation: "it runs one release",
	},
	{
		name: "passwords", effect: "generated values are looked up under other keys", file: "pkg/render/recorder.go", tests: "test/golden",
		pattern: `"%s.%d", call`, replacement: `"%s-%d", call`, beyondSimulation: "it runs one release",
	},
	{
		name: "config-order", effect: "the last config of the status counts, not that of the spec", file: "internal/resolve/configs.go",
		pattern: "return position(a) - position(b)", replacement: "return 0", beyondSimulation: "its addons have one config at a time",
	},
	{
		name: "no-default", effect: "OCM's name for no default is taken for a config", file: "internal/resolve/configs.go",
		pattern: " || ref.Name == addonv1.ReservedNoDefaultConfigName", replacement: "", beyondSimulation: "it does not model that name",
	},
	{
		name: "outdated-owner", effect: "any work of the owner's name stands for it, whatever the hub's URL was", file: "pkg/plan/owners.go",
		pattern: "return !seen.MayOwn(o.object)", replacement: "return false",
	},
	{
		name: "kept-owners", effect: "only a namespace's owners are read", file: "pkg/work/owners.go",
		pattern: "!i.Orphan || i.readOnly() ||", replacement: "true || i.readOnly() ||",
	},
	{
		name: "own-secrets", effect: "clusters share generated secrets", file: "pkg/plan/cache.go",
		pattern: "r.err == nil && r.known != input.Generated", replacement: "false",
		beyondSimulation: "it has one cluster",
	},
	{
		name: "uninstaller", effect: "OCM's pre-delete hook runs at install", file: "pkg/render/hooks.go",
		pattern: "if isUninstaller(obj) {", replacement: "if false {",
		beyondSimulation: "it runs no chart's Job",
	},
	{
		name: "kept-copy", effect: "a hook's copy undoes a keep policy", file: "pkg/render/repeats.go",
		pattern: "if obj.Keep && !obj.Once {", replacement: "if false {",
		beyondSimulation: "its charts repeat no object",
	},
	{
		name: "unset", effect: "the API's default counts as a choice", file: "pkg/installns/evidence.go",
		pattern: "case value != CRDDefault:", replacement: "case true:",
		beyondSimulation: "it does not model the API server's defaults",
	},
}
