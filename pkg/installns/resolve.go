// Package installns decides which namespace an addon's agent belongs in, and says why.
package installns

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/pkg/addon"
)

// Source is where a namespace came from.
type Source string

// The sources, in the order in which they are considered.
const (
	FromConfig  Source = "AddOnDeploymentConfig"
	FromRunning Source = "RunningAgent"
	FromAddOn   Source = "ManagedClusterAddOn"
	FromDefault Source = "AddonDefault"
)

// Question holds what the answer depends on.
type Question struct {
	Namespaces addon.Namespaces
	// Config is nil when the addon has none. It needs its managed fields.
	Config *addonv1.AddOnDeploymentConfig
	// Bases are the configs that it extends, the nearest first. Each counts where those before it make no choice.
	Bases []*addonv1.AddOnDeploymentConfig
	// Annotations are those of the v1beta1 ManagedClusterAddOn.
	Annotations map[string]string
	// Running is where the agent is now, if anywhere.
	Running string
}

// Answer is a namespace and the reason for it.
type Answer struct {
	Namespace string   `json:"namespace"`
	Source    Source   `json:"source"`
	Evidence  Evidence `json:"evidence"`
	// Message completes "The agent runs in the namespace, ...".
	Message string `json:"message"`
	// Origin is what Message says.
	Origin origin.Origin `json:"-"`
	// Considered has a line for each source, up to the one that decided.
	Considered []Consideration `json:"-"`
}

// Consideration is what one source had to say.
type Consideration struct {
	Source  Source
	Finding string
}

// Resolve picks the namespace. A value that the API server filled in never counts as a choice.
func Resolve(q Question) (Answer, error) {
	answer := Answer{Evidence: Unset}
	config, err := answer.weighAll(q)
	if err != nil {
		return Answer{}, err
	}
	switch {
	case answer.Evidence == Chosen:
		answer.Namespace, answer.Origin = config.Spec.AgentInstallNamespace, origin.Of(origin.Config, config)
	case answer.Evidence == Undecidable && q.Running == CRDDefault:
		answer.consider(FromRunning, "the addon already runs in "+CRDDefault+", and a doubt moves nothing")
		answer.Namespace, answer.Origin = CRDDefault, origin.Origin{Kind: origin.Running}
	default:
		answer.fallBack(q)
	}
	if answer.Evidence == Undecidable && answer.Source != FromAddOn {
		answer.Origin.Ambiguous = config.Namespace + "/" + config.Name
	}
	answer.Message = answer.Origin.Why()
	return answer, check(answer, q.Namespaces)
}

// weighAll notes the evidence, and returns the config that has it: the first that chooses, or else the first that may have.
func (a *Answer) weighAll(q Question) (deciding *addonv1.AddOnDeploymentConfig, _ error) {
	if q.Config == nil {
		a.consider(FromConfig, "the addon has none")
		return nil, nil
	}
	for _, config := range append([]*addonv1.AddOnDeploymentConfig{q.Config}, q.Bases...) {
		evidence, basis, err := weigh(config)
		if err != nil {
			return nil, err
		}
		a.consider(FromConfig, fmt.Sprintf("%s/%s is %s: %s", config.Namespace, config.Name, evidence, basis))
		if evidence == Chosen || a.Evidence == Unset {
			a.Evidence, deciding = evidence, config
		}
		// A doubt moves nothing, not even to the namespace that a base chose.
		if evidence == Chosen || evidence == Undecidable && q.Running == CRDDefault {
			break
		}
	}
	return deciding, nil
}

func (a *Answer) consider(source Source, finding string) {
	a.Source, a.Considered = source, append(a.Considered, Consideration{Source: source, Finding: finding})
}

// fallBack answers when the config makes no choice.
func (a *Answer) fallBack(q Question) {
	var ignored string
	switch named := q.Annotations[addonv1.InstallNamespaceAnnotation]; {
	case named == "" || named == CRDDefault:
		a.consider(FromAddOn, "spec.installNamespace is empty or the API's default")
	case q.Namespaces.HonourInstallNamespace:
		a.consider(FromAddOn, "spec.installNamespace names "+named)
		a.Namespace, a.Origin = named, origin.Origin{Kind: origin.Addon}
		return
	default:
		a.consider(FromAddOn, "spec.installNamespace names "+named+", but this addon does not honour it")
		if named != q.Namespaces.Default {
			ignored = named
		}
	}
	a.consider(FromDefault, "the addon's default is "+q.Namespaces.Default)
	a.Namespace, a.Origin = q.Namespaces.Default, origin.Origin{Kind: origin.Definition, Ignored: ignored}
}

func check(a Answer, namespaces addon.Namespaces) error {
	if faults := validation.IsDNS1123Label(a.Namespace); len(faults) > 0 {
		return fmt.Errorf("%q, %s, is no namespace name; use at most 63 lower-case letters, digits and hyphens", a.Namespace, a.Message)
	}
	if !namespaces.Allows(a.Namespace) {
		return fmt.Errorf("namespace %s, %s, is not allowed for this addon; choose %s or one of %s",
			a.Namespace, a.Message, namespaces.Default, strings.Join(namespaces.Allowed, ", "))
	}
	return nil
}
