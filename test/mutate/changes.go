package main

// ofChanges are the safeguards of a change: its order, its data, and going back.
var ofChanges = []mutant{
	{
		name: "early-stamp", effect: "OCM's rollout goes on before the cluster is healthy", file: "pkg/plan/payload.go",
		pattern:     "\tcase change != nil && (change.Kind != stored.Refresh || change.Failed()):\n\t\treturn \"\"",
		replacement: "\tcase change != nil && in.intent != nil:\n\t\treturn in.intent.resolved.Hashes",
	},
	{
		name: "old-pods", effect: "the old Pod counts for the new version", file: "pkg/work/workloads.go",
		pattern: "case all > updated && updated > 0:", replacement: "case false && all > 0:",
	},
	{
		name: "unobserved", effect: "a Deployment's status counts before it is of this generation", file: "pkg/work/workloads.go",
		pattern: `case f.count("ObservedGeneration") < f.count("Generation"):`, replacement: "case false:",
	},
	{
		name: "stale-feedback", effect: "feedback of the old object counts for the new one", file: "pkg/work/stamp.go", tests: "pkg/plan",
		pattern: `return e.stamp == "" ||`, replacement: "return true ||",
	},
	{
		name: "no-rollback", effect: "a failed change stays", file: "pkg/plan/rollback.go",
		pattern: `back := cause.Problem == stored.Requested || in.whyStay() == ""`, replacement: "back := cause.Problem == stored.Requested",
	},
	{
		name: "never-healthy", effect: "a cluster goes back to what never was healthy", file: "pkg/plan/course.go",
		pattern:          " && !in.was.Release.Installing && !repair && (in.was.Release.Healthy || in.examineAll().healthy())",
		replacement:      " && (true || repair)",
		beyondSimulation: "it promises a working agent only where there was one",
	},
	{
		name: "overwritten-backup", effect: "a second attempt takes the first for the last healthy objects", file: "pkg/plan/course.go",
		pattern:     "if progress.Previous == nil && len(in.states()) > 0 && !in.was.Release.Installing && !repair && (in.was.Release.Healthy || in.examineAll().healthy())",
		replacement: "if len(in.states()) > 0 && (progress.Previous != nil || !in.was.Release.Installing && !repair && in.was.Release.Healthy)",
	},
	{
		name: "migrated", effect: "a cluster goes back after an upgrade hook has succeeded", file: "pkg/plan/rollback.go",
		pattern: "case in.next.Progress.Migrated || in.migrating(in.was):", replacement: "case false:",
	},
	{
		name: "rights-back", effect: "an object comes back without the right to delete it", file: "pkg/plan/rights.go",
		pattern: "in.withWayBack(work.Grants(items))", replacement: "work.Grants(items)",
	},
	{
		name: "claims-back", effect: "a cluster goes back although the new version has had its claims", file: "pkg/plan/rollback.go",
		pattern: "case previous.Claims:", replacement: "case false:",
	},
	{
		name: "resources-back", effect: "a cluster goes back although a custom resource may own claims", file: "pkg/plan/rollback.go",
		pattern: "if in.mayOwnClaims(seen, entry) {", replacement: "if false && in.mayOwnClaims(seen, entry) {",
	},
	{
		name: "offline-deadline", effect: "a deadline counts the time that a cluster is away", file: "pkg/plan/rollback.go",
		pattern: "online := !change.Overdue.IsZero() && since.Sub(change.Overdue) <= promptly", replacement: "online := !change.Overdue.IsZero()",
		beyondSimulation: "its clusters report at once when they return",
	},
	{
		name: "early-cleanup", effect: "a move hands the old namespace over before the new one is healthy", file: "pkg/plan/namespaces.go",
		pattern: " || lastGood(stateOf(seen)).Namespace == namespace", replacement: "",
	},
	{
		name: "conversion-back", effect: "a CRD's conversion webhook stays where a move has failed", file: "pkg/plan/intent.go",
		pattern: "change.Failed() && running != to.Namespace", replacement: "false",
		beyondSimulation: "its CRDs have no webhook",
	},
	{
		name: "crd-values", effect: "generated values are made anew while the CRDs are awaited", file: "pkg/plan/generated.go",
		pattern: "string(in.intent.rendered.known) != in.was.Generated", replacement: "false",
		beyondSimulation: "its charts generate nothing",
	},
	{
		name: "hook-order", effect: "hooks start together", file: "pkg/plan/hooks.go",
		pattern: "\t\tcase t.waits() && len(now) == 0:\n\t\t\treturn []turn{t}\n\t\tcase t.waits():\n\t\t\treturn now\n", replacement: "",
	},
	{
		name: "hook-wait", effect: "the objects do not wait for their hooks", file: "pkg/plan/course.go",
		pattern: "} else if len(due(turns)) > 0 {", replacement: "} else if false {",
	},
	{
		name: "hook-again", effect: "a hook that has succeeded starts again", file: "pkg/plan/hookworks.go",
		pattern:     "\tcase in.busy(seen) || coming && !change.Failed():\n\t\treturn true",
		replacement: "\tcase entry.Completed() && change != nil:\n\t\treturn false\n\tcase in.busy(seen) || coming && !change.Failed():\n\t\treturn true",
	},
	{
		name: "hook-refresh", effect: "a render that nobody asked for runs upgrade hooks", file: "pkg/plan/release.go",
		pattern: "case same || !asked:", replacement: "case same || !asked && false:",
		beyondSimulation: "it runs one release of Berth and of Kubernetes",
	},
	{
		name: "hook-restore", effect: "install hooks run again after a restore", file: "pkg/plan/release.go",
		pattern: "if adopts || s.restored(was, to.Namespace) {", replacement: "if adopts {",
	},
	{
		name: "hook-interrupted", effect: "the next change stops a hook that is at work", file: "pkg/plan/stages.go",
		pattern: "{wait: installation.earlierHook},", replacement: "",
		beyondSimulation: "its hooks take one step",
	},
	{
		name: "delete-hook-confirm", effect: "a delete hook starts on a stale cache", file: "pkg/plan/deletehooks.go",
		pattern: "o.confirm = len(o.steps) > 0", replacement: "",
	},
	{
		name: "delete-hook-opt-in", effect: "an installation that Berth did not make runs delete hooks unasked", file: "pkg/plan/deletehooks.go",
		pattern: `setting == "" && in.next.Progress.DeleteHooks`, replacement: `setting == ""`,
	},
	{
		name: "delete-hook-detach", effect: "delete hooks run on a detach, or when the CMA is deleted", file: "pkg/plan/deletehooks.go",
		pattern: " || s.detaching() || !s.hasCMA() || s.refusesDeleteHooks()", replacement: " || s.refusesDeleteHooks()",
		beyondSimulation: "the executor's own look at the live hub stops them too",
	},
	{
		name: "delete-hook-race", effect: "delete hooks run when a cache hears of a detach late", file: "internal/execute/hub.go",
		pattern: "l.Abandoned && s.RunsDeleteHooks()", replacement: "false",
	},
	{
		name: "delete-hook-called-off", effect: "a cluster that returns runs the delete hook of an addon that is back", file: "pkg/plan/deletehooks.go",
		pattern: "in.Installed() && !seen.Noticed()", replacement: "false",
		beyondSimulation: "it judges a hook when that is written",
	},
	{
		name: "retire-owner", effect: "a work is deleted while it owns an object that is to stay", file: "pkg/work/pack.go",
		pattern: " && !slices.ContainsFunc(bin.Items, bin.mayStillOwn)", replacement: "",
		beyondSimulation: "no work in it has both data and an unknown kind",
	},
	{
		name: "outlive-mca", effect: "an addon that needs order is collected with its MCA", file: "pkg/plan/payload.go",
		pattern: "\tif in.ordered() {\n\t\treturn in.ownedByCMA()", replacement: "\tif !in.Installed() {\n\t\treturn in.ownedByCMA()",
	},
	{
		name: "operator-last", effect: "an operator goes together with its resources", file: "pkg/plan/stages.go",
		pattern: "{installation.removeResources, installation.resourcesRemain},", replacement: "{write: installation.removeResources},",
	},
	{
		name: "drop-data", effect: "an object with data is dropped like any other", file: "pkg/plan/target.go",
		pattern: "case in.holdsData(seen, entry) && (!entry.Orphaned || !entry.Acknowledged):", replacement: "case false:",
	},
	{
		name: "hold-data", effect: "a move is not held for a key or a custom resource", file: "internal/resolve/namespace.go", tests: "pkg/plan",
		pattern: `case holder.Kind != "":`, replacement: "case false:",
	},
	{
		name: "hold-config", effect: "a cluster's own config undoes the fleet's choice", file: "internal/resolve/namespace.go", tests: "pkg/plan",
		pattern: "case in.losesChoice(r):", replacement: "case false:",
		beyondSimulation: "it takes either namespace for right",
	},
	{
		name: "retain-claims", effect: "a StatefulSet takes its claims with it", file: "pkg/work/payload.go", tests: "pkg/plan",
		pattern: "if deletesClaims(obj.Unstructured) {", replacement: "if false {",
	},
	{
		name: "owned-claims", effect: "a StatefulSet is deleted while it owns a claim", file: "pkg/plan/claims.go",
		pattern: "\tif i < 0 {", replacement: "\tif true {",
		beyondSimulation: "no other manager in it leaves a StatefulSet",
	},
	{
		name: "renamed-claims", effect: "a StatefulSet starts on empty claims", file: "pkg/plan/intent.go",
		pattern: "if t := s.claimsRenamed(intent); t != nil {", replacement: "if t := s.claimsRenamed(intent); false {",
		beyondSimulation: "its claims have one name",
	},
	{
		name: "replace", effect: "a workload that cannot be changed stays as it is", file: "pkg/plan/replace.go",
		pattern: "(refused || failedBefore) &&", replacement: "(refused && false || failedBefore) &&",
	},
	{
		name: "frozen-job", effect: "a config edit changes a completed Job", file: "pkg/plan/target.go",
		pattern: "return item.Frozen()", replacement: "return item",
		beyondSimulation: "its only Jobs are hooks",
	},
}
