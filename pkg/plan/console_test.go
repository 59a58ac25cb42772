package plan_test

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

// console returns "Status: message" as the ACM console shows an addon. It shares nothing with plan.Shown.
func console(s *scene) string {
	messages := map[string]string{}
	for _, c := range s.MCA.Status.Conditions {
		messages[c.Type+"="+string(c.Status)] = c.Message
	}
	for _, row := range [][2]string{{"Degraded=True", "Degraded"}, {"Progressing=True", "Progressing"}, {"Available=True", "Available"}, {"Available=Unknown", "Unknown"}} {
		if message, matches := messages[row[0]]; matches {
			return row[1] + ": " + message
		}
	}
	for _, condition := range []string{"Degraded=False", "Progressing=False", "Available=False"} {
		if _, matches := messages[condition]; matches {
			return "Progressing: "
		}
	}
	return "Unknown: "
}

const certified = deployment + `
---
{{- $ca := genCA "agent" 60 }}
{"apiVersion":"v1","kind":"Secret","metadata":{"name":"ca"},"data":{"ca.crt":{{ $ca.Cert | b64enc | quote }}}}`

// failures bring about each reason in a running addon. The message must name the object.
var failures = map[plan.Reason]struct {
	cause  func(*scene)
	object string
}{
	plan.AddonUnregistered: {func(s *scene) { s.CMA = nil }, "ClusterManagementAddOn agent"},
	plan.AddonSelfManaged:  {func(s *scene) { s.CMA.Annotations["addon.open-cluster-management.io/lifecycle"] = "self" }, "ClusterManagementAddOn agent"},
	plan.ClusterNotFound:   {func(s *scene) { s.ManagedCluster = nil }, "ManagedCluster edge"},
	plan.ConfigNotFound:    {func(s *scene) { s.configured("").Configs = nil }, "AddOnDeploymentConfig edge/place"},
	plan.ConfigUnsupported: {func(s *scene) { s.configured("").MCA.Spec.Configs[0].Resource = "configmaps" }, "Config place"},
	plan.ConfigInvalid:     {func(s *scene) { s.configured("Team_Blue") }, "AddOnDeploymentConfig edge/place"},
	plan.SourceUnavailable: {func(s *scene) { s.SourceErr = errors.New("cannot pull oci://example.test/agent") }, "oci://example.test/agent"},
	plan.RenderFailed:      {func(s *scene) { s.configured("").with(chart(`{{ fail "no" }}`)) }, "agent with AddOnDeploymentConfig edge/place"},
	plan.CodeFailed:        {func(s *scene) { s.with(nil).CodeErr = errors.New("its function panicked") }, "Cannot compute agent: its function panicked"},
	plan.WriteFailed:       {nil, "ManifestWork edge/" + agentWork},
	plan.NamespaceOwnerMissing: {func(s *scene) {
		s.fields["AppliedManifestWork"], s.AbsentWorks = "hub-"+oldWork, []string{oldWork}
	}, "AppliedManifestWork hub-" + oldWork + " owns namespace " + home},
	plan.OwnerOutdated: {func(s *scene) {
		s.fields["AppliedManifestWork"] = "earlier-" + agentWork
	}, "AppliedManifestWork earlier-" + agentWork + " owns namespace " + home},
	plan.AgentStalled: {func(s *scene) { s.fields[`"Progressing"`] = "ProgressDeadlineExceeded" }, "Deployment agent-system/agent"},
	plan.CertificateExpired: {func(s *scene) {
		// A chart's certificates start from the real time.
		s.with(chart(certified)).run().now = time.Now().AddDate(0, 0, 61)
	}, "berth.dev/addon=agent"},
	plan.NotConfigured: {func(s *scene) { s.MCA.Status.Conditions = nil }, "OCM's addon manager"},
	plan.ProtectionPending: {func(s *scene) {
		s.works, s.refused = nil, "Namespace"
		s.inheriting()
	}, "Namespace agent-system, in ManifestWork " + oldWork},
	plan.NamespaceUnusable: {func(s *scene) { s.configured("team-blue").fields[".phase"] = "Terminating" }, "namespace team-blue"},
	plan.WorksTerminating:  {func(s *scene) { s.work(agentWork).DeletionTimestamp = &metav1.Time{Time: s.now} }, "ManifestWork " + agentWork},
	plan.ApplyFailed:       {func(s *scene) { s.refused = "Deployment" }, "Deployment agent-system/agent"},
	plan.HookFailed:        {func(s *scene) { s.with(manifests(tagged("2"), hook("broken", "pre-upgrade", 0, ""))) }, "Job agent-system/broken has failed"},
	plan.HookRunning:       {func(s *scene) { s.with(manifests(tagged("2"), hook("slow", "pre-upgrade", 0, ""))).slow = true }, "Job agent-system/slow"},
	plan.RolledBack:        {func(s *scene) { s.with(manifests(tagged("broken"))).overdue() }, "Deployment agent-system/agent"},
	plan.ClaimsRenamed: {func(s *scene) {
		s.with(manifests(database)).run().with(manifests(strings.Replace(database, `"name":"db","namespace"`, `"name":"other","namespace"`, 1)))
	}, "StatefulSet agent-system/db"},
	plan.Applying:       {func(s *scene) { s.with(manifests(deployment, crd, settings)).offline = true }, "the addon's objects"},
	plan.CRDTerminating: {func(s *scene) { s.fields["deletionTimestamp"] = "2030-01-01T00:00:00Z" }, "things.agent.test is being deleted"},
	plan.ClaimsOwned: {func(s *scene) {
		s.works, s.fields["StatefulSet"] = nil, "db"
		s.inheriting(database).run().configured("team-blue").MCA.Annotations[plan.AllowMoveAnnotation] = "true"
	}, "StatefulSet agent-system/db"},
	plan.ObjectConflict: {func(s *scene) { s.having(settings).with(manifests(deployment, crd, settings)) }, "ConfigMap agent-system/settings"},
	plan.KindMissing:    {func(s *scene) { s.with(manifests(deployment, crd, settings)).unserved = []string{"v1/ConfigMap"} }, "ConfigMap agent-system/settings"},
	plan.LookFailed:     {func(s *scene) { s.with(manifests(deployment, crd, settings)).unreadable = "ConfigMap" }, "ConfigMap agent-system/settings"},
	plan.AgentUnready:   {func(s *scene) { s.fields[".readyReplicas"] = "" }, "Deployment agent-system/agent"},

	plan.FactMissing:      {func(s *scene) { s.Addon.Facts = []addon.Fact{{From: addon.LabelFact, Key: "region", Path: "region"}} }, "ManagedCluster edge"},
	plan.ValuesNotFound:   {func(s *scene) { s.reading("") }, "Secret edge/login"},
	plan.ValuesUnreadable: {func(s *scene) { s.reading("first").Sources.Read = nil }, "Secret edge/login"},
	plan.ValuesInvalid:    {func(s *scene) { s.reading("[") }, "Secret edge/login"},

	plan.DependencyUnknown: {func(s *scene) { s.Addon.DependsOn = []string{"db"} }, "depends on db"},
	plan.DependencyCycle: {func(s *scene) {
		s.Addon.DependsOn, s.Dependencies = []string{"db"}, resolve.Dependencies{"db": {Registered: true, DependsOn: []string{"agent"}}}
	}, "agent needs db needs agent"},
	plan.RegistrationFailed: {func(s *scene) {
		s.Registration = &plan.Registration{Err: errors.New("ClusterRole reader not found")}
		s.run().after(time.Minute)
	}, "ClusterRole reader"},
	plan.FinalizerLeft: {func(s *scene) {
		s.uninstalled().MCA.Finalizers = []string{addonv1.AddonPreDeleteHookFinalizer}
	}, "managedclusteraddon agent -n edge"},
}

// declaredTroubles reads the errors and the waits from the source, so that a new one cannot go untested.
func declaredTroubles() (reasons []plan.Reason) {
	for _, decl := range must(parser.ParseFile(token.NewFileSet(), "reason.go", nil, parser.ParseComments)).Decls {
		block, ok := decl.(*ast.GenDecl)
		if !ok || block.Tok != token.CONST || strings.HasPrefix(block.Doc.Text(), "Reasons of healthy conditions") {
			continue
		}
		for _, spec := range block.Specs {
			reasons = append(reasons, plan.Reason(spec.(*ast.ValueSpec).Names[0].Name))
		}
	}
	return reasons
}

var _ = Describe("The ACM console", func() {
	It("shows a healthy addon as Available, with its namespace and why", func() {
		Expect(console(newScene().configured("team-blue").run())).To(Equal("Available: agent runs in namespace team-blue, chosen by AddOnDeploymentConfig edge/place."))
	})

	It("is tested with every failure that Berth can report", func() {
		// The first two are never Degraded, the third ends at the deadline, and the last comes when there is no status.
		covered := []plan.Reason{plan.WaitingForRollout, plan.WaitingForDependency, plan.EarlierHookRunning, plan.ResourcesTerminating}
		for reason := range failures {
			covered = append(covered, reason)
		}
		Expect(covered).To(ConsistOf(declaredTroubles()))
	})

	for reason, failure := range failures {
		It("shows "+string(reason)+" as Degraded, and names the object", func() {
			s := running()
			Expect(console(s)).To(HavePrefix("Available: "))

			if reason == plan.WriteFailed {
				s.MCA.Status = *s.planner.Refused(s.snapshot(), s.now, errors.New("replace "+failure.object+": forbidden")).Status
			} else {
				failure.cause(s)
				s.run()
			}
			if reason.Waiting() {
				Expect(console(s)).NotTo(HavePrefix("Degraded"), "a wait gets some time")
				Expect(s.next().RecheckAt).To(BeTemporally("<=", s.now.Add(plan.DefaultPatience)))
				Expect(s.next().RecheckAt).To(BeTemporally(">", s.now))
				s.after(plan.DefaultPatience)
			}

			Expect(console(s)).To(And(HavePrefix("Degraded: "), ContainSubstring(failure.object)))
			Expect(s.MCA.Status.Conditions).To(ContainElement(And(HaveField("Type", "Degraded"), HaveField("Reason", string(reason)))))
		})
	}

	It("shows no error however long a rollout takes to come", func() {
		Expect(console(running().configured("team-blue").byDefault("older").run().after(24 * time.Hour))).To(HavePrefix("Available: "))
	})

	It("stays Degraded when the manager restarts, and recovers with the addon", func() {
		s := running()
		s.refused = "Deployment"
		s.run().after(plan.DefaultPatience).Since = nil
		Expect(console(s.run())).To(HavePrefix("Degraded: "))
		s.refused = ""
		Expect(console(s.run())).To(HavePrefix("Available: "))
	})

	It("goes on showing Unknown while the cluster is offline", func() {
		s := running()
		s.ManagedCluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ManagedClusterConditionAvailable, Status: metav1.ConditionUnknown}}
		s.MCA.Status.Conditions = append(s.MCA.Status.Conditions[:1], metav1.Condition{Type: "Available", Status: metav1.ConditionUnknown, Message: "No lease."})
		s.offline = true
		Expect(console(s.configured("team-blue").run().after(time.Hour))).To(Equal("Unknown: No lease."))
	})
})
