package resolve_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/render"
)

var login = addon.ValuesReference{Kind: addon.SecretValues, Name: "login", Namespace: addon.ClusterNamespace}

func withSecret(in resolve.Input, namespace, label, text string) resolve.Input {
	source := resolve.SourceOf(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "login", Labels: map[string]string{addon.ValuesLabel: label}},
		Data:       map[string][]byte{"values.yaml": []byte(text)},
	})
	in.Sources = resolve.NewSources("berth")
	in.Sources.Objects[source.SourceID], in.Sources.Read[resolve.PlaceOf(login)] = source, true
	in.Addon.ValuesFrom = []addon.ValuesReference{login}
	return in
}

func problemOf(in resolve.Input) resolve.Problem {
	GinkgoHelper()
	_, problem := resolve.Resolve(in)
	Expect(problem).NotTo(BeNil())
	return *problem
}

func refusal(reason resolve.Reason, what string) OmegaMatcher {
	return And(HaveField("Reason", reason), HaveField("What", And(ContainSubstring(what), Not(ContainSubstring("sesame")))))
}

var _ = Describe("Values", func() {
	It("come from the overlays that select the cluster, then its facts, then its Secrets", func() {
		in := withSecret(assigned(), "edge", "true", "\ufeffa: sesame\r\n")
		in.ManagedCluster.Labels, in.ManagedCluster.Status.ClusterClaims = map[string]string{"env": "prod"}, []clusterv1.ManagedClusterClaim{{Name: "id", Value: "7"}}
		in.Addon.Overlays = []addon.Overlay{{ClusterSelector: "env=test"}, {ClusterSelector: "env", ClaimSelector: "id=8"}, {ClusterSelector: "env", ClaimSelector: "id=7"}}
		in.Addon.Facts = []addon.Fact{
			{Path: "a", From: addon.NameFact}, {Path: "b", From: addon.ClaimFact, Key: "id"}, {Path: "c", From: addon.LabelFact, Key: "id", Default: new("none")},
			{Path: "d", From: addon.ClaimFact, Key: "env", Optional: true},
		}
		in.Addon.ValuesFrom = append(in.Addon.ValuesFrom, addon.ValuesReference{Kind: login.Kind, Name: "login", Namespace: login.Namespace, Key: "more", Optional: true})

		layers := resolved(in).Layers
		Expect(layers.Values).To(Equal([]render.Layer{
			{Name: "overlays[2]"}, {Name: "the name of the cluster", Path: "a", Text: "edge"}, {Name: "claim id of the cluster", Path: "b", Text: "7"},
			{Name: "label id of the cluster", Path: "c", Text: "none"}, {Name: "key values.yaml of Secret login", Values: map[string]any{"a": "sesame"}},
		}))
		Expect(layers.Absent).To(Equal([]string{"claim env of ManagedCluster edge", "key more of Secret edge/login"}))
	})

	DescribeTable("cannot be resolved", func(change func(resolve.Input) resolve.Input, reason resolve.Reason, what string) {
		in := withSecret(assigned(), "edge", "true", "a: sesame")
		resolved(in)
		Expect(problemOf(change(in))).To(refusal(reason, what))
	},
		Entry("from an unlabelled Secret", func(in resolve.Input) resolve.Input { return withSecret(in, "edge", "", "a: sesame") }, resolve.ValuesNotFound, "lacks the label"),
		Entry("from another cluster's", func(in resolve.Input) resolve.Input { return withSecret(in, "other", "true", "a: sesame") }, resolve.ValuesNotFound, "Secret edge/login not found"),
		Entry("from the manager's in place of the cluster's", func(in resolve.Input) resolve.Input { return withSecret(in, "berth", "true", "a: sesame") }, resolve.ValuesNotFound, "edge/login"),
		Entry("from broken YAML", func(in resolve.Input) resolve.Input { return withSecret(in, "edge", "true", "a: 1\nb: *sesame") }, resolve.ValuesInvalid, "valid YAML"),
		Entry("from two documents", func(in resolve.Input) resolve.Input { return withSecret(in, "edge", "true", "a: 1\n---\nb: 2") }, resolve.ValuesInvalid, "line 3"),
		Entry("from a bare text", func(in resolve.Input) resolve.Input { return withSecret(in, "edge", "true", "sesame") }, resolve.ValuesInvalid, "no mapping"),
		Entry("from more than can be hidden", func(in resolve.Input) resolve.Input {
			return withSecret(in, "edge", "true", "a: ["+strings.Repeat("sesame,", 2001)+"]")
		}, resolve.ValuesInvalid, "more than 2000 values"),
		Entry("without the key", func(in resolve.Input) resolve.Input { in.Addon.ValuesFrom[0].Key = "other"; return in }, resolve.ValuesNotFound, "no key other"),
		Entry("without the right, even to an optional Secret", func(in resolve.Input) resolve.Input {
			in.Addon.ValuesFrom[0].Optional, in.Sources = true, resolve.NewSources("berth")
			in.Sources.Refused[resolve.PlaceOf(login)] = true
			return in
		}, resolve.ValuesUnreadable, "list and watch Secrets in all namespaces"),
		Entry("without a required label", func(in resolve.Input) resolve.Input {
			in.Addon.Facts = []addon.Fact{{Path: "a", From: addon.LabelFact, Key: "zone"}}
			return in
		}, resolve.FactMissing, "ManagedCluster edge has no label zone"),
	)
})

func TestAClusterIsWokenExactlyWhenItsLayersChange(t *testing.T) {
	keys := rapid.SampledFrom([]string{"a", "b", "c"})
	cluster := rapid.Custom(func(t *rapid.T) *clusterv1.ManagedCluster {
		c := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Labels: rapid.MapOf(keys, keys).Draw(t, "labels")}}
		for _, name := range rapid.SliceOfDistinct(keys, rapid.ID).Draw(t, "claims") {
			c.Status.ClusterClaims = append(c.Status.ClusterClaims, clusterv1.ManagedClusterClaim{Name: name, Value: keys.Draw(t, "claim")})
		}
		return c
	})
	rapid.Check(t, func(t *rapid.T) {
		in := assigned()
		in.Addon.Overlays = []addon.Overlay{{ClusterSelector: "a=" + keys.Draw(t, "selected")}}
		in.Addon.Facts = []addon.Fact{{Path: "x", From: rapid.SampledFrom([]addon.FactKind{addon.LabelFact, addon.ClaimFact}).Draw(t, "from"), Key: keys.Draw(t, "key"), Optional: true}}
		layersOn := func(c *clusterv1.ManagedCluster) []render.Layer {
			in.ManagedCluster = c
			r, _ := resolve.Resolve(in)
			return r.Layers.Values
		}
		before, after := cluster.Draw(t, "before"), cluster.Draw(t, "after")
		same, _ := HaveExactElements(layersOn(before)).Match(layersOn(after))
		NewWithT(t).Expect(resolve.FactsDiffer(&in.Addon.Definition, before, after)).To(Equal(!same))
	})
}

var _ = Describe("A config that extends another", func() {
	var in resolve.Input
	var own, base *addonv1.AddOnDeploymentConfig
	BeforeEach(func() {
		in = assigned("own")
		baseRef := references("base")[0].ConfigReferent
		in.Configs[baseRef] = assigned("base").Configs[baseRef]
		own, base = in.Configs[references("own")[0].ConfigReferent].AddOnDeploymentConfig, in.Configs[baseRef].AddOnDeploymentConfig
		own.UID, own.Annotations = "stored", map[string]string{resolve.ExtendsAnnotation: "base"}
	})

	It("keeps what it does not set, and leaves both as they are", func() {
		in.Addon.Variables, base.Annotations = map[string]string{"A": "a", "B": "b"}, map[string]string{resolve.CleanupAnnotation: "Never"}
		base.Spec.CustomizedVariables, base.Spec.Registries = []addonv1.CustomizedVariable{{Name: "A", Value: "1"}, {Name: "B", Value: "1"}}, []addonv1.ImageMirror{{Mirror: "fleet"}}
		base.Spec.NodePlacement = &addonv1.NodePlacement{NodeSelector: map[string]string{"a": "b"}, Tolerations: []corev1.Toleration{{Key: "a"}}}
		base.Spec.ProxyConfig = addonv1.ProxyConfig{HTTPProxy: "fleet", NoProxy: "fleet"}
		own.Spec = addonv1.AddOnDeploymentConfigSpec{
			CustomizedVariables: []addonv1.CustomizedVariable{{Name: "A", Value: "2"}}, Registries: []addonv1.ImageMirror{{Mirror: "own"}},
			NodePlacement: &addonv1.NodePlacement{Tolerations: []corev1.Toleration{}}, ProxyConfig: addonv1.ProxyConfig{NoProxy: "own"},
		}
		before := []any{own.DeepCopy(), base.DeepCopy()}

		r := resolved(in)
		Expect(r.Variant.Variables).To(Equal([]addon.Variable{{Name: "B", Path: "b", Value: "1"}, {Name: "A", Path: "a", Value: "2"}}))
		Expect(r.Settings).To(Equal(render.Workloads{
			NodePlacement: &addonv1.NodePlacement{NodeSelector: map[string]string{"a": "b"}, Tolerations: []corev1.Toleration{}},
			Registries:    []addonv1.ImageMirror{{Mirror: "fleet"}, {Mirror: "own"}}, Proxy: addonv1.ProxyConfig{HTTPProxy: "fleet", NoProxy: "own"},
		}))
		Expect([]string{r.To.Namespace, r.To.Origin.Name, string(r.Policy), r.VariableOrigin("B").Name}).To(Equal([]string{"base", "fleet/base", "Never", "fleet/base"}))
		Expect(r.Extended().Spec.Registries).To(Equal(r.Settings.Registries))
		Expect([]any{own, base}).To(Equal(before))
	})

	DescribeTable("takes no default for a choice", func(ownIntent, baseNamespace, baseIntent, running, want string) {
		own.Spec.AgentInstallNamespace, own.Annotations[installns.IntentAnnotation] = installns.CRDDefault, ownIntent
		base.UID, base.Spec.AgentInstallNamespace, base.Annotations = "stored", baseNamespace, map[string]string{installns.IntentAnnotation: baseIntent}
		in.Running = []stored.State{{Namespace: running}}
		Expect(resolved(in).Answer.Namespace).To(Equal(want))
	},
		Entry("when its own was filled in", "unset", "team", "", "", "team"),
		Entry("when its own was meant", "explicit", "team", "", "", installns.CRDDefault),
		Entry("when that is in doubt", "", "team", "", "team", "team"),
		Entry("when that is in doubt, and the addon runs there", "", "team", "", installns.CRDDefault, installns.CRDDefault),
		Entry("when the base's was filled in too", "unset", installns.CRDDefault, "unset", installns.CRDDefault, "home"),
		Entry("when the base's was meant", "unset", installns.CRDDefault, "explicit", "", installns.CRDDefault),
	)

	DescribeTable("is refused", func(extends string, reason resolve.Reason, what string) {
		base.Annotations = map[string]string{resolve.ExtendsAnnotation: extends}
		Expect(problemOf(in)).To(refusal(reason, what))
	},
		Entry("without its base", "other/gone", resolve.ConfigNotFound, "other/gone not found, which fleet/base extends"),
		Entry("in a cycle", "fleet/own", resolve.ConfigInvalid, "fleet/own extends fleet/base extends fleet/own"),
		Entry("when the annotation is empty", "", resolve.ConfigInvalid, "names no config"),
	)
})

var _ = DescribeTable("An addon with a dependency", func(others resolve.Dependencies, running bool, reason resolve.Reason, what string) {
	in := assigned()
	if in.Addon.DependsOn, in.Dependencies = []string{"db"}, others; running {
		in.Running = []stored.State{{Namespace: "home"}}
	}
	if reason == "" {
		resolved(in)
	} else {
		Expect(problemOf(in)).To(refusal(reason, what))
	}
},
	Entry("is installed once that is Available", resolve.Dependencies{"db": {Registered: true, Installed: true, Available: true}}, false, resolve.Reason(""), ""),
	Entry("waits until then", resolve.Dependencies{"db": {Registered: true, Installed: true}}, false, resolve.WaitingForDependency, "db to be Available"),
	Entry("says when it is not installed", resolve.Dependencies{"db": {Registered: true}}, false, resolve.WaitingForDependency, "not installed"),
	Entry("runs on when it ails", resolve.Dependencies{"db": {Registered: true}}, true, resolve.Reason(""), ""),
	Entry("is refused if the hub does not know it", nil, true, resolve.DependencyUnknown, "depends on db"),
	Entry("is refused in a cycle", resolve.Dependencies{"db": {Registered: true, Available: true, DependsOn: []string{"ca"}}, "ca": {DependsOn: []string{"db", "agent"}}},
		true, resolve.DependencyCycle, "agent needs db needs ca needs agent"),
	Entry("only waits for a cycle of others", resolve.Dependencies{"db": {Registered: true, DependsOn: []string{"ca"}}, "ca": {DependsOn: []string{"db"}}},
		false, resolve.WaitingForDependency, "db"),
)
