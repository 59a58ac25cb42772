package workagent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	workv1 "open-cluster-management.io/api/work/v1"
)

// denialInterval is how long a work waits after its executor was denied. A new right does not wake it.
const denialInterval = time.Minute

var errDenied = errors.New("not allowed to apply the resource")

// authorize asks for every right to write, whatever the strategy. It never asks whether the account exists,
// so one that does not still has the rights of its groups.
func (a *agent) authorize(ctx context.Context, executor *workv1.ManifestWorkExecutor, m *manifest) error {
	if executor == nil {
		return nil
	}
	account := executor.Subject.ServiceAccount
	if executor.Subject.Type != workv1.ExecutorSubjectTypeServiceAccount || account == nil {
		return errors.New("the executor is not a ServiceAccount")
	}
	username := "system:serviceaccount:" + account.Namespace + ":" + account.Name
	groups := []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + account.Namespace}
	verbs := []string{"get", "create", "update", "patch"}
	if !m.orphaned {
		verbs = append(verbs, "delete")
	}
	for _, verb := range verbs {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: username, Groups: groups,
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: verb, Group: m.meta.Group, Version: m.meta.Version, Resource: m.meta.Resource, Namespace: m.meta.Namespace, Name: m.meta.Name,
			},
		}}
		if err := a.managed.Create(ctx, review); err != nil {
			return err
		}
		if !review.Status.Allowed {
			return fmt.Errorf("%w: %s may not %s %s %s", errDenied, username, verb, m.meta.Resource, m.meta.Name)
		}
	}
	return a.checkEscalation(ctx, username, m)
}

// checkEscalation rehearses creating a role or binding as the executor, since no review tells whether it would gain rights.
func (a *agent) checkEscalation(ctx context.Context, username string, m *manifest) error {
	if m.meta.Group != rbacv1.GroupName {
		return nil
	}
	config := rest.CopyConfig(a.Managed)
	config.Impersonate.UserName = username
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	_, err = objects.Resource(resourceOf(m.meta)).Namespace(m.meta.Namespace).Create(ctx, m.object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	switch {
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w: %s %s would be a permission escalation", errDenied, m.meta.Resource, m.meta.Name)
	case apierrors.IsAlreadyExists(err):
		return nil
	default:
		return err
	}
}

func anyDenied(manifests []*manifest) bool {
	return slices.ContainsFunc(manifests, func(m *manifest) bool { return errors.Is(m.err, errDenied) })
}
