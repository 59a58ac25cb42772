package plan

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-addon/berth/pkg/work"
)

const (
	// InstalledInAnnotation records on the MCA where its agent is. A backup keeps it, but not the works.
	InstalledInAnnotation = "berth.dev/installed-in"
	// AllowMoveAnnotation releases a held move when it is "true" on the MCA or the CMA.
	AllowMoveAnnotation = "berth.dev/allow-move"
)

// Hold says why an agent stays although its configuration names another namespace.
type Hold string

// The holds. With each, nobody may have meant the move.
const (
	HoldTakeover Hold = "Takeover"
	HoldRestore  Hold = "Restore"
	HoldClaims   Hold = "Claims"
)

// Explain completes "The move is held because ...".
func (h Hold) Explain() string {
	return map[Hold]string{
		HoldTakeover: "the agent was taken over from another manager",
		HoldRestore:  "the addon's works were lost, as when a hub is restored",
		HoldClaims:   "the agent's volume claims would stay behind",
	}[h]
}

func (h Hold) notice(destination string) string {
	return fmt.Sprintf("The move to %s is held because %s. To allow it, annotate the ManagedClusterAddOn or the ClusterManagementAddOn with %s=true.",
		destination, h.Explain(), AllowMoveAnnotation)
}

// whereabouts returns the agent that the works hold, or else the one that the MCA remembers.
func (s Snapshot) whereabouts(preferred string) Agent {
	if agent, exists := s.Running(preferred); exists {
		return agent
	}
	if recorded := s.MCA.Annotations[InstalledInAnnotation]; len(validation.IsDNS1123Label(recorded)) == 0 {
		return Agent{Namespace: recorded, Hold: HoldRestore}
	}
	return Agent{}
}

// hold returns why the agent may not go to the destination, or "".
func (s Snapshot) hold(agent Agent, destination string) Hold {
	allowed := s.MCA.Annotations[AllowMoveAnnotation] == "true" || s.CMA.Annotations[AllowMoveAnnotation] == "true"
	switch {
	case agent.Namespace == "" || agent.Fixed || agent.Namespace == destination || allowed:
		return ""
	case agent.Hold == HoldTakeover || agent.Hold == HoldRestore:
		return agent.Hold
	case agent.Claims:
		return HoldClaims
	}
	return ""
}

// installedIn returns the value that the MCA's InstalledInAnnotation should have; "" is none.
// It is false while that is unknown or in flux.
func (s Snapshot) installedIn() (string, bool) {
	agent, exists := s.Running("")
	for _, seen := range living(s.own(work.Agent)) {
		// A work of an earlier MCA is about to be collected. Recording its namespace would hold this
		// MCA's agent there.
		if !seen.OwnedBy(s.MCA.UID) || seen.Inherited() || agentOf(seen).Namespace != agent.Namespace {
			return "", false
		}
	}
	if agent.Fixed || agent.Namespace == s.Addon.Namespace.Default && agent.Hold == "" {
		return "", exists
	}
	return agent.Namespace, exists
}
