package goaddon

import (
	"context"
	"errors"
	"reflect"

	certificatesv1 "k8s.io/api/certificates/v1"
	"open-cluster-management.io/addon-framework/pkg/agent"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/pkg/addon"
)

// registrar returns functions that answer at once, if only with ErrPending.
func (a adapter) registrar(c *calls, at site, triggers int) *addon.Registrar {
	option, r := a.options.Registration, &addon.Registrar{}
	about := func(function string, csr *certificatesv1.CertificateSigningRequest) question {
		return question{cluster: at.Cluster, function: function, subject: string(csr.UID)}
	}
	if option.Configurations != nil {
		r.Credentials = func(_ *clusterv1.ManagedCluster, mca *addonv1.ManagedClusterAddOn) ([]addonv1.RegistrationConfig, error) {
			return ask(c, at.question("Configurations"), at.input(triggers), func(ctx context.Context, earlier []addonv1.RegistrationConfig, _ bool) ([]addonv1.RegistrationConfig, error) {
				first, err := a.credentials(ctx, at, mca)
				if err != nil || earlier == nil || reflect.DeepEqual(first, earlier) {
					return first, err
				}
				// OCM deletes the agent's credentials whenever the subject changes.
				if second, err := a.credentials(ctx, at, mca); err != nil || !reflect.DeepEqual(first, second) {
					return earlier, err
				}
				return first, nil
			})
		}
	}
	if option.CSRApproveCheck != nil {
		r.Approve = func(_ *clusterv1.ManagedCluster, mca *addonv1.ManagedClusterAddOn, csr *certificatesv1.CertificateSigningRequest) (bool, error) {
			csr = csr.DeepCopy()
			return ask(c, about("CSRApproveCheck", csr), at.input(), func(ctx context.Context, _, _ bool) (bool, error) {
				return option.CSRApproveCheck(ctx, at.cluster.DeepCopy(), at.view(mca), csr), nil
			})
		}
	}
	if option.CSRSign != nil {
		r.Sign = func(_ *clusterv1.ManagedCluster, mca *addonv1.ManagedClusterAddOn, csr *certificatesv1.CertificateSigningRequest) ([]byte, error) {
			csr = csr.DeepCopy()
			return ask(c, about("CSRSign", csr), at.input(), func(ctx context.Context, _ []byte, _ bool) ([]byte, error) {
				return option.CSRSign(ctx, at.cluster.DeepCopy(), at.view(mca), csr)
			})
		}
	}
	if option.PermissionConfig != nil {
		r.Permit = func(_ *clusterv1.ManagedCluster, mca *addonv1.ManagedClusterAddOn) error {
			_, err := ask(c, at.question("PermissionConfig"), at.input(triggers, mca.Status.Registrations), func(ctx context.Context, _, _ bool) (bool, error) {
				err := option.PermissionConfig(ctx, at.cluster.DeepCopy(), at.view(mca))
				if errors.As(err, new(*agent.SubjectNotReadyError)) {
					// The cluster has yet to say how it signs in, which changes the input.
					return false, nil
				}
				return true, err
			})
			return err
		}
	}
	return r
}

func (a adapter) credentials(ctx context.Context, at site, mca *addonv1.ManagedClusterAddOn) (wanted []addonv1.RegistrationConfig, _ error) {
	configs, err := a.options.Registration.Configurations(ctx, at.cluster.DeepCopy(), at.view(mca))
	if err != nil {
		return nil, err
	}
	for _, config := range configs {
		wanted = append(wanted, config.RegistrationAPI())
	}
	return wanted, nil
}
