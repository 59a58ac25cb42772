package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// report derives the status and the report from the works and from what the pass has noted.
func (c *pass) report() {
	defer c.reportTransitions()
	if !c.Installed() {
		c.plan.Report.State, c.plan.Report.Reason = Removing, AsExpected
		if len(c.troubles) > 0 {
			c.plan.Report.Reason = c.troubles[0].Reason
		}
		return
	}
	agent, running := c.Running("")
	found := c.inspect(agent)
	degraded := c.escalate()

	status := c.MCA.Status.DeepCopy()
	status.HealthCheck.Mode = addonv1.HealthCheckModeCustomized
	status.SupportedConfigs = []addonv1.ConfigGroupResource{ConfigType}
	status.Namespace = agent.Namespace
	c.fillReferences(status)
	applied := c.setApplied(status, running, found)
	if !c.unreachable() {
		c.setAvailable(status, agent, running && (found.workloads || applied), found)
	}
	if degraded != nil {
		c.set(status, addonv1.ManagedClusterAddOnConditionDegraded, true, degraded.Reason, degraded.Message)
	} else {
		c.set(status, addonv1.ManagedClusterAddOnConditionDegraded, false, AsExpected, "")
	}
	c.plan.Report.State, c.plan.Report.Reason = stateOf(status.Conditions)

	// A write now would make OCM's first patch of this addon fail, and there is nothing to say yet.
	premature := !running && degraded == nil && len(c.troubles) > 0 && c.troubles[0].Reason == NotConfigured &&
		!meta.IsStatusConditionTrue(c.MCA.Status.Conditions, addonv1.ManagedClusterAddOnConditionDegraded)
	if !premature && !equality.Semantic.DeepEqual(status, &c.MCA.Status) {
		c.plan.Status = status
	}
}

// escalate returns the first trouble that has outlasted its grace, or nil.
func (c *pass) escalate() *Trouble {
	var degraded *Trouble
	shown := meta.FindStatusCondition(c.MCA.Status.Conditions, addonv1.ManagedClusterAddOnConditionDegraded)
	for _, t := range c.troubles {
		// The hub already shows that the cluster is offline, and its works' status is stale.
		if t.Reason == WaitingForRollout || t.Reason.onCluster() && c.unreachable() {
			continue
		}
		due := c.since(t.Reason).Add(t.Reason.grace(cmp.Or(c.planner.Patience, DefaultPatience)))
		if c.now.Before(due) && (shown == nil || shown.Reason != string(t.Reason)) {
			c.recheck(due)
		} else if degraded == nil || t.Reason == NamespaceOwnerMissing || t.Reason == OwnerOutdated {
			// Those are countdowns to a deletion, so nothing may hide them.
			degraded = t
		}
	}
	return degraded
}

func (c *pass) since(reason Reason) time.Time {
	if since, known := c.Since[reason]; known {
		return since
	}
	return c.now
}

// fillReferences does the job of the framework's addonconfig controller.
func (c *pass) fillReferences(status *addonv1.ManagedClusterAddOnStatus) {
	for i := range status.ConfigReferences {
		ref := &status.ConfigReferences[i]
		if ref.ConfigGroupResource != ConfigType || ref.DesiredConfig == nil {
			continue
		}
		config, exists := c.Configs[ref.DesiredConfig.ConfigReferent]
		if exists && c.inSpec(ref.DesiredConfig.ConfigReferent) {
			ref.DesiredConfig.SpecHash = config.Hash
		}
		if exists && ref.DesiredConfig.SpecHash == config.Hash {
			ref.LastObservedGeneration = config.Generation
		}
	}
}

// setApplied leaves the condition True while an update is on its way, which saves two writes per edit.
func (c *pass) setApplied(status *addonv1.ManagedClusterAddOnStatus, running bool, found findings) bool {
	const condition = addonv1.ManagedClusterAddOnManifestApplied
	switch {
	case found.failure != "":
		c.set(status, condition, false, ApplyFailed, found.failure)
	case running && (!found.pending || meta.IsStatusConditionTrue(status.Conditions, condition)):
		c.set(status, condition, true, Applied, "The managed cluster has applied the agent's objects.")
		return true
	default:
		c.set(status, condition, false, Applying, "The managed cluster has not applied the agent's objects yet.")
	}
	return false
}

// setAvailable puts all that a fleet owner should know into the message, since the ACM console shows nothing else.
func (c *pass) setAvailable(status *addonv1.ManagedClusterAddOnStatus, agent Agent, deployed bool, found findings) {
	const condition = addonv1.ManagedClusterAddOnConditionAvailable
	if agent.Namespace == "" && !deployed {
		first := trouble(Applying, "The agent is about to be installed.")
		if len(c.troubles) > 0 {
			first = c.troubles[0]
		}
		c.set(status, condition, false, first.Reason, first.Message)
		return
	}
	ready, verb, reason := deployed && found.unready == "", "runs", AgentReady
	switch {
	case !ready:
		verb, reason = "is not ready", AgentUnready
	case agent.Hold != "" && len(agent.Notices) > 0:
		reason = MoveHeld
	}
	parts := []string{fmt.Sprintf("%s %s in namespace %s, %s.", c.displayName(), verb, agent.Namespace, agent.Why), found.unready}
	for _, t := range c.troubles {
		if t.Reason == NamespaceUnusable || t.Reason == ProtectionPending {
			parts = append(parts, t.Message)
		}
	}
	parts = slices.DeleteFunc(slices.Concat(parts, agent.Notices, found.notices), func(part string) bool { return part == "" })
	c.set(status, condition, ready, reason, strings.Join(parts, " "))
}

func (c *pass) set(status *addonv1.ManagedClusterAddOnStatus, kind string, value bool, reason Reason, message string) {
	const longest = 8000 // The API's limit is four times that.
	if len(message) > longest {
		message = message[:longest] + "..."
	}
	condition := metav1.Condition{
		Type: kind, Status: metav1.ConditionFalse, Reason: string(reason),
		Message: strings.ToValidUTF8(message, ""), LastTransitionTime: metav1.NewTime(c.now),
	}
	if value {
		condition.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&status.Conditions, condition)
}
