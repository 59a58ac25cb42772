package work

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/berth-addon/berth/internal/stored"
)

var allVerbs = []string{"create", "get", "update", "patch", "delete"}

// stockKinds are those that a stock work agent may manage in full, through the admin role and its own.
var stockKinds = map[string][]string{
	"": {"Namespace", "ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim", "Pod", "ReplicationController"},

	"apps":                      {"Deployment", "DaemonSet", "StatefulSet", "ReplicaSet"},
	"autoscaling":               {"HorizontalPodAutoscaler"},
	"batch":                     {"Job", "CronJob"},
	"coordination.k8s.io":       {"Lease"},
	"monitoring.coreos.com":     {"ServiceMonitor"},
	"networking.k8s.io":         {"NetworkPolicy", "Ingress"},
	"oauth.openshift.io":        {"OAuthClient"},
	"operators.coreos.com":      {"Subscription"},
	"policy":                    {"PodDisruptionBudget"},
	"rbac.authorization.k8s.io": {"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"},
	"scheduling.k8s.io":         {"PriorityClass"},
}

func stockVerbs(kind schema.GroupKind) []string {
	switch {
	case slices.Contains(stockKinds[kind.Group], kind.Kind):
		return allVerbs
	case kind == crdKind:
		return []string{"create", "get", "update", "delete"}
	case kind.Kind == "MutatingWebhookConfiguration" || kind.Kind == "ValidatingWebhookConfiguration":
		return []string{"create", "get", "update", "patch"}
	}
	return nil
}

// Grant is what the work agent needs for one object beyond its stock rights.
type Grant = stored.Grant

// Grants returns what the items need. An optional kind brings its own rights, if it needs any.
func Grants(items []Item) []Grant {
	var grants []Grant
	for _, item := range items {
		stock := stockVerbs(item.ID.GroupKind())
		if item.Role == Optional || len(stock) == len(allVerbs) || slices.ContainsFunc(grants, func(g Grant) bool { return g.ID == item.ID }) {
			continue
		}
		verbs := slices.DeleteFunc(slices.Clone(allVerbs), func(verb string) bool {
			return slices.Contains(stock, verb) || verb == "delete" && item.Orphan || verb == "patch" && item.Strategy == nil || verb != "get" && item.Role == Look
		})
		if len(verbs) > 0 {
			grants = append(grants, Grant{ID: item.ID, APIVersion: item.APIVersion, Resources: item.resources, Verbs: verbs})
		}
	}
	return grants
}

// RightsWork returns the work that grants what is needed, and goes on granting what the previous
// one, which may be nil, did until the work agent reports those objects gone. The work is spent
// when it grants nothing.
//
// Until then the ClusterRole is orphaned: when a cluster is detached all works go at once, and a
// work agent that first lost the right to delete a webhook configuration would hang for ever.
func RightsWork(cluster, addonName string, needed []Grant, previous *Seen) (d Desired, spent bool, err error) {
	grants := slices.Concat(needed, leaving(needed, previous))
	spent = len(grants) == 0
	role := &rbacv1.ClusterRole{
		TypeMeta: metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{
			Name:   "open-cluster-management:berth:" + addonName,
			Labels: map[string]string{"open-cluster-management.io/aggregate-to-work": "true"},
		},
		Rules: rulesFor(grants),
	}
	item, err := TypedItem(role, Rights, Treatment{Orphan: !spent})
	if err != nil {
		return Desired{}, false, err
	}
	items := []Item{item}
	for _, grant := range grants[len(needed):] {
		items = append(items, watcher(grant))
	}
	return Desired{
		Cluster: cluster, Name: Name(addonName, Rights, "0"), Addon: addonName, Role: Rights,
		Annotations: map[string]string{stored.GrantsKey: stored.Text(grants)}, Items: items,
	}, spent, nil
}

// leaving returns the earlier grants whose objects the work agent may still have to delete.
func leaving(needed []Grant, seen *Seen) []Grant {
	if seen == nil {
		return nil
	}
	var found []Grant
	for _, grant := range ptr.Deref(seen.Records().Grants, nil) {
		entry, _ := seen.Entry(grant.ID)
		gone := grant.Leaving && entry.Missing
		if !gone && slices.Contains(grant.Verbs, "delete") && !slices.ContainsFunc(needed, func(g Grant) bool { return g.ID == grant.ID }) {
			grant.Leaving = true
			found = append(found, grant)
		}
	}
	return found
}

// watcher is a read-only manifest, through which the work agent reports whether the object exists.
func watcher(grant Grant) Item {
	item := reading(grant.APIVersion, grant.ID, Rights, nil)
	item.resources = grant.Resources
	return item
}

func rulesFor(grants []Grant) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	add := func(grant Grant, verbs []string, names ...string) {
		for i, rule := range rules {
			if rule.APIGroups[0] == grant.Group && slices.Equal(rule.Resources, grant.Resources) && slices.Equal(rule.Verbs, verbs) {
				rules[i].ResourceNames = append(rule.ResourceNames, names...)
				return
			}
		}
		rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{grant.Group}, Resources: grant.Resources, Verbs: verbs, ResourceNames: names})
	}
	for _, grant := range grants {
		verbs := grant.Verbs
		if len(verbs) > 0 && verbs[0] == "create" {
			// RBAC cannot limit a create by name.
			add(grant, verbs[:1])
			verbs = verbs[1:]
		}
		add(grant, verbs, grant.Name)
	}
	return rules
}
