package lab

import (
	"context"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	agentNamespace = "open-cluster-management-agent"
	agentAccount   = "klusterlet-work-sa"
	agentRoles     = "open-cluster-management:klusterlet-work:"
)

// agentRights are the work agent's ServiceAccount and what a stock klusterlet grants it.
func agentRights() []client.Object {
	extendsAgent := map[string]string{"open-cluster-management.io/aggregate-to-work": "true"}
	return []client.Object{
		namespaceNamed(agentNamespace),
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: agentNamespace, Name: agentAccount}},
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: agentRoles + "agent"}, Rules: bookkeepingRules()},
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: agentRoles + "execution", Labels: extendsAgent}, Rules: executionRules()},
		&rbacv1.ClusterRole{
			ObjectMeta:      metav1.ObjectMeta{Name: agentRoles + "aggregate"},
			AggregationRule: &rbacv1.AggregationRule{ClusterRoleSelectors: []metav1.LabelSelector{{MatchLabels: extendsAgent}}},
		},
		bindAgent("agent", agentRoles+"agent"),
		bindAgent("aggregate", agentRoles+"aggregate"),
		bindAgent("execution-admin", "admin"),
	}
}

func bookkeepingRules() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		allow(allVerbsBut(), workv1.GroupName, "appliedmanifestworks"),
		allow([]string{"patch", "update"}, workv1.GroupName, "appliedmanifestworks/status"),
		allow([]string{"update"}, workv1.GroupName, "appliedmanifestworks/finalizers"),
		allow([]string{"create"}, authorizationv1.GroupName, "subjectaccessreviews"),
		allow([]string{"impersonate"}, corev1.GroupName, "serviceaccounts"),
	}
}

func executionRules() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		allow(allVerbsBut("patch"), "apiextensions.k8s.io", "customresourcedefinitions"),
		allow(allVerbsBut("delete"), "admissionregistration.k8s.io", "mutatingwebhookconfigurations", "validatingwebhookconfigurations"),
		allow(allVerbsBut("get", "list", "watch"), corev1.GroupName, "namespaces"),
		allow(allVerbsBut(), rbacv1.GroupName, "clusterrolebindings", "rolebindings"),
		allow(append(allVerbsBut(), "escalate", "bind"), rbacv1.GroupName, "clusterroles", "roles"),
		allow(allVerbsBut(), "monitoring.coreos.com", "servicemonitors"),
		allow(allVerbsBut(), "oauth.openshift.io", "oauthclients"),
		allow(allVerbsBut(), "scheduling.k8s.io", "priorityclasses"),
	}
}

func allVerbsBut(withheld ...string) []string {
	return slices.DeleteFunc([]string{"get", "list", "watch", "create", "update", "patch", "delete"},
		func(verb string) bool { return slices.Contains(withheld, verb) })
}

func allow(verbs []string, group string, resources ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: verbs, APIGroups: []string{group}, Resources: resources}
}

func bindAgent(name, role string) *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: agentRoles + name},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: agentNamespace, Name: agentAccount}},
	}
}

// agentHasRights checks one right from each aggregated role (view, edit, the agent's own), since those start out empty.
func (l *Lab) agentHasRights(ctx context.Context) error {
	for _, right := range []authorizationv1.ResourceAttributes{
		{Verb: "get", Resource: "namespaces"}, {Verb: "create", Resource: "secrets"}, {Verb: "create", Resource: "namespaces"},
	} {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:" + agentNamespace + ":" + agentAccount, ResourceAttributes: &right,
		}}
		if err := l.Managed.Client.Create(ctx, review); err != nil {
			return err
		}
		if !review.Status.Allowed {
			return fmt.Errorf("the work agent may not %s %s yet", right.Verb, right.Resource)
		}
	}
	return nil
}
