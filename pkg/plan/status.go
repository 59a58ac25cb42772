package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
)

const (
	// settingsCondition is False while a setting does not apply, and otherwise absent.
	settingsCondition = "SettingsApplied"
	// runningCondition takes Berth's message when Available is OCM's, or the addon's own, to write.
	runningCondition = "Running"
)

// status derives the MCA's status, and adds what is wrong on the cluster to the stages' outcome.
func (in installation) status(o outcome) (*addonv1.ManagedClusterAddOnStatus, outcome) {
	agent, running := in.Running("")
	if in.intent != nil && running && agent.Namespace == in.intent.To.Namespace && agent.Revision == in.intent.To.Revision {
		agent = agentOf(agent.state, in.intent.To.ignored)
	}
	found := in.inspect()
	if t := in.failure(); t != nil {
		o = o.and(troubled(t))
	}
	expiring, expired := in.expiry(agent.Expires)
	if t := in.eviction(in.keepers()...); t != nil {
		o = o.and(troubled(t))
	}
	found.notices, o = append(found.notices, expiring...), o.and(troubled(found.troubles()...)).and(expired)
	degraded, due := in.escalate(o.troubles)

	status := in.MCA.Status.DeepCopy()
	available := in.availability(status)
	status.SupportedConfigs = append(resolve.Supported(in.Addon), in.Definition.Supported()...)
	status.Namespace = agent.Namespace
	in.register(status)
	if !in.Addon.StandIn {
		status.RelatedObjects = resolve.RelatedObjects(in.MCA, in.Addon.DependsOn)
	}
	in.fillReferences(status)
	running = in.deployed()
	applied := in.setApplied(status, running, found)
	if !in.unreachable() {
		in.setAvailable(status, available, agent, running && (found.workloads || applied), found, o.troubles)
	}
	if degraded != nil {
		in.set(status, addonv1.ManagedClusterAddOnConditionDegraded, true, degraded.Reason, degraded.Message)
	} else {
		in.set(status, addonv1.ManagedClusterAddOnConditionDegraded, false, AsExpected, "")
	}
	if len(agent.ignored) > 0 {
		in.set(status, settingsCondition, false, SettingsIgnored, strings.Join(agent.ignored, " "))
	} else {
		meta.RemoveStatusCondition(&status.Conditions, settingsCondition)
	}
	return status, o.and(outcome{rechecks: due}).and(in.retryRegistration())
}

func (in installation) worthWriting(status *addonv1.ManagedClusterAddOnStatus, troubles []*Trouble) bool {
	// A write now would make OCM's first patch of this addon fail, and there is nothing to say yet.
	premature := len(in.states()) == 0 && len(troubles) > 0 && troubles[0].Reason == NotConfigured &&
		!meta.IsStatusConditionTrue(status.Conditions, addonv1.ManagedClusterAddOnConditionDegraded) &&
		!meta.IsStatusConditionTrue(in.MCA.Status.Conditions, addonv1.ManagedClusterAddOnConditionDegraded)
	return !premature && !equality.Semantic.DeepEqual(status, &in.MCA.Status)
}

// escalate returns the first trouble that has outlasted its grace, or nil, and when the others will have.
func (in installation) escalate(troubles []*Trouble) (degraded *Trouble, pending []time.Time) {
	shown := meta.FindStatusCondition(in.MCA.Status.Conditions, addonv1.ManagedClusterAddOnConditionDegraded)
	for _, t := range troubles {
		// The hub already shows that the cluster is offline, and its works' status is stale.
		if t.Reason == WaitingForRollout || t.Reason == WaitingForDependency || t.Reason == HandedBack || t.Reason.onCluster() && in.unreachable() {
			continue
		}
		due := in.since(t.Reason).Add(t.Reason.grace(in.timeout()))
		if in.now.Before(due) && (shown == nil || shown.Reason != string(t.Reason)) {
			pending = append(pending, due)
		} else if degraded == nil || t.Reason.urgency() > degraded.Reason.urgency() {
			degraded = t
		}
	}
	return degraded, pending
}

// urgency puts an error before a wait, and before both a countdown to a deletion, which nothing may hide.
func (r Reason) urgency() int {
	switch {
	case r == NamespaceOwnerMissing || r == OwnerOutdated:
		return 3
	case r == Applying:
		return 0
	case r.Waiting() || r == AgentStalled:
		return 1
	}
	return 2
}

// fillReferences does the job of the framework's addonconfig controller.
func (in installation) fillReferences(status *addonv1.ManagedClusterAddOnStatus) {
	for i := range status.ConfigReferences {
		ref := &status.ConfigReferences[i]
		in.Definition.Fill(in.MCA, ref)
		if ref.DesiredConfig == nil {
			continue
		}
		named := addonv1.AddOnConfig{ConfigGroupResource: ref.ConfigGroupResource, ConfigReferent: ref.DesiredConfig.ConfigReferent}
		config, exists := in.OwnConfigs[named]
		if deployment, found := in.Configs[named.ConfigReferent]; found && ref.ConfigGroupResource == ConfigType {
			config, exists = resolve.OwnConfig{Hash: deployment.Hash, Generation: deployment.Generation}, true
		}
		if exists && slices.Contains(in.MCA.Spec.Configs, named) {
			ref.DesiredConfig.SpecHash = config.Hash
		}
		if exists && ref.DesiredConfig.SpecHash == config.Hash {
			ref.LastObservedGeneration = config.Generation
		}
	}
}

// availability sets the health check's mode, and returns the type of the condition that says how the agent is.
func (in installation) availability(status *addonv1.ManagedClusterAddOnStatus) string {
	if in.Addon.Health == addon.FromLease || in.Addon.StandIn && status.HealthCheck.Mode == addonv1.HealthCheckModeLease {
		status.HealthCheck.Mode = addonv1.HealthCheckModeLease
		return runningCondition
	}
	status.HealthCheck.Mode = addonv1.HealthCheckModeCustomized
	if in.Addon.SetsAvailable {
		return runningCondition
	}
	meta.RemoveStatusCondition(&status.Conditions, runningCondition)
	return addonv1.ManagedClusterAddOnConditionAvailable
}

// setApplied leaves the condition True while an update is on its way, which saves two writes per edit.
func (in installation) setApplied(status *addonv1.ManagedClusterAddOnStatus, running bool, found findings) bool {
	const condition = addonv1.ManagedClusterAddOnManifestApplied
	switch {
	case found.failure != "":
		in.set(status, condition, false, ApplyFailed, found.failure)
	case running && (!found.pending || meta.IsStatusConditionTrue(status.Conditions, condition)):
		in.set(status, condition, true, Applied, "The managed cluster has applied the addon's objects.")
		return true
	default:
		in.set(status, condition, false, Applying, "The managed cluster has not applied the addon's objects yet.")
	}
	return false
}

// setAvailable puts all that a fleet owner should know into the message, since the ACM console shows nothing else.
func (in installation) setAvailable(status *addonv1.ManagedClusterAddOnStatus, condition string, agent Agent, deployed bool, found findings, troubles []*Trouble) {
	if agent.Namespace == "" && !deployed {
		first := trouble(Applying, "The addon is about to be installed.")
		if len(troubles) > 0 {
			first = troubles[0]
		}
		in.set(status, condition, false, first.Reason, first.Message)
		return
	}
	release := agent.state.Release
	if found.unobserved && !release.Installing && meta.IsStatusConditionTrue(status.Conditions, condition) && !meta.IsStatusConditionTrue(status.Conditions, addonv1.ManagedClusterAddOnConditionDegraded) {
		// The cluster has said nothing new yet, and waiting for that saves two writes per edit.
		return
	}
	ready, verb, reason := deployed && found.unready == "" && (!release.Hooks || !release.Installing), "runs", AgentReady
	ready = ready && !slices.ContainsFunc(troubles, func(t *Trouble) bool { return t.Reason == CRDTerminating })
	switch {
	case !ready:
		verb, reason = "is not ready", AgentUnready
	case agent.state.Destination != "":
		reason = MoveHeld
	case found.unscheduled:
		reason = NoPods
	}
	parts := []string{fmt.Sprintf("%s %s in namespace %s, %s.", in.displayName(), verb, agent.Namespace, agent.Why), found.unready}
	for _, t := range troubles {
		if slices.Contains([]Reason{NamespaceUnusable, ProtectionPending, CRDTerminating, HookRunning, EarlierHookRunning, ClaimsOwned, KindMissing}, t.Reason) {
			parts = append(parts, t.Message)
		}
	}
	parts = slices.DeleteFunc(slices.Concat(parts, agent.Notices, found.notices), func(part string) bool { return part == "" })
	in.set(status, condition, ready, reason, strings.Join(parts, " "))
}

func (in installation) set(status *addonv1.ManagedClusterAddOnStatus, kind string, value bool, reason Reason, message string) {
	const longest = 8000 // The API's limit is four times that.
	condition := metav1.Condition{
		Type: kind, Status: metav1.ConditionFalse, Reason: string(reason),
		Message: strings.ToValidUTF8(shortened(in.conceal(message), longest), ""), LastTransitionTime: metav1.NewTime(in.now),
	}
	if value {
		condition.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&status.Conditions, condition)
}
