package registration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	certificatesv1 "k8s.io/api/certificates/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	certificatesinformers "k8s.io/client-go/informers/certificates/v1"
	rbacinformers "k8s.io/client-go/informers/rbac/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const grantRights = "; grant the manager that right, as the values under registration do in its chart"

// Options connect a Controller to its manager.
type Options struct {
	Client kubernetes.Interface
	// Namespace is the manager's own.
	Namespace string
	// Wake asks for a pass. It must ignore an addon that this manager does not serve.
	Wake func(Agent)
	// Clusters lists those that have the addon.
	Clusters func(addon string) []string
}

// Controller makes the writes of registration, before and after each pass. Two calls at once must be for different agents.
type Controller struct {
	Options
	// start starts watches that last as long as the manager, whichever pass needs them first.
	start                 func(...func(context.Context))
	requests              *watch[certificatesv1.CertificateSigningRequest]
	own, templateBindings *watch[rbacv1.RoleBinding]
	resumed               sync.Map
}

// New watches nothing yet. The watches that it starts later last until the context ends.
func New(ctx context.Context, options Options) (*Controller, error) {
	c := &Controller{Options: options, start: func(starts ...func(context.Context)) {
		for _, start := range starts {
			start(ctx)
		}
	}}
	labelled := func(selector string) func(*metav1.ListOptions) {
		return func(list *metav1.ListOptions) { list.LabelSelector = selector }
	}
	bindings := func(selector string) cache.SharedIndexInformer {
		return rbacinformers.NewFilteredRoleBindingInformer(c.Client, metav1.NamespaceAll, 0, cache.Indexers{}, labelled(selector))
	}
	var errs [3]error
	c.requests, errs[0] = newWatch("CertificateSigningRequests",
		certificatesinformers.NewFilteredCertificateSigningRequestInformer(c.Client, 0, cache.Indexers{}, labelled(addonv1.AddonLabelKey)), askerOf, c.Wake)
	c.own, errs[1] = newWatch("RoleBindings", bindings(work.AddonLabel+","+clusterLabel), holderOf, c.Wake)
	c.templateBindings, errs[2] = newWatch("RoleBindings", bindings(templateLabel), func(binding *rbacv1.RoleBinding) Agent {
		return Agent{Cluster: binding.Namespace, Addon: binding.Labels[addonv1.AddonLabelKey]}
	}, c.Wake)
	return c, errors.Join(errs[:]...)
}

func askerOf(csr *certificatesv1.CertificateSigningRequest) Agent {
	if !open(csr) {
		return Agent{}
	}
	return Agent{Cluster: csr.Labels[clusterv1.ClusterNameLabelKey], Addon: csr.Labels[addonv1.AddonLabelKey]}
}

// Watch starts what the addon needs. That also finds the bindings of clusters that lost the addon while the manager was down.
func (c *Controller) Watch(a *addon.Addon) {
	if a.Registers() {
		c.start(c.requests.start)
	}
	if a.Registration != nil {
		c.start(c.own.start, c.templateBindings.start)
	}
}

// Resume does that for an addon that the manager has come to serve later, and whose bindings have so far woken nobody.
func (c *Controller) Resume(addon string) {
	if _, already := c.resumed.LoadOrStore(addon, true); already {
		return
	}
	c.start(c.own.start)
	for _, obj := range c.own.informer.GetStore().List() {
		if binding, ok := obj.(*rbacv1.RoleBinding); ok && holderOf(binding).Addon == addon {
			c.Wake(holderOf(binding))
		}
	}
}

// Grant binds the roles and answers the requests that are due, and returns what the pass is to know. It takes nothing away.
func (c *Controller) Grant(ctx context.Context, s plan.Snapshot) *plan.Registration {
	c.Watch(s.Addon)
	if !s.Addon.Registers() || !s.Installed() || s.ManagedCluster == nil || s.CMA == nil {
		return &plan.Registration{}
	}
	agent, registrar := Agent{Cluster: s.Cluster, Addon: s.Addon.Name}, s.Addon.Registrar
	if registrar == nil {
		registrar = c.defined(ctx, agent, s.Addon.Registration)
	}
	wanted, err := agent.wanted(registrar, s)
	if err != nil {
		return &plan.Registration{Err: err}
	}
	// A role that cannot be bound must not stop the renewal of a certificate.
	err = errors.Join(c.permit(ctx, agent, s, wanted), c.answerAll(ctx, agent, registrar, s, wanted))
	return &plan.Registration{Credentials: published(wanted, s.MCA), Err: err}
}

func (a Agent) wanted(registrar *addon.Registrar, s plan.Snapshot) ([]addonv1.RegistrationConfig, error) {
	if registrar.Credentials == nil {
		return nil, nil
	}
	given, err := registrar.Credentials(s.ManagedCluster, s.MCA)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which credentials to ask for: %w", err)
	}
	return a.completed(given)
}

func (c *Controller) permit(ctx context.Context, agent Agent, s plan.Snapshot, wanted []addonv1.RegistrationConfig) error {
	registrar := s.Addon.Registrar
	if registrar == nil {
		return cmp.Or(c.bindAll(ctx, agent, s), c.checkSigners(ctx, agent, s))
	}
	if registrar.Permit == nil {
		return nil
	}
	if err := registrar.Permit(s.ManagedCluster, agent.bindable(wanted, s.MCA)); err != nil {
		return fmt.Errorf("cannot give the agent its rights: %w", err)
	}
	return nil
}

// Revoke deletes the bindings that the pass has shown to be no longer needed.
func (c *Controller) Revoke(ctx context.Context, s plan.Snapshot, next plan.Plan) error {
	agent := Agent{Cluster: s.Cluster, Addon: s.Addon.Name}
	if s.Addon.Registrar == nil && s.Registered() {
		// The definition may have dropped its registration while the manager was down.
		c.start(c.own.start)
	}
	switch {
	case !s.Installed():
		return c.unbind(ctx, agent, nil)
	case next.Intent == nil || s.Registration.Err != nil:
		return nil
	}
	wanted := agent.Bindings(s.Addon.Registration.Permissions(), s.MCA, s.CMA)
	if err := c.replaceAll(ctx, agent, wanted); err != nil || !next.Steady {
		// Going back may need the roles of the release before.
		return err
	}
	return c.unbind(ctx, agent, wanted)
}

// explained adds the fix to the hub's refusal.
func explained(err error) error {
	if apierrors.IsForbidden(err) && !apierrors.HasStatusCause(err, "NamespaceTerminating") {
		return fmt.Errorf("%w%s", err, grantRights)
	}
	return err
}
