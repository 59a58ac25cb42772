// Package registration gives an addon's agents their credentials for the hub: it says what each cluster is to
// ask for, approves and signs exactly that, and binds the roles. Only the Controller does I/O.
package registration

import (
	"cmp"
	"fmt"
	"slices"

	certificatesv1 "k8s.io/api/certificates/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
)

const (
	ocmPrefix   = "system:open-cluster-management:"
	tokenDriver = "token"
)

// Agent is one addon on one cluster.
type Agent struct {
	Cluster, Addon string
}

func (a Agent) String() string {
	return a.Cluster + "/" + a.Addon
}

// group has no member but this agent.
func (a Agent) group() string {
	return fmt.Sprintf("%scluster:%s:addon:%s", ocmPrefix, a.Cluster, a.Addon)
}

// fleetGroup has the addon's agents on all clusters, so nothing that is one cluster's may be bound to it.
func (a Agent) fleetGroup() string {
	return ocmPrefix + "addon:" + a.Addon
}

// account is the ServiceAccount, in the cluster's namespace, that OCM makes for a cluster that uses tokens.
func (a Agent) account() string {
	return a.Addon + "-agent"
}

func (a Agent) subject(name string) addonv1.BaseSubject {
	return addonv1.BaseSubject{User: a.group() + ":agent:" + cmp.Or(name, a.Addon), Groups: []string{a.group(), a.fleetGroup()}}
}

// Credentials returns what a definition has the cluster ask for.
func (a Agent) Credentials(r *addon.Registration) (wanted []addonv1.RegistrationConfig) {
	if r == nil {
		return nil
	}
	own := a.subject(r.AgentName)
	if r.KubeClient != nil {
		wanted = append(wanted, addonv1.RegistrationConfig{
			Type: addonv1.KubeClient, KubeClient: &addonv1.KubeClientConfig{Subject: addonv1.KubeClientSubject{BaseSubject: own}},
		})
	}
	for _, signer := range r.CustomSigners {
		subject := addonv1.Subject{BaseSubject: own}
		if chosen := signer.Subject; chosen != nil {
			subject = addonv1.Subject{BaseSubject: addonv1.BaseSubject{User: chosen.User, Groups: chosen.Groups}, OrganizationUnits: chosen.OrganizationUnits}
		}
		wanted = append(wanted, addonv1.RegistrationConfig{
			Type: addonv1.CustomSigner, CustomSigner: &addonv1.CustomSignerConfig{SignerName: signer.Name, Subject: subject},
		})
	}
	return wanted
}

// completed returns a copy with the defaults that OCM's registration agent would fill in, since requests are compared with it.
func (a Agent) completed(given []addonv1.RegistrationConfig) (wanted []addonv1.RegistrationConfig, _ error) {
	for _, config := range given {
		config = *config.DeepCopy()
		switch {
		case config.Type == addonv1.KubeClient:
			config.KubeClient = cmp.Or(config.KubeClient, &addonv1.KubeClientConfig{})
			subject := &config.KubeClient.Subject
			if len(subject.Groups) == 0 && subject.User == "" {
				subject.BaseSubject = a.subject("")
			} else if len(subject.Groups) == 0 {
				subject.Groups = []string{a.group()}
			}
			subject.User = cmp.Or(subject.User, a.subject("").User)
		case config.Type == addonv1.CustomSigner && config.CustomSigner != nil && config.CustomSigner.SignerName != "":
			config.CustomSigner.Subject.User = cmp.Or(config.CustomSigner.Subject.User, a.subject("").User)
		default:
			return nil, fmt.Errorf("the addon asks for credentials of type %q, which are neither a kube client nor a named custom signer", config.Type)
		}
		wanted = append(wanted, config)
	}
	return wanted, nil
}

// identity returns the signer and the subject of completed credentials.
func identity(config addonv1.RegistrationConfig) (string, addonv1.Subject) {
	if config.Type == addonv1.KubeClient {
		return certificatesv1.KubeAPIServerClientSignerName, addonv1.Subject{BaseSubject: config.KubeClient.Subject.BaseSubject}
	}
	return config.CustomSigner.SignerName, config.CustomSigner.Subject
}

// answer returns the cluster's own entry for its kube client. Only its driver may be believed: a cluster can write any subject there.
func answer(mca *addonv1.ManagedClusterAddOn) addonv1.KubeClientConfig {
	for _, config := range mca.Status.Registrations {
		if config.Type == addonv1.KubeClient && config.KubeClient != nil {
			return *config.KubeClient
		}
	}
	return addonv1.KubeClientConfig{}
}

// published returns the credentials for the MCA's status. It keeps what the cluster has filled in, or the two would overwrite each other for ever.
func published(wanted []addonv1.RegistrationConfig, mca *addonv1.ManagedClusterAddOn) []addonv1.RegistrationConfig {
	return withKubeClient(wanted, func(client *addonv1.KubeClientConfig) {
		if client.Driver = answer(mca).Driver; client.Driver == tokenDriver {
			client.Subject = answer(mca).Subject
		}
	})
}

// bindable returns the MCA as an addon's own code sees it. The framework's helpers bind every subject that they find there.
func (a Agent) bindable(wanted []addonv1.RegistrationConfig, mca *addonv1.ManagedClusterAddOn) *addonv1.ManagedClusterAddOn {
	view := mca.DeepCopy()
	view.Status.Registrations = withKubeClient(wanted, func(client *addonv1.KubeClientConfig) {
		client.Subject.Groups = slices.DeleteFunc(client.Subject.Groups, func(group string) bool { return group == a.fleetGroup() })
		if client.Driver = answer(mca).Driver; client.Driver == tokenDriver {
			client.Subject.BaseSubject = addonv1.BaseSubject{User: "system:serviceaccount:" + a.Cluster + ":" + a.account()}
		}
	})
	return view
}

func withKubeClient(configs []addonv1.RegistrationConfig, edit func(*addonv1.KubeClientConfig)) (edited []addonv1.RegistrationConfig) {
	for _, config := range configs {
		if config = *config.DeepCopy(); config.Type == addonv1.KubeClient {
			edit(config.KubeClient)
		}
		edited = append(edited, config)
	}
	return edited
}
