package resolve

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/manifest"
)

const (
	// InstalledInAnnotation records on the MCA where its agent is. A backup keeps it, but not the works.
	InstalledInAnnotation = "berth.dev/installed-in"
	// AllowMoveAnnotation releases a held move when it is "true" on the MCA or the CMA.
	AllowMoveAnnotation = "berth.dev/allow-move"
)

func withNamespace(in Input, r Resolved) (_ Resolved, err error) {
	r.Answer, err = installns.Resolve(installns.Question{
		Namespaces: in.Addon.Namespace, Config: r.Config, Bases: r.Bases(), Annotations: in.MCA.Annotations, Running: in.whereabouts(installns.CRDDefault).Namespace,
	})
	wanted := r.Answer.Namespace
	r.From = in.whereabouts(wanted)
	hold, holder := in.hold(r)
	switch fixed := r.Variant.FixedNamespace; {
	case fixed != "":
		r.To = stored.State{Namespace: fixed, Fixed: true, Origin: origin.Origin{Kind: origin.DeployType}}
		if r.Answer.Source != installns.FromDefault && wanted != fixed {
			r.Notices = append(r.Notices, fmt.Sprintf("Namespace %s, %s, is not applied with this deploy type.", wanted, r.Answer.Message))
		}
	case hold != "":
		r.To = stored.State{Namespace: r.From.Namespace, Origin: origin.Origin{Kind: origin.Running}, Hold: hold, Holder: holder, Destination: wanted}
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

// hold returns why the agent may not go where the answer says, or "", and the object that is the reason.
func (in Input) hold(r Resolved) (stored.Hold, manifest.ID) {
	agent, destination := r.From, r.Answer.Namespace
	allowed := in.MCA.Annotations[AllowMoveAnnotation] == "true" || in.CMA.Annotations[AllowMoveAnnotation] == "true"
	returning := agent.Progress.Previous != nil && agent.Progress.Previous.Namespace == destination
	switch {
	case agent.Namespace == "" || agent.Fixed || agent.Namespace == destination || allowed || returning:
		return "", manifest.ID{}
	case agent.Hold == stored.HoldTakeover || agent.Hold == stored.HoldRestore:
		return agent.Hold, manifest.ID{}
	case in.losesChoice(r):
		return stored.HoldConfig, manifest.ID{}
	}
	switch holder := in.holder(agent.Namespace); {
	case holder.Kind == "PersistentVolumeClaim" || holder.Kind == "StatefulSet" || holder.Kind == "" && agent.Claims:
		return stored.HoldClaims, holder
	case holder.Kind != "":
		return stored.HoldData, holder
	}
	return "", manifest.ID{}
}

// losesChoice reports whether the cluster's own config names no namespace, and has displaced a config that did.
// OCM takes one or the other whole, so its author, who may have added one variable, has chosen nothing.
func (in Input) losesChoice(r Resolved) bool {
	if r.Config == nil || r.Answer.Source != installns.FromDefault || !InSpec(in.MCA, addonv1.ConfigReferent{Namespace: r.Config.Namespace, Name: r.Config.Name}) {
		return false
	}
	return r.From.Hold == stored.HoldConfig || r.From.Origin.Kind == origin.Config && !slices.ContainsFunc(r.configOrigins(nil), func(o origin.Origin) bool {
		return o.Name == r.From.Origin.Name
	})
}

// holder returns the first object with data that a move out of the namespace would leave.
func (in Input) holder(namespace string) manifest.ID {
	if in.Data == nil {
		return manifest.ID{}
	}
	for _, id := range in.Data() {
		pinned := slices.ContainsFunc(in.Addon.Objects, func(rule addon.Rule) bool { return rule.PinTo == namespace && rule.Matches(id) })
		if id.Namespace == namespace && !pinned {
			return id
		}
	}
	return manifest.ID{}
}
