package resolve

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/installns"
)

const (
	// InstalledInAnnotation records on the MCA where its agent is. A backup keeps it, but not the works.
	InstalledInAnnotation = "berth.dev/installed-in"
	// AllowMoveAnnotation releases a held move when it is "true" on the MCA or the CMA.
	AllowMoveAnnotation = "berth.dev/allow-move"
)

func withNamespace(in Input, r Resolved) (_ Resolved, err error) {
	r.Answer, err = installns.Resolve(installns.Question{
		Namespaces: in.Addon.Namespace, Config: r.Config, Annotations: in.MCA.Annotations, Running: in.whereabouts(installns.CRDDefault).Namespace,
	})
	wanted := r.Answer.Namespace
	r.From = in.whereabouts(wanted)
	switch fixed, hold := r.Variant.FixedNamespace, in.hold(r.From, wanted); {
	case fixed != "":
		r.To = stored.State{Namespace: fixed, Fixed: true, Origin: origin.Origin{Kind: origin.DeployType}}
		if r.Answer.Source != installns.FromDefault && wanted != fixed {
			r.Notices = append(r.Notices, fmt.Sprintf("Namespace %s, %s, is not applied with this deploy type.", wanted, r.Answer.Message))
		}
	case hold != "":
		r.To = stored.State{Namespace: r.From.Namespace, Origin: origin.Origin{Kind: origin.Running}, Hold: hold, Destination: wanted}
	default:
		r.To = stored.State{Namespace: wanted, Origin: r.Answer.Origin}
	}
	return r, err
}

// Running returns the agent that the states describe. Where they differ, it is the one in the preferred namespace.
func Running(states []stored.State, preferred string) (agent stored.State) {
	for _, next := range states {
		if agent.Namespace == "" || agent.Namespace != preferred && next.Namespace == preferred {
			agent = next
		}
	}
	return agent
}

// whereabouts returns the agent that the works hold, or else the one that the MCA remembers.
func (in Input) whereabouts(preferred string) stored.State {
	if recorded := in.MCA.Annotations[InstalledInAnnotation]; len(in.Running) == 0 && len(validation.IsDNS1123Label(recorded)) == 0 {
		return stored.State{Namespace: recorded, Hold: stored.HoldRestore}
	}
	return Running(in.Running, preferred)
}

// hold returns why the agent may not go to the destination, or "".
func (in Input) hold(agent stored.State, destination string) stored.Hold {
	allowed := in.MCA.Annotations[AllowMoveAnnotation] == "true" || in.CMA.Annotations[AllowMoveAnnotation] == "true"
	switch {
	case agent.Namespace == "" || agent.Fixed || agent.Namespace == destination || allowed:
		return ""
	case agent.Hold == stored.HoldTakeover || agent.Hold == stored.HoldRestore:
		return agent.Hold
	case agent.Claims:
		return stored.HoldClaims
	}
	return ""
}
