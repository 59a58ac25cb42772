// Package golden_test gives today's code the hub objects that each release wrote. The recordings never
// change: a failure here means that upgrading Berth would change something on every cluster of a fleet.
package golden_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/source"
	"github.com/berth-addon/berth/pkg/volsync"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/answer"
	"github.com/berth-addon/berth/test/seeded"
)

const (
	cluster = "cluster1"
	// sweepImage is the one that the recorded manager had.
	sweepImage = "registry.test/berth:test"
)

// releases name the folders of testdata that hold recordings.
var releases = []string{"6dc5585"}

func TestMain(m *testing.M) { seeded.Main(m) }

func TestGolden(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "What earlier releases stored")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// recording is a hub as a release left it.
type recording struct {
	plan.Snapshot
	hub   fleet.Hub
	works map[string]*workv1.ManifestWork
	at    time.Time
}

func open(release, name string) recording {
	GinkgoHelper()
	text := must(os.ReadFile(filepath.Join("testdata", release, name+".json")))
	var files emulator.Files
	Expect(files.Add(name, text)).To(Succeed())
	Expect(files.Warnings).To(BeEmpty())
	r := recording{hub: must(files.Survey()).Hub, works: map[string]*workv1.ManifestWork{}}
	r.at = r.hub.ConfigMaps[types.NamespacedName{Namespace: "open-cluster-management", Name: "recording"}].CreationTimestamp.Time
	r.Snapshot = r.hub.Snapshot(addonOf(r.hub), cluster)
	r.Nonce = "today"
	for _, obj := range must(manifest.Decode(text)) {
		if obj.GetKind() == "ManifestWork" {
			w := &workv1.ManifestWork{}
			Expect(json.Unmarshal(must(obj.MarshalJSON()), w)).To(Succeed())
			r.works[w.Name] = w
		}
	}
	return r
}

func addonOf(h fleet.Hub) *addon.Addon {
	GinkgoHelper()
	if h.Knows(volsync.Name) {
		return must(volsync.New(nil))
	}
	return must(source.Load(context.Background(), "testdata/vault/addon.yaml"))
}

func (r recording) next() plan.Plan {
	return (&plan.Planner{SweepImage: sweepImage}).Plan(r.Snapshot, r.at)
}

// play carries out the plans, with a cluster on which everything works, until there is nothing to write.
func (r *recording) play() {
	GinkgoHelper()
	for range 20 {
		steps := r.next().Steps
		if len(steps) == 0 {
			return
		}
		for _, step := range steps {
			r.write(step.Write)
		}
		r.Works = nil
		for _, w := range r.works {
			r.Works = append(r.Works, work.Observe(w))
		}
	}
	Fail("the planner does not come to rest")
}

func (r recording) write(write work.Write) {
	w := write.Work
	switch write.Verb {
	case work.Delete:
		delete(r.works, w.Name)
	case work.Annotate:
		r.works[w.Name].ObjectMeta = w.ObjectMeta
	default:
		w.Generation++
		w.Status, r.works[w.Name] = answer.Status(w), w
	}
}

// objects returns the manifests that the addon's works apply, but those of these kinds.
func (r recording) objects(but ...string) map[manifest.ID]string {
	found := map[manifest.ID]string{}
	for _, seen := range r.Works {
		for _, entry := range seen.Entries {
			if (seen.Role().Payload() || seen.Role() == work.Hook) && !slices.Contains(but, entry.ID.Kind) {
				found[entry.ID] = entry.Body()
			}
		}
	}
	return found
}

func (r recording) work(role work.Role) []*work.Seen {
	return slices.DeleteFunc(slices.Clone(r.Works), func(seen *work.Seen) bool { return seen.Role() != role })
}

// specWrites names the writes that could change a managed cluster.
func (r recording) specWrites() (found []string) {
	for _, step := range r.next().Steps {
		if step.Verb != work.Annotate && step.Work.Labels[work.RoleLabel] != string(work.Look) {
			found = append(found, string(step.Verb)+" "+step.Work.Name)
		}
	}
	return found
}

// written returns what the next pass makes of a work.
func (r recording) written(name string) *workv1.ManifestWork {
	GinkgoHelper()
	for _, step := range r.next().Steps {
		if step.Work.Name == name {
			return step.Work
		}
	}
	Fail("the next pass does not write " + name)
	return nil
}

// edit changes the config, as its owner might after the upgrade.
func (r recording) edit(change func(*addonv1.AddOnDeploymentConfigSpec)) {
	for ref, config := range r.Configs {
		change(&config.Spec)
		config.Hash = "edited"
		r.Configs[ref] = config
	}
}

// manifests returns a work's objects of one kind, by name.
func manifests(w *workv1.ManifestWork, kind string) map[string]*unstructured.Unstructured {
	GinkgoHelper()
	found := map[string]*unstructured.Unstructured{}
	for _, m := range w.Spec.Workload.Manifests {
		if obj := must(manifest.Decode(work.Unstamped(m.Raw)))[0]; obj.GetKind() == kind {
			found[obj.GetName()] = obj
		}
	}
	return found
}
