package simulation_test

import (
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-addon/berth/pkg/manifest"
)

// namespaceDeletion is the least time that Kubernetes takes to delete a namespace.
const namespaceDeletion = 5 * time.Second

// cluster is the managed cluster.
type cluster struct {
	version int
	objects []*object
	// apiDown is an aggregated API that does not answer; noImage keeps Jobs from starting.
	apiDown, noImage bool
	// permissive gives every account all rights, also the look's executor.
	permissive bool
	// hooksFail makes every hook fail.
	hooksFail bool
	// scrapers is true once somebody has installed the CRD of that kind, which a release needs.
	scrapers bool
	// lastActive holds the world's serial when each namespace was last deleted.
	lastActive map[string]int
	// copies are the namespaces that a user exported before deleting them.
	copies []*object
}

type object struct {
	id      manifest.ID
	uid     types.UID
	created time.Time
	// born is the world's serial when it was created.
	born int
	// body is nil unless a work has applied it.
	body   *body
	marker string
	// marks and managers say who has written it. newer is true for a CRD that has more fields than the addon's.
	marks    [addonCount]string
	managers []string
	newer    bool
	// owners are AppliedManifestWorks. parent is a Pod's Deployment, and pod is the reverse.
	owners      []types.UID
	parent, pod *object
	job         job
	rollout
	// filled is true for a Secret into which the agent has written its key.
	filled bool

	finalizer, terminating, gone bool
	deleted                      time.Time

	provenance
}

func namespaceID(name string) manifest.ID {
	return manifest.ID{Kind: "Namespace", Name: name}
}

func (c *cluster) get(id manifest.ID) *object {
	for _, obj := range c.objects {
		if obj.id.Name == id.Name && obj.id == id {
			return obj
		}
	}
	return nil
}

func (c *cluster) serves(kind string) bool {
	return plurals[kind] != "" && (kind != "Scraper" || c.scrapers)
}

func (c *cluster) active(name string) bool {
	namespace := c.get(namespaceID(name))
	return namespace != nil && !namespace.terminating
}

func (c *cluster) in(namespace string) []*object {
	return slices.DeleteFunc(slices.Clone(c.objects), func(obj *object) bool { return obj.id.Namespace != namespace })
}

func (c *cluster) setOwner(obj *object, owner types.UID, owns bool) {
	if slices.Contains(obj.owners, owner) == owns {
		return
	}
	c.version++
	if obj.owners = slices.DeleteFunc(obj.owners, func(uid types.UID) bool { return uid == owner }); owns {
		obj.owners = append(obj.owners, owner)
	}
}

func (o *object) rules() []rbacv1.PolicyRule {
	if o == nil || o.body == nil {
		return nil
	}
	return o.body.Rules
}

func (o *object) allows(verb, resource, name string) bool {
	return slices.ContainsFunc(o.rules(), func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.Verbs, verb) && slices.Contains(rule.Resources, resource) &&
			(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, name))
	})
}

func (w *world) create(obj *object) *object {
	obj.uid, obj.created, obj.born, obj.generation = w.uid(), w.now, w.next(), 1
	w.log("  created %s (%s) %s", obj.id, obj.uid, obj.marker)
	w.cluster.objects = append(w.cluster.objects, obj)
	w.cluster.version++
	return obj
}

func (w *world) delete(obj *object) {
	w.log("  deleted %s", obj.id)
	w.cluster.version++
	if obj.id.Kind == "Namespace" && !obj.terminating {
		obj.terminating, obj.deleted, w.cluster.lastActive[obj.id.Name] = true, w.now, w.next()
		return
	}
	if obj.terminating = true; !obj.finalizer {
		obj.gone = true
		w.cluster.objects = slices.DeleteFunc(w.cluster.objects, func(other *object) bool { return other == obj })
	}
}

func (w *world) offerCluster() {
	for _, obj := range w.cluster.objects {
		switch {
		case obj.id.Kind == "Namespace" && obj.terminating:
			w.offerEmptying(obj)
		case obj.parent != nil && obj.parent.gone:
			w.offer(collectingOnCluster, func() { w.delete(obj) })
		default:
			w.offerWorkload(obj)
		}
	}
}

// offerEmptying is Kubernetes' namespace controller.
func (w *world) offerEmptying(namespace *object) {
	content := w.cluster.in(namespace.id.Name)
	doomed := slices.DeleteFunc(slices.Clone(content), func(obj *object) bool { return obj.finalizer && obj.terminating })
	if len(content) > 0 && len(doomed) == 0 {
		return
	}
	w.offer(collectingOnCluster, func() { w.empty(namespace) })
}

func (w *world) empty(namespace *object) {
	if earliest := namespace.deleted.Add(namespaceDeletion); w.now.Before(earliest) {
		w.now = earliest
	}
	for _, obj := range w.cluster.in(namespace.id.Name) {
		w.delete(obj)
	}
	if len(w.cluster.in(namespace.id.Name)) == 0 {
		w.delete(namespace)
	}
}
