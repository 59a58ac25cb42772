package plan

import (
	"encoding/json"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

var _ = ginkgo.Describe("The secrets of an installation", func() {
	secret := func(value string) work.Item {
		return work.Item{
			ID:  manifest.ID{Kind: "Secret", Name: "login"},
			Raw: []byte(`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"login"},"stringData":{"key":"` + value + `"}}`),
		}
	}
	sesame := secret("sesame")
	packed := stored.PackManifests([]stored.Manifest{{ID: sesame.ID, Raw: sesame.Raw}})
	generated, _ := stored.Generated{Values: []stored.Value{{Func: "randAlpha", Result: json.RawMessage(`"sesame"`)}}}.Pack()

	var in installation
	add := func(name string, role work.Role, annotations map[string]string, items ...work.Item) {
		w := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: map[string]string{work.AddonLabel: "agent", work.RoleLabel: string(role)}, Annotations: annotations,
		}}
		for _, item := range items {
			w.Spec.Workload.Manifests = append(w.Spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: item.Raw}})
		}
		in.Works = append(in.Works, work.Observe(w))
	}
	set := func(variables ...addonv1.CustomizedVariable) {
		in.Configs = map[addonv1.ConfigReferent]Config{{}: {AddOnDeploymentConfig: &addonv1.AddOnDeploymentConfig{
			Spec: addonv1.AddOnDeploymentConfigSpec{CustomizedVariables: variables},
		}}}
	}

	ginkgo.BeforeEach(func() {
		in = installation{Snapshot: Snapshot{Addon: &addon.Addon{Definition: addon.Definition{Name: "agent"}}}}
	})

	ginkgo.DescribeTable("include those", func(place func()) {
		gomega.Expect(in.quote("app:sesame@db")).To(gomega.Equal("app:sesame@db"))

		place()

		gomega.Expect(in.quote("app:sesame@db")).To(gomega.Equal("app:(hidden)@db"))
		gomega.Expect(in.quoteCause(stored.Cause{Detail: "sesame", Images: "db:sesame"})).To(gomega.Equal(stored.Cause{Detail: "(hidden)", Images: "db:(hidden)"}))
	},
		ginkgo.Entry("of a work of any role", func() { add("hook", work.Hook, nil, sesame) }),
		ginkgo.Entry("of the backup", func() { add("agent", work.Agent, map[string]string{stored.BackupKey: packed}) }),
		ginkgo.Entry("of a backup in pieces", func() {
			add(in.pieceName(1), work.Backup, map[string]string{stored.BackupKey: packed[20:]})
			add(in.pieceName(0), work.Backup, map[string]string{stored.BackupKey: packed[:20]})
		}),
		ginkgo.Entry("of the stored delete hooks", func() { add("uninstall", work.Uninstall, map[string]string{stored.HooksKey: packed}) }),
		ginkgo.Entry("that were generated", func() { add("agent", work.Agent, map[string]string{stored.GeneratedKey: generated}) }),
		ginkgo.Entry("of the intent", func() { in.intent = &Intent{Items: []work.Item{sesame}} }),
		ginkgo.Entry("of its hooks", func() { in.intent = &Intent{rendered: &rendered{hooks: []hook{{item: sesame}}}} }),
		ginkgo.Entry("that it has generated", func() { in.intent = &Intent{rendered: &rendered{known: render.Generated(generated)}} }),
		ginkgo.Entry("that a variable puts into a Secret", func() {
			add("agent", work.Agent, nil, secret("user=root pw=sesame"))
			set(addonv1.CustomizedVariable{Name: "a", Value: "sesame"}, addonv1.CustomizedVariable{Name: "password", Value: "app"})
		}),
		ginkgo.Entry("that the definition puts into a Secret", func() {
			add("agent", work.Agent, nil, secret("user=root pw=sesame"))
			in.Addon.Values = map[string]any{"a": []any{"sesame", "app"}}
		}),
	)

	ginkgo.It("go by names when nothing was rendered", func() {
		in.Addon.Values, in.Addon.Variables = map[string]any{"token": "first-one", "host": "primary"}, map[string]string{"pw": "auth.password"}
		set(addonv1.CustomizedVariable{Name: "pw", Value: "second-one"}, addonv1.CustomizedVariable{Name: "API_KEY", Value: "third-one"},
			addonv1.CustomizedVariable{Name: "createSecret", Value: "true"})

		gomega.Expect(in.quoteUnrendered("first-one second-one third-one primary true")).To(gomega.Equal("(hidden) (hidden) (hidden) primary true"))
	})

	ginkgo.It("are not gathered when there is nothing to quote", func() {
		add("agent", work.Agent, map[string]string{stored.BackupKey: packed}, sesame)

		gomega.Expect(testing.AllocsPerRun(10, func() { in.quoteCause(stored.Cause{Problem: stored.NotReady}) })).To(gomega.BeZero())
	})
})
