package goaddon

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// site is one installation. Calls in the background share it, so nothing in it is modified.
type site struct {
	plan.Snapshot
	cluster *clusterv1.ManagedCluster
	planner *plan.Planner
	// configs are those of the addon's own kinds.
	configs []*unstructured.Unstructured
}

func (at site) question(function string) question {
	return question{cluster: at.Cluster, function: function, subject: string(at.MCA.UID)}
}

func digestOf(parts ...any) string {
	text, _ := json.Marshal(parts) // They are API objects, or came from JSON.
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

// input changes with all that the code is to be asked again for. It leaves out what Berth writes, which would start it for ever.
func (at site) input(more ...any) string {
	annotations := maps.Clone(at.MCA.Annotations)
	maps.DeleteFunc(annotations, func(key, _ string) bool { return strings.HasPrefix(key, stored.Prefix) && key != plan.RetryAnnotation })
	versions := map[string]string{}
	for ref, config := range at.Configs {
		versions[ref.Namespace+"/"+ref.Name] = config.ResourceVersion
	}
	for _, config := range at.configs {
		versions[string(config.GetUID())] = config.GetResourceVersion()
	}
	if len(annotations) == 0 {
		annotations = nil
	}
	c := at.cluster
	return digestOf(at.MCA.Generation, at.MCA.Labels, annotations, resolve.LastAssigned(at.MCA), versions,
		c.UID, c.Labels, c.Annotations, c.Spec, c.Status.Version, c.Status.ClusterClaims, more)
}

// view returns a copy of the MCA for the code. It names only the AddOnDeploymentConfig that counts, and has
// the hashes that Berth has yet to write, without which the framework's helpers fail.
func (at site) view(mca *addonv1.ManagedClusterAddOn) *addonv1.ManagedClusterAddOn {
	mca = mca.DeepCopy()
	// Berth runs the addon on the cluster itself, and the status says so.
	delete(mca.Annotations, addonv1.HostingClusterNameAnnotationKey)
	assigned := resolve.Assigned(at.MCA, at.CMA)
	mca.Status.ConfigReferences = slices.DeleteFunc(mca.Status.ConfigReferences, func(ref addonv1.ConfigReference) bool {
		return ref.ConfigGroupResource == resolve.ConfigType &&
			(len(assigned) == 0 || ref.DesiredConfig == nil || ref.DesiredConfig.ConfigReferent != assigned[len(assigned)-1].ConfigReferent)
	})
	for _, ref := range mca.Status.ConfigReferences {
		if desired := ref.DesiredConfig; desired != nil && ref.ConfigGroupResource == resolve.ConfigType {
			desired.SpecHash = at.Configs[desired.ConfigReferent].Hash
		} else if desired != nil {
			desired.SpecHash = at.OwnConfigs[addonv1.AddOnConfig{ConfigGroupResource: ref.ConfigGroupResource, ConfigReferent: desired.ConfigReferent}].Hash
		}
	}
	return mca
}

// delivered calls each for every one of the addon's objects that a work holds.
func (at site) delivered(each func(*work.Seen, work.Entry)) {
	works := slices.SortedFunc(slices.Values(at.Works), func(a, b *work.Seen) int { return strings.Compare(a.Name, b.Name) })
	for _, seen := range works {
		for _, entry := range seen.Entries {
			if seen.Addon() == at.Addon.Name && seen.Role().Payload() && !seen.Terminating() && entry.ID != work.PlaceholderID {
				each(seen, entry)
			}
		}
	}
}

// held returns those objects, but for CRDs.
func (at site) held() (objs []*unstructured.Unstructured) {
	at.delivered(func(_ *work.Seen, entry work.Entry) {
		if entry.Body() != "" {
			objs = append(objs, entry.Object())
		}
	})
	return objs
}

// tick lets the clock's second pass. When an answer changes although its input has not, that shows whether it holds the time.
func tick(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second))):
	}
}
