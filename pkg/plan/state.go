package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// Hold says why an agent stays although its configuration names another namespace.
type Hold = stored.Hold

// The holds. With each, nobody may have meant the move.
const (
	HoldTakeover = stored.HoldTakeover
	HoldRestore  = stored.HoldRestore
	HoldClaims   = stored.HoldClaims
)

// Agent is an agent's stored state, with the sentences that go with it.
type Agent struct {
	Version   int    `json:"version"`
	Namespace string `json:"namespace"`
	// Fixed is true when the namespace is not the addon's to choose or to guard.
	Fixed bool `json:"fixed,omitempty"`
	// Why completes "The agent runs in the namespace, ...".
	Why     string   `json:"why"`
	Notices []string `json:"notices,omitempty"`
	Hold    Hold     `json:"hold,omitempty"`
	// Claims is true when the agent has volume claims.
	Claims   bool   `json:"claims,omitempty"`
	Revision string `json:"revision,omitempty"`
	// ChartVersion is empty for manifests, and for works that an earlier Berth or another manager wrote.
	ChartVersion string `json:"chartVersion,omitempty"`
	// Upgraded is true once the objects have changed since they were installed in this namespace.
	Upgraded bool `json:"upgraded,omitempty"`
	// Expires is when the first of its generated certificates does.
	Expires time.Time `json:"expires,omitzero"`
	// Origin is what Why says.
	Origin origin.Origin `json:"-"`

	state stored.State
	// ignored are the notices of settings that do not apply.
	ignored []string
}

func agentOf(s stored.State, ignored []string) Agent {
	a := Agent{
		Version: s.Version, Namespace: s.Namespace, Fixed: s.Fixed, Why: s.Origin.Why(), Notices: ignored, Hold: s.Hold, Claims: s.Claims,
		Revision: s.Revision, ChartVersion: s.Release.Version, Upgraded: s.Upgraded, Expires: s.Expires, Origin: s.Origin, state: s, ignored: ignored,
	}
	if s.Destination != "" {
		a.Notices = append([]string{heldNotice(s)}, ignored...)
	}
	return a
}

func heldNotice(s stored.State) string {
	return fmt.Sprintf("The move to %s is held because %s. To allow it, annotate the ManagedClusterAddOn or the ClusterManagementAddOn with %s=true.",
		s.Destination, s.WhyHeld(), AllowMoveAnnotation)
}

// agent adds the notices that the status last showed. They cannot be made anew while the configuration is wrong.
func (s Snapshot) agent(state stored.State) Agent {
	if s.MCA != nil && state.Version != 1 {
		if shown := meta.FindStatusCondition(s.MCA.Status.Conditions, settingsCondition); shown != nil {
			return agentOf(state, []string{shown.Message})
		}
	}
	return agentOf(state, state.Notices)
}

// Running returns the agent that the works hold. Halfway through a move they hold two, and then
// it is the one in the preferred namespace.
func (s Snapshot) Running(preferred string) (agent Agent, exists bool) {
	states := s.states()
	if len(states) == 0 {
		return Agent{}, false
	}
	return s.agent(resolve.Running(states, preferred)), true
}

// states returns the newest state of the agent works. Another manager's, or those with a state of version 1, may have several.
func (s Snapshot) states() (states []stored.State) {
	leader := s.leader()
	for _, seen := range living(s.own(work.Agent)) {
		if serialOf(seen) == serialOf(leader) {
			state := stateOf(seen)
			if seen.Inherited() {
				state = s.atHome(state)
			}
			states = append(states, state)
		}
	}
	return states
}

// leader returns the first agent work that has the newest state, or nil.
func (s Snapshot) leader() (leader *work.Seen) {
	for _, seen := range living(s.own(work.Agent)) {
		if leader == nil || serialOf(seen) > serialOf(leader) {
			leader = seen
		}
	}
	return leader
}

func serialOf(seen *work.Seen) int {
	if state := seen.Records().State; state != nil && !seen.Inherited() {
		return state.Progress.Serial
	}
	return 0
}

// stateOf works out where the agent runs if the work does not say.
func stateOf(seen *work.Seen) stored.State {
	if state := seen.Records().State; state != nil && !seen.Inherited() {
		return *state
	}
	state := stored.State{Origin: origin.Origin{Kind: origin.PreviousManager}, Hold: HoldTakeover, Generated: seen.Annotations[stored.GeneratedKey]}
	for _, entry := range seen.Entries {
		switch entry.ID.Kind {
		case "Deployment", "DaemonSet", "StatefulSet", "Subscription":
			state.Namespace, state.Fixed = entry.ID.Namespace, entry.ID.Kind == "Subscription"
			return state
		}
		state.Namespace = cmp.Or(state.Namespace, entry.ID.Namespace)
	}
	return state
}

// installedIn returns the MCA's new InstalledInAnnotation, where "" is none. It is nil when that is
// right, or while the answer is unknown or in flux.
func (s Snapshot) installedIn() *string {
	if s.Addon.StandIn {
		return nil
	}
	agent, exists := s.Running("")
	for _, seen := range living(s.own(work.Agent)) {
		// A work of an earlier MCA is about to be collected. Recording its namespace would hold this
		// MCA's agent there.
		owned := seen.OwnedBy(s.MCA.UID) || s.CMA != nil && seen.OwnedBy(s.CMA.UID)
		if !owned || seen.Inherited() || stateOf(seen).Namespace != agent.Namespace {
			return nil
		}
	}
	// After a restore the annotation also shows that the install hooks have run, and that there is no dependency to wait for.
	release := agent.state.Release
	if release.Hooks && release.Installing {
		return nil
	}
	if agent.Fixed || agent.Namespace == s.Addon.Namespace.Default && agent.Hold == "" && !release.Hooks && len(s.Addon.DependsOn) == 0 {
		agent.Namespace = ""
	}
	if !exists || agent.Namespace == s.MCA.Annotations[InstalledInAnnotation] {
		return nil
	}
	return &agent.Namespace
}

// deployed reports whether the works hold the agent's objects, and not just its state.
func (s Snapshot) deployed() bool {
	return slices.ContainsFunc(living(s.own(work.Agent)), func(seen *work.Seen) bool { return seen.Name != work.PendingName(s.Addon.Name) })
}
