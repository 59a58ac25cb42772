package registration

import (
	"context"
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

// defined returns the functions that a definition stands for.
func (c *Controller) defined(ctx context.Context, agent Agent, r *addon.Registration) *addon.Registrar {
	return &addon.Registrar{
		Credentials: func(*clusterv1.ManagedCluster, *addonv1.ManagedClusterAddOn) ([]addonv1.RegistrationConfig, error) {
			return agent.Credentials(r), nil
		},
		Approve: func(*clusterv1.ManagedCluster, *addonv1.ManagedClusterAddOn, *certificatesv1.CertificateSigningRequest) (bool, error) {
			return true, nil
		},
		Sign: func(_ *clusterv1.ManagedCluster, _ *addonv1.ManagedClusterAddOn, csr *certificatesv1.CertificateSigningRequest) ([]byte, error) {
			i := slices.IndexFunc(r.CustomSigners, func(signer addon.CustomSigner) bool { return signer.Name == csr.Spec.SignerName })
			if i < 0 {
				return nil, nil
			}
			ca, err := c.authority(ctx, agent, r.CustomSigners[i])
			if err != nil {
				return nil, err
			}
			return sign(ca, csr, time.Now())
		},
	}
}

func (c *Controller) authority(ctx context.Context, agent Agent, signer addon.CustomSigner) (tls.Certificate, error) {
	namespace, name := signer.CA.Namespace, signer.CA.Name
	if namespace == "" {
		namespace = c.Namespace
	}
	secret, err := c.Client.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
	switch {
	case err != nil && !apierrors.IsNotFound(err):
		return tls.Certificate{}, fmt.Errorf("cannot read the CA of signer %s: %w", signer.Name, explained(err))
	case signer.CA.Namespace == "" && (err != nil || secret.Labels[SignsForLabel] != agent.Addon):
		// One answer for both, so that a definition's author learns nothing of the manager's other Secrets.
		return tls.Certificate{}, fmt.Errorf("signer %s needs its CA in Secret %s/%s, with the label %s=%s; create or label it", signer.Name, namespace, name, SignsForLabel, agent.Addon)
	case err != nil:
		return tls.Certificate{}, fmt.Errorf("signer %s needs its CA in Secret %s/%s; create it", signer.Name, namespace, name)
	}
	ca, err := authorityIn(secret, time.Now())
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("signer %s cannot use Secret %s/%s: %w; correct it", signer.Name, namespace, name, err)
	}
	return ca, nil
}

// checkSigners tries each CA before the cluster is told to ask for it, so that a wrong one changes nothing there.
func (c *Controller) checkSigners(ctx context.Context, agent Agent, s plan.Snapshot) error {
	for _, signer := range s.Addon.Registration.CustomSigners {
		if s.Registered() && slices.ContainsFunc(s.MCA.Status.Registrations, func(config addonv1.RegistrationConfig) bool {
			return config.CustomSigner != nil && config.CustomSigner.SignerName == signer.Name
		}) {
			continue
		}
		if _, err := c.authority(ctx, agent, signer); err != nil {
			return err
		}
	}
	return nil
}

// answerAll leaves a request that is not exact as it is, for an administrator to see. It returns the first error.
func (c *Controller) answerAll(ctx context.Context, agent Agent, registrar *addon.Registrar, s plan.Snapshot, wanted []addonv1.RegistrationConfig) (first error) {
	if len(wanted) == 0 {
		return nil
	}
	if err := c.requests.ready(ctx); err != nil {
		return err
	}
	requests := c.requests.of(agent)
	// In any other order, the status would name another request on each pass.
	slices.SortFunc(requests, func(a, b *certificatesv1.CertificateSigningRequest) int { return strings.Compare(a.Name, b.Name) })
	for _, csr := range requests {
		if verdict := agent.Judge(csr, wanted); !verdict.Exact {
			logr.FromContextOrDiscard(ctx).Info("Left a certificate request unapproved", "request", csr.Name, "sender", csr.Spec.Username, "why", verdict.Fault)
			continue
		}
		// After a conflict, the change that caused it starts another pass.
		if err := c.answer(ctx, registrar, s, csr.DeepCopy()); first == nil && err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
			first = fmt.Errorf("cannot answer CertificateSigningRequest %s: %w", csr.Name, err)
		}
	}
	return first
}

func (c *Controller) answer(ctx context.Context, registrar *addon.Registrar, s plan.Snapshot, csr *certificatesv1.CertificateSigningRequest) (err error) {
	api := c.Client.CertificatesV1().CertificateSigningRequests()
	if !has(csr, certificatesv1.CertificateApproved) {
		if registrar.Approve == nil {
			return nil
		}
		if approved, err := registrar.Approve(s.ManagedCluster, s.MCA, csr); err != nil || !approved {
			return err
		}
		csr.Status.Conditions = append(csr.Status.Conditions, certificatesv1.CertificateSigningRequestCondition{
			Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue, Reason: "ApprovedByBerth",
			Message: "The cluster asked for exactly the identity of its own agent.",
		})
		if csr, err = api.UpdateApproval(ctx, csr.Name, csr, metav1.UpdateOptions{}); err != nil {
			return explained(err)
		}
	}
	if registrar.Sign == nil || csr.Spec.SignerName == certificatesv1.KubeAPIServerClientSignerName {
		return nil
	}
	if csr.Status.Certificate, err = registrar.Sign(s.ManagedCluster, s.MCA, csr); err != nil || len(csr.Status.Certificate) == 0 {
		return err
	}
	_, err = api.UpdateStatus(ctx, csr, metav1.UpdateOptions{})
	return explained(err)
}
