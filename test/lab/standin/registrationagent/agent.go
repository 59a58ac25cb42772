// Package registrationagent stands in for what OCM's registration agent and controller do for addons: it delivers their
// credentials and reports their leases. Like the real agent, it knows only from memory which Secrets are its to delete.
package registrationagent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/berth-addon/berth/test/lab/standin"
)

const (
	defaultNamespace = "open-cluster-management-agent-addon"
	leaseGrace       = 5 * time.Minute
	poll             = 200 * time.Millisecond
)

// Driver is how a cluster's addons prove to the hub who they are.
type Driver string

// The drivers.
const (
	Certificates Driver = "csr"
	Tokens       Driver = "token"
)

// Options describe one cluster's agent.
type Options struct {
	Hub standin.Options
	// Sender is a client of the hub with the identity of the cluster's agent.
	Sender, Managed client.Client
	ClusterName     string
	Driver          Driver
}

type agent struct {
	Options
	hub client.Client
	// deliveries holds those of each addon.
	deliveries map[string][]*delivery
}

// Start runs the agent until stop is called.
func Start(ctx context.Context, options Options) (stop func(), err error) {
	caching := cache.Options{DefaultNamespaces: map[string]cache.Config{options.ClusterName: {}}}
	return standin.Start(ctx, options.Hub, caching, func(mgr manager.Manager) error {
		a := &agent{Options: options, hub: mgr.GetClient(), deliveries: map[string][]*delivery{}}
		return standin.Controller(mgr, "registration", 1).For(&addonv1.ManagedClusterAddOn{}).Complete(a)
	})
}

func (a *agent) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	mca := &addonv1.ManagedClusterAddOn{}
	switch err := a.hub.Get(ctx, request.NamespacedName, mca); {
	case apierrors.IsNotFound(err):
		account := &corev1.ServiceAccount{ObjectMeta: a.accountOf(request.Name)}
		return reconcile.Result{}, errors.Join(a.keepOnly(ctx, request.Name, nil), client.IgnoreNotFound(a.hub.Delete(ctx, account)))
	case err != nil || mca.DeletionTimestamp != nil:
		return reconcile.Result{}, err
	}
	before := mca.DeepCopy()
	a.fillIn(mca)
	err := a.reportLease(ctx, mca)
	if equality.Semantic.DeepEqual(before.Status.Registrations, mca.Status.Registrations) {
		err = errors.Join(err, a.deliverAll(ctx, mca))
	}
	if !equality.Semantic.DeepEqual(before.Status, mca.Status) {
		err = errors.Join(err, a.hub.Status().Update(ctx, mca))
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: poll}, nil
}

// fillIn overwrites whatever the addon's manager has put there.
func (a *agent) fillIn(mca *addonv1.ManagedClusterAddOn) {
	for _, config := range mca.Status.Registrations {
		if config.KubeClient == nil {
			continue
		}
		if config.KubeClient.Driver = string(a.Driver); a.Driver == Tokens {
			config.KubeClient.Subject.BaseSubject = addonv1.BaseSubject{User: "system:serviceaccount:" + a.ClusterName + ":" + a.accountOf(mca.Name).Name}
		}
	}
}

func namespaceOf(mca *addonv1.ManagedClusterAddOn) string {
	if mca.Status.Namespace == "" {
		return defaultNamespace
	}
	return mca.Status.Namespace
}

func (a *agent) deliverAll(ctx context.Context, mca *addonv1.ManagedClusterAddOn) error {
	var wanted []*delivery
	for _, config := range mca.Status.Registrations {
		name := mca.Name + "-hub-kubeconfig"
		if config.CustomSigner != nil {
			name = mca.Name + "-" + strings.ReplaceAll(config.CustomSigner.SignerName, "/", "-") + "-client-cert"
		}
		d := &delivery{addon: mca.Name, secret: client.ObjectKey{Namespace: namespaceOf(mca), Name: name}, config: config}
		if i := slices.IndexFunc(a.deliveries[mca.Name], d.equal); i >= 0 {
			d = a.deliveries[mca.Name][i]
		}
		wanted = append(wanted, d)
	}
	err := a.keepOnly(ctx, mca.Name, wanted)
	for _, d := range wanted {
		if err == nil {
			err = a.deliver(ctx, d)
		}
	}
	return err
}

// keepOnly deletes the other Secrets before their replacements exist.
func (a *agent) keepOnly(ctx context.Context, addon string, wanted []*delivery) error {
	for _, d := range a.deliveries[addon] {
		if slices.Contains(wanted, d) {
			continue
		}
		if err := a.Managed.Delete(ctx, d.blank()); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	a.deliveries[addon] = wanted
	return nil
}

func (a *agent) reportLease(ctx context.Context, mca *addonv1.ManagedClusterAddOn) error {
	if mca.Status.HealthCheck.Mode == addonv1.HealthCheckModeCustomized {
		return nil
	}
	lease := &coordinationv1.Lease{}
	condition := metav1.Condition{Type: addonv1.ManagedClusterAddOnConditionAvailable, Message: "As the addon's lease says."}
	switch err := a.Managed.Get(ctx, client.ObjectKey{Namespace: namespaceOf(mca), Name: mca.Name}, lease); {
	case apierrors.IsNotFound(err):
		condition.Status, condition.Reason = metav1.ConditionUnknown, addonv1.AddonAvailableReasonLeaseLeaseNotFound
	case err != nil:
		return err
	case lease.Spec.RenewTime != nil && time.Since(lease.Spec.RenewTime.Time) < leaseGrace:
		condition.Status, condition.Reason = metav1.ConditionTrue, addonv1.AddonAvailableReasonLeaseLeaseUpdated
	default:
		condition.Status, condition.Reason = metav1.ConditionFalse, addonv1.AddonAvailableReasonLeaseUpdateStopped
	}
	meta.SetStatusCondition(&mca.Status.Conditions, condition)
	return nil
}
