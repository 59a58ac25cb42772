package registration

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/pkg/plan"
)

func (c *Controller) bindAll(ctx context.Context, agent Agent, s plan.Snapshot) error {
	for _, want := range agent.Bindings(s.Addon.Registration.Permissions(), s.MCA, s.CMA) {
		if err := c.own.ready(ctx); err != nil {
			return err
		}
		if have := c.own.get(want.Namespace, want.Name); have != nil && agent.Owns(have) && same(have, want) {
			continue
		}
		if err := c.bind(ctx, agent, want); err != nil {
			return fmt.Errorf("cannot bind %s %s in namespace %s: %w", want.RoleRef.Kind, want.RoleRef.Name, want.Namespace, err)
		}
	}
	return nil
}

func same(have, want *rbacv1.RoleBinding) bool {
	return have.RoleRef == want.RoleRef && slices.Equal(have.Subjects, want.Subjects) && equality.Semantic.DeepEqual(have.OwnerReferences, want.OwnerReferences)
}

// bind reads past the cache, which shows neither the last pass's write nor someone else's binding of that name.
func (c *Controller) bind(ctx context.Context, agent Agent, want *rbacv1.RoleBinding) error {
	if err := c.checkRole(ctx, want.Namespace, want.RoleRef); err != nil {
		return err
	}
	api := c.Client.RbacV1().RoleBindings(want.Namespace)
	switch have, err := api.Get(ctx, want.Name, metav1.GetOptions{}); {
	case apierrors.IsNotFound(err):
		_, err = api.Create(ctx, want, metav1.CreateOptions{})
		return explained(err)
	case err != nil:
		return explained(err)
	case !agent.Owns(have):
		return fmt.Errorf("RoleBinding %s exists and is not Berth's; delete or rename it", want.Name)
	case !same(have, want):
		have.Subjects, have.OwnerReferences = want.Subjects, want.OwnerReferences
		_, err = api.Update(ctx, have, metav1.UpdateOptions{})
		return explained(err)
	}
	return nil
}

// checkRole asks for the verb bind. The API server alone would also let the manager hand on any role whose rules it holds, such as its own.
func (c *Controller) checkRole(ctx context.Context, namespace string, role rbacv1.RoleRef) error {
	review, err := c.Client.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "bind", Group: rbacv1.GroupName, Resource: strings.ToLower(role.Kind) + "s", Namespace: namespace, Name: role.Name,
		}},
	}, metav1.CreateOptions{})
	switch {
	case err != nil:
		return err
	case !review.Status.Allowed:
		return errors.New("the manager lacks the verb bind for it" + grantRights)
	case role.Kind == "Role":
		_, err = c.Client.RbacV1().Roles(namespace).Get(ctx, role.Name, metav1.GetOptions{})
	default:
		_, err = c.Client.RbacV1().ClusterRoles().Get(ctx, role.Name, metav1.GetOptions{})
	}
	// Reading it is a courtesy, so only a clear answer counts.
	if apierrors.IsNotFound(err) {
		return errors.New("it does not exist; create it")
	}
	return nil
}

// unbind deletes the agent's bindings but those to keep.
func (c *Controller) unbind(ctx context.Context, agent Agent, keep []*rbacv1.RoleBinding) (err error) {
	for _, have := range c.own.of(agent) {
		kept := slices.ContainsFunc(keep, func(want *rbacv1.RoleBinding) bool { return want.Namespace == have.Namespace && want.Name == have.Name })
		if agent.Owns(have) && !kept {
			err = errors.Join(err, c.remove(ctx, have))
		}
	}
	return err
}

// replaceAll deletes the template controller's bindings, which let every cluster's agent in, once Berth's stand in for them.
func (c *Controller) replaceAll(ctx context.Context, agent Agent, wanted []*rbacv1.RoleBinding) (err error) {
	for _, own := range wanted {
		if theirs := c.templateBindings.get(own.Namespace, agent.templateBindingName(own.RoleRef)); theirs != nil && agent.Replaces(own, theirs) && c.allBound(agent, own) {
			err = errors.Join(err, c.remove(ctx, theirs))
		}
	}
	return err
}

// allBound reports whether every cluster that relies on the template controller's binding has its own. Outside a cluster's namespace, the fleet shares one.
func (c *Controller) allBound(agent Agent, own *rbacv1.RoleBinding) bool {
	clusters := []string{agent.Cluster}
	if own.Namespace != agent.Cluster {
		clusters = append(clusters, c.Clusters(agent.Addon)...)
	}
	return !slices.ContainsFunc(clusters, func(cluster string) bool {
		return c.own.get(own.Namespace, Agent{Cluster: cluster, Addon: agent.Addon}.bindingName(own.RoleRef)) == nil
	})
}

func (c *Controller) remove(ctx context.Context, binding *rbacv1.RoleBinding) error {
	err := c.Client.RbacV1().RoleBindings(binding.Namespace).Delete(ctx, binding.Name,
		metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &binding.UID, ResourceVersion: &binding.ResourceVersion}})
	switch {
	case err == nil:
		logr.FromContextOrDiscard(ctx).Info("Deleted a RoleBinding", "namespace", binding.Namespace, "name", binding.Name)
	case !apierrors.IsNotFound(err) && !apierrors.IsConflict(err):
		return fmt.Errorf("delete RoleBinding %s/%s: %w", binding.Namespace, binding.Name, explained(err))
	}
	return nil
}
