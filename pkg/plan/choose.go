package plan

import (
	"slices"
	"strings"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/installns"
)

// The annotations that bear on a choice.
const (
	// InstalledInAnnotation records on the MCA where its agent is.
	InstalledInAnnotation = resolve.InstalledInAnnotation
	// AllowMoveAnnotation releases a held move when it is "true" on the MCA or the CMA.
	AllowMoveAnnotation = resolve.AllowMoveAnnotation
	// CleanupAnnotation overrides the addon's cleanup policy: on the config, and above that on the MCA.
	CleanupAnnotation = resolve.CleanupAnnotation
)

// ConfigType is that of an AddOnDeploymentConfig, which every addon takes.
var ConfigType = resolve.ConfigType

// Config is an AddOnDeploymentConfig with OCM's hash of its spec.
type Config = resolve.Config

// Policy is a cleanup policy and where it was set.
type Policy struct {
	Value  addon.CleanupPolicy
	Source string
}

// Choice is where a settled configuration puts the agent.
type Choice struct {
	// Config is nil when the addon has none. It has the settings of those that it extends.
	Config *addonv1.AddOnDeploymentConfig
	// Answer is the namespace that the configuration asks for.
	Answer installns.Answer
	// From is the agent as it is now; its namespace is empty before the first install. To is as it
	// will be, and differs from Answer when the move is held or the namespace is fixed.
	From, To Agent
	Policy   Policy
	// Origins says where the rest came from.
	Origins resolve.Origins

	resolved resolve.Resolved
}

// Choose settles the configuration and picks the namespace. The snapshot must have an MCA.
func Choose(s Snapshot) (Choice, *Trouble) {
	r, problem := resolve.Resolve(s.input())
	if problem != nil {
		if Reason(problem.Reason) == ConfigInvalid {
			problem.What = s.quoteUnrendered(problem.What)
		}
		return Choice{}, s.trouble(Reason(problem.Reason), problem.What, problem.Fix)
	}
	return Choice{
		Config: r.Extended(), Answer: r.Answer, From: s.agent(r.From), To: agentOf(r.To, r.Notices),
		Policy: Policy{r.Policy, r.Origins.Policy.String()}, Origins: r.Origins, resolved: r,
	}, nil
}

func (s Snapshot) input() resolve.Input {
	return resolve.Input{
		Cluster: s.Cluster, Addon: s.Addon, Definition: s.Definition, MCA: s.MCA, CMA: s.CMA, ManagedCluster: s.ManagedCluster,
		Configs: s.Configs, OwnConfigs: s.OwnConfigs, ConfigMaps: s.ConfigMaps, Running: s.states(), Data: s.data,
		Sources: s.Sources, Dependencies: s.Dependencies,
	}
}

// The effects of a trouble that stops a change before it has written anything.
const (
	nothingInstalled = " Nothing is installed yet."
	stillRunning     = " The previous configuration is still running."
)

// trouble says what is wrong with the input, what follows from that, and the fix if there is one.
func (s Snapshot) trouble(reason Reason, what, fix string) *Trouble {
	effect := nothingInstalled
	switch {
	case reason == WaitingForRollout:
		effect = ""
	case s.deployed():
		effect = stillRunning
	}
	return &Trouble{Reason: reason, Message: strings.TrimSpace(sentence(what) + effect + " " + fix)}
}

// DefaultConfigs returns the configs that a cluster gets when neither its addon nor its placement names one.
func DefaultConfigs(cma *addonv1.ClusterManagementAddOn) []addonv1.AddOnConfig {
	return resolve.Named(cma.Spec.DefaultConfigs)
}

// ConfigsOf lists the AddOnDeploymentConfigs that an MCA refers to, in its spec or its status.
func ConfigsOf(mca *addonv1.ManagedClusterAddOn) []addonv1.ConfigReferent {
	var refs []addonv1.ConfigReferent
	for _, ref := range slices.Concat(mca.Spec.Configs, resolve.LastAssigned(mca)) {
		if ref.ConfigGroupResource == ConfigType && !slices.Contains(refs, ref.ConfigReferent) {
			refs = append(refs, ref.ConfigReferent)
		}
	}
	return refs
}
