package plan

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

// The annotations on agent works.
const (
	stateAnnotation     = "berth.dev/state"
	generatedAnnotation = "berth.dev/generated"
	stateVersion        = 1
)

// Agent is what the agent works say of the agent that they hold. The status is derived from it,
// so that it stays true while a new configuration is wrong or awaited.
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
	// Upgraded is true once the objects have changed since they were installed in this namespace.
	Upgraded bool `json:"upgraded,omitempty"`
	// Expires is when the first of its generated certificates does.
	Expires time.Time `json:"expires,omitzero"`

	generated render.Generated
}

// Running returns the agent that the works hold. Halfway through a move they hold two, and then
// it is the one in the preferred namespace.
func (s Snapshot) Running(preferred string) (agent Agent, exists bool) {
	for _, seen := range living(s.own(work.Agent)) {
		if next := agentOf(seen); !exists || agent.Namespace == "" || agent.Namespace != preferred && next.Namespace == preferred {
			agent, exists = next, true
		}
	}
	return agent, exists
}

func agentOf(seen *work.Seen) Agent {
	var agent Agent
	err := json.Unmarshal([]byte(seen.Annotations[stateAnnotation]), &agent)
	if err != nil || agent.Version != stateVersion || seen.Inherited() {
		agent = discover(seen)
	}
	agent.generated = render.Generated(seen.Annotations[generatedAnnotation])
	return agent
}

// discover works out where the agent runs from a work that does not say.
func discover(seen *work.Seen) Agent {
	agent := Agent{Why: "where the previous manager installed it", Hold: HoldTakeover}
	for _, entry := range seen.Entries {
		switch entry.ID.Kind {
		case "Deployment", "DaemonSet", "StatefulSet":
			agent.Namespace, agent.Fixed = entry.ID.Namespace, false
			return agent
		case "Subscription":
			agent.Namespace, agent.Fixed = entry.ID.Namespace, true
		default:
			agent.Namespace = cmp.Or(agent.Namespace, entry.ID.Namespace)
		}
	}
	return agent
}

func (a Agent) annotations() map[string]string {
	a.Version = stateVersion
	text, _ := json.Marshal(a) // It holds only strings, flags and a time that was parsed.
	annotations := map[string]string{stateAnnotation: string(text)}
	if a.generated != "" {
		annotations[generatedAnnotation] = string(a.generated)
	}
	return annotations
}
