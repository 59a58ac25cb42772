package main

// ofObjects are the safeguards of what others have: their objects, their fields and their passwords.
var ofObjects = []mutant{
	{
		name: "no-look", effect: "an object is written without a look", file: "pkg/plan/inquiry.go",
		pattern: "\tcase seen == nil:\n\t\tc = q.clearNew(item)", replacement: "\tcase seen == nil:\n\t\tc.verdict = look.Write",
	},
	{
		name: "unanswered", effect: "an object is written before the look is answered", file: "pkg/plan/inquiry.go",
		pattern: "\tcase s.Presence == look.Pending:\n\t\tc.verdict = look.Wait", replacement: "\tcase s.Presence == look.Pending:",
	},
	{
		name: "no-consent", effect: "a user's object is adopted without consent", file: "internal/look/judge.go",
		pattern: "\tcase !c.mayAdopt(o):", replacement: "\tcase false:",
	},
	{
		name: "newer-crd", effect: "an older CRD is written over a newer one", file: "internal/look/judge.go",
		pattern: "o.Other == \"\" && !schema.Newer:", replacement: "o.Other == \"\":",
		beyondSimulation: "its users seldom have a newer CRD and consent too",
	},
	{
		name: "rival", effect: "an addon writes other content over another addon's object", file: "pkg/plan/inquiry.go",
		pattern: "case !look.Same(item, entry.Body()):", replacement: "case false:",
	},
	{
		name: "unmarked", effect: "a kept object is not known again", file: "pkg/work/mark.go", tests: "pkg/plan",
		pattern: "case !d.Role.Payload() && d.Role != Hook:", replacement: "case d.Role != Hook:",
		beyondSimulation: "its kept objects are also known by their field manager and content",
	},
	{
		name: "marked-for-good", effect: "what was handed back is taken again without consent", file: "pkg/plan/handback.go",
		pattern: "HandedBack: true}", replacement: "HandedBack: false}",
	},
	{
		name: "hand-back", effect: "handing back deletes the objects", file: "pkg/plan/protect.go",
		pattern: "} else if in.handsBack() {", replacement: "} else if false {",
		beyondSimulation: "it counts only for inherited works, which the simulation does not hand back before rewriting them",
	},
	{
		name: "hook-handed-back", effect: "handing back deletes a Secret that only its hook has written", file: "pkg/plan/handback.go",
		pattern: "return isDelete(run.Event) || work", replacement: "return true || isDelete(run.Event) || work",
		beyondSimulation: "it hands back only at rest",
	},
	{
		name: "hook-adopted", effect: "calling a change off deletes what its hook adopted", file: "pkg/plan/hooks.go",
		pattern: "case !t.waits() && slices.Contains(", replacement: "case false && slices.Contains(",
		beyondSimulation: "it lets the addon delete whatever was adopted",
	},
	{
		name: "hook-elsewhere", effect: "a move takes the hooks of another Helm release without consent", file: "pkg/plan/course.go",
		pattern: "progress.HelmRelease = \"\"", replacement: "",
		beyondSimulation: "it has no Helm releases",
	},
	{
		name: "probe-plural", effect: "a probe trusts a guessed plural, and is written over the object", file: "internal/look/sighting.go", tests: "test/contract",
		pattern: "if !known || !platformGroup(id.Group) {", replacement: "if !known && false {",
		beyondSimulation: "every plural there can be guessed",
	},
	{
		name: "probe-executor", effect: "a probe runs with the work agent's rights", file: "pkg/work/desired.go", tests: "pkg/plan",
		pattern: "spec.Executor = nobody()", replacement: "_ = nobody()",
		beyondSimulation: "every plural there can be guessed",
	},
	{
		name: "offline-look", effect: "an offline cluster's old answer counts", file: "pkg/plan/inquiry.go",
		pattern: "if !s.unreachable() {", replacement: "if true {",
		beyondSimulation: "that only widens the window, which is excused",
	},
	{
		name: "missing-kind", effect: "a change starts although the cluster lacks a kind", file: "pkg/plan/inquiry.go",
		pattern: "case s.Presence != look.Unserved ||", replacement: "case true ||",
		beyondSimulation: "the change then fails and goes back, which breaks no promise",
	},
	{
		name: "half-adopted", effect: "an adoption starts although a part would be refused", file: "internal/look/judge.go",
		pattern: "case content.Fixed != \"\":", replacement: "case false:",
		beyondSimulation: "its users' objects can all be changed",
	},
	{
		name: "lone-key", effect: "renewing a Go addon's certificate replaces a key that has sealed data", file: "internal/steady/steady.go",
		pattern: " && !f.isLoneKey(fields)", replacement: "",
		beyondSimulation: "it has no addon in Go",
	},
	{
		name: "way-back", effect: "a move that goes back while the next change is held up leaves no agent", file: "pkg/plan/look.go",
		pattern: "slices.Concat(s.questions.probes, s.wayBack)", replacement: "slices.Clone(s.questions.probes)",
		beyondSimulation: "it takes a million steps to get there",
	},
	{
		name: "fewer-fields", effect: "earlier manifests replace the CRDs of later ones", file: "pkg/plan/crds.go",
		pattern: "return q.hasMoreFields(seen)", replacement: "return false",
		beyondSimulation: "its CRDs have no schema",
	},
	{
		name: "adoption-given-up", effect: "deleting an addon whose adoption has failed deletes what ran before", file: "pkg/plan/target.go",
		pattern: "slices.Contains(in.next.Progress.Adopted, item.ID) {", replacement: "false {",
		beyondSimulation: "to it, what was adopted is the addon's",
	},
	{
		name: "downgraded-crd", effect: "an earlier chart replaces the CRDs of a later one", file: "pkg/plan/crds.go",
		pattern: "theirs.GreaterThan(ours)", replacement: "theirs.Equal(ours)",
		beyondSimulation: "its addons are no charts",
	},
	{
		name: "stored-password", effect: "a reinstall or a restore replaces a password", file: "pkg/plan/generated.go",
		pattern: "return q.clear(item).Texts(paths), false", replacement: "return nil, false",
		beyondSimulation: "its addons are no charts",
	},
	{
		name: "own-lookup", effect: "a chart that finds its own Secret has it deleted", file: "pkg/plan/questions.go",
		pattern: "if out.err == nil && has(out.items, id) {", replacement: "if true {",
		beyondSimulation: "its addons are no charts",
	},
	{
		name: "by-field", effect: "a generated value goes by its place in the template", file: "internal/generated/match.go", tests: "pkg/render",
		pattern: "if i := l.byPlace(c, u); i >= 0 {", replacement: "if i := l.byPlace(c, u); false {",
		beyondSimulation: "its addons are no charts",
	},
	{
		name: "renewal", effect: "a certificate is renewed only once it has expired", file: "internal/generated/renew.go", tests: "pkg/render",
		pattern: "-lifeOf(leaf) / 3", replacement: "0",
		beyondSimulation: "its addons are no charts",
	},
	{
		name: "foreign-secret", effect: "a chart reads a Secret outside its namespace", file: "pkg/render/lookup.go",
		pattern: "q.Namespace != a.in.Namespace && !slices", replacement: "false && !slices",
		beyondSimulation: "its addons are no charts",
	},
	{
		name: "scaled-down", effect: "a change resets an autoscaler's replicas", file: "pkg/work/replicas.go",
		pattern: "return i.withReplicas(reported).under(nil)", replacement: "return i.under(nil)",
		beyondSimulation: "it has no autoscaler",
	},
	{
		name: "pull-secrets", effect: "an account's new pull secrets never arrive", file: "pkg/work/accounts.go",
		pattern: "held.checks.shared && held.Acknowledged && (", replacement: "held.checks.shared && (",
		beyondSimulation: "it has no pull secrets",
	},
	{
		name: "base64", effect: "a password shows within a longer text in base64", file: "internal/redact/spelling.go",
		pattern: "for offset := range 3 {", replacement: "for offset := range 1 {",
		beyondSimulation: "it has no passwords",
	},
	{
		name: "quoted-write", effect: "the hub's refusal shows a password", file: "internal/execute/execute.go",
		pattern: "text: Quote(ctx, err.Error())", replacement: "text: err.Error()",
		beyondSimulation: "it has no passwords",
	},
}
