package fleet

import (
	"encoding/json"
	"fmt"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/plan"
)

// Lever is a way to change the answer.
type Lever struct {
	// Aim completes "To ...".
	Aim      string
	Commands []string
}

func (c Case) levers(choice plan.Choice) []Lever {
	if choice.To.Fixed {
		return nil
	}
	mca := fmt.Sprintf("managedclusteraddon %s -n %s", c.Addon.Name, c.Cluster)
	var levers []Lever
	if choice.To.Hold != "" {
		levers = append(levers, Lever{"allow the move to " + choice.Answer.Namespace,
			[]string{fmt.Sprintf("kubectl annotate %s --overwrite %s=true", mca, plan.AllowMoveAnnotation)}})
	}
	if choice.Config == nil {
		levers = append(levers, c.newConfig(mca))
	} else {
		levers = append(levers, c.configLevers(choice)...)
	}
	aim, policy := "keep the namespace whatever it holds", addon.Never
	if choice.Policy.Value == addon.Never {
		aim, policy = "have the namespace deleted if Berth created it and it is left empty", addon.IfCreatedAndUnused
	}
	if c.absent {
		aim += ", once the addon is installed"
	}
	return append(levers, Lever{aim, []string{fmt.Sprintf("kubectl annotate %s --overwrite %s=%s", mca, plan.CleanupAnnotation, policy)}})
}

func (c Case) newConfig(mca string) Lever {
	create := func(kind, spec string) string {
		return fmt.Sprintf(`echo '{"apiVersion":"%s/v1beta1","kind":"%s","metadata":{"name":"%s"},"spec":%s}' | kubectl create -n %s -f -`,
			plan.ConfigType.Group, kind, c.Addon.Name, spec, c.Cluster)
	}
	config := create("AddOnDeploymentConfig", `{"agentInstallNamespace":"NAMESPACE"}`)
	// The patch replaces the list, so it must repeat the cluster's own AddonDefinition.
	configs, _ := json.Marshal(append(ofType(c.MCA.Spec.Configs, v1alpha1.ConfigType), // They hold only strings.
		configAt(addonv1.ConfigReferent{Namespace: c.Cluster, Name: c.Addon.Name})))
	spec := fmt.Sprintf(`{"configs":%s}`, configs)
	if c.absent {
		return Lever{"install it in another namespace", []string{config, create("ManagedClusterAddOn", spec)}}
	}
	return Lever{"choose another namespace", []string{config, fmt.Sprintf(`kubectl patch %s --type merge -p '{"spec":%s}'`, mca, spec)}}
}

func (c Case) configLevers(choice plan.Choice) []Lever {
	config := fmt.Sprintf("addondeploymentconfig %s -n %s", choice.Config.Name, choice.Config.Namespace)
	reach := ""
	if c.layer != ownLayer || choice.Config.Namespace != c.Cluster {
		reach = ", for every cluster that uses this config"
	}
	set := func(namespace string) string {
		return fmt.Sprintf(`kubectl patch %s --type merge -p '{"spec":{"agentInstallNamespace":"%s"}}'`, config, namespace)
	}
	levers := []Lever{{"choose another namespace" + reach, []string{set("NAMESPACE")}}}
	switch own := choice.Config.Namespace + "/" + choice.Config.Name; {
	case choice.Answer.Evidence == installns.Chosen && choice.Answer.Origin.Name != own:
		// The choice is a base's, and this config has none to withdraw.
	case choice.Answer.Evidence == installns.Chosen || choice.Answer.Source == installns.FromRunning:
		levers = append(levers, Lever{"withdraw the choice" + reach, []string{set("")}})
	case choice.Config.Spec.AgentInstallNamespace == installns.CRDDefault:
		levers = append(levers, Lever{"choose " + installns.CRDDefault + reach,
			[]string{fmt.Sprintf("kubectl annotate %s --overwrite %s=explicit", config, installns.IntentAnnotation)}})
	}
	return levers
}
