package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
)

// registrationGrace rides out a request that failed once, or a right that was granted a moment ago.
const registrationGrace = 3 * time.Second

// Registration is what the manager has done about the agent's credentials just before a pass.
type Registration struct {
	// Credentials are what the cluster is to ask for.
	Credentials []addonv1.RegistrationConfig
	Err         error
}

// Registered reports whether the registrations in the MCA's status are Berth's.
func (s Snapshot) Registered() bool {
	if s.MCA == nil {
		return false
	}
	applied := meta.FindStatusCondition(s.MCA.Status.Conditions, addonv1.ManagedClusterAddOnRegistrationApplied)
	return applied != nil && applied.Reason == string(Registered)
}

// unregistered holds a change back, since the agent that it brings could not reach the hub.
func (in installation) unregistered() []*Trouble {
	if in.Registration == nil || in.Registration.Err == nil {
		return nil
	}
	return []*Trouble{in.trouble(RegistrationFailed, strings.ReplaceAll(in.quote(in.Registration.Err.Error()), "\n", "; "), "Berth keeps trying.")}
}

// retryRegistration backs off, since no watch tells of a new right, role or CA.
func (in installation) retryRegistration() outcome {
	if len(in.unregistered()) == 0 {
		return outcome{}
	}
	pause := min(max(in.now.Sub(in.since(RegistrationFailed))/2, time.Second), 2*time.Minute)
	return outcome{timers: []Reason{RegistrationFailed}, rechecks: []time.Time{in.now.Add(pause)}}
}

// steady reports whether the works hold the intent, and there is no release to go back to.
func (in installation) steady() bool {
	return in.intent != nil && in.was.Progress.Change == nil && in.next.Progress.Change == nil
}

// register asks OCM for the credentials. It deletes them as soon as their entry or the namespace changes,
// so whatever is in doubt stays as it is.
func (in installation) register(status *addonv1.ManagedClusterAddOnStatus) {
	const condition = addonv1.ManagedClusterAddOnRegistrationApplied
	if in.Registration == nil || in.Registration.Err != nil || in.intent == nil || !in.Addon.Registers() && !in.Registered() {
		if status.Namespace == "" && len(status.Registrations) > 0 {
			status.Namespace = in.MCA.Status.Namespace
		}
		return
	}
	// Without a namespace OCM would deliver to its default. Before the first install, it waits for this one to exist.
	status.Namespace = cmp.Or(status.Namespace, in.intent.To.Namespace)
	wanted := slices.Clone(in.Registration.Credentials)
	for _, earlier := range status.Registrations {
		// The Pods of the release before may still mount it.
		if !in.steady() && !slices.ContainsFunc(wanted, func(config addonv1.RegistrationConfig) bool { return in.secretOf(config) == in.secretOf(earlier) }) {
			wanted = append(wanted, earlier)
		}
	}
	if status.Registrations = wanted; len(wanted) == 0 && !in.Addon.Registers() {
		meta.RemoveStatusCondition(&status.Conditions, condition)
		return
	}
	in.set(status, condition, true, Registered, "The agent has its rights on the hub, and OCM is asked for its credentials.")
}

// asksAnew reports whether the status asks for other credentials, or for them elsewhere. Such a write must not give way to OCM's
// pass over the fleet, which has been here already: the change's deadline would run out on Pods that wait for their Secret.
func (in installation) asksAnew(status *addonv1.ManagedClusterAddOnStatus) bool {
	was := in.MCA.Status
	return len(status.Registrations) > 0 && (status.Namespace != was.Namespace || !equality.Semantic.DeepEqual(status.Registrations, was.Registrations))
}

// secretOf returns the name under which OCM delivers the credentials.
func (s Snapshot) secretOf(config addonv1.RegistrationConfig) string {
	if config.CustomSigner != nil {
		return addon.CertificateSecret(s.Addon.Name, config.CustomSigner.SignerName)
	}
	return addon.KubeconfigSecret(s.Addon.Name)
}

// leftovers knows of Go code's custom signers only that OCM deletes their Secrets.
func (s Snapshot) leftovers() []addon.Leftover {
	if s.Addon.Registrar != nil {
		return append(s.Addon.Leftovers(), addon.Leftover{Kind: "Secret", Name: addon.KubeconfigSecret(s.Addon.Name)})
	}
	return s.Addon.Leftovers()
}
