package placement

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) {
	seeded.Main(m)
}

var key = types.NamespacedName{Namespace: "hub", Name: "p"}

const (
	prod    = "predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {env: prod}}}}]"
	withCEL = "predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {env: prod}}, celSelector: {celExpressions: [x]}}}]"
)

func parsed[T any](format string, args ...any) *T {
	value := new(T)
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, format, args...), value); err != nil {
		panic(err)
	}
	return value
}

type edit func(*Hub)

func spec(text string) edit {
	return func(h *Hub) {
		h.Placements[key] = parsed[clusterv1beta1.Placement]("{metadata: {namespace: hub, name: p}, spec: {%s}}", text)
	}
}

func cluster(name, labels, taints string) edit {
	return func(h *Hub) {
		h.Clusters[name] = parsed[clusterv1.ManagedCluster](
			"{metadata: {name: %[1]s, labels: {%s}}, spec: {taints: [%s]}, status: {clusterClaims: [{name: id, value: %[1]s}]}}", name, labels, taints)
	}
}

func set(name, selector string) edit {
	return func(h *Hub) {
		h.Sets[name] = parsed[clusterv1beta2.ManagedClusterSet]("{metadata: {name: %s}, spec: {clusterSelector: {%s}}}", name, selector)
	}
}

func bind(namespace, name string) edit {
	return func(h *Hub) {
		h.Bindings[types.NamespacedName{Namespace: namespace, Name: name}] = &clusterv1beta2.ManagedClusterSetBinding{}
	}
}

func unreadable(h *Hub) { h.Objects = NewObjects() }

func edited(h Hub, edits ...edit) Hub {
	h = Hub{Objects: h.Clone(), Clusters: maps.Clone(h.Clusters)}
	for _, e := range edits {
		e(&h)
	}
	return h
}

// fleet has a and b in production, and c not.
func fleet() Hub {
	h := Hub{Objects: NewObjects(), Clusters: map[string]*clusterv1.ManagedCluster{}}
	h.Complete = true
	return edited(h, spec(prod), set("all", "selectorType: LabelSelector, labelSelector: {}"), bind("hub", "all"),
		cluster("a", "env: prod", ""), cluster("b", "env: prod", ""), cluster("c", "env: test", ""))
}

func TestSelect(t *testing.T) {
	tainted := func(name, effect string) edit {
		return cluster(name, "env: prod", "{key: k, value: v, effect: "+effect+"}")
	}
	tolerating := func(toleration string) edit { return spec(prod + ", tolerations: [{" + toleration + "}]") }
	inBlue := cluster("a", "env: prod, "+clusterv1beta2.ClusterSetLabel+": blue", "")
	onlyBlue := spec("clusterSets: [blue]")
	for name, c := range map[string]struct {
		before, edits []edit
		want          string
	}{
		"no edit":                       {want: "[a b] []"},
		"a cluster that leaves":         {edits: []edit{cluster("a", "env: test", "")}, want: "[b] []"},
		"a cluster that joins":          {edits: []edit{cluster("c", "env: prod", "")}, want: "[a b c] []"},
		"a missing Placement":           {before: []edit{func(h *Hub) { delete(h.Placements, key) }}, want: "[] []"},
		"a claim":                       {edits: []edit{spec("predicates: [{requiredClusterSelector: {claimSelector: {matchExpressions: [{key: id, operator: In, values: [c]}]}}}]")}, want: "[c] []"},
		"either of two predicates":      {edits: []edit{spec(prod[:len(prod)-1] + ", {}]")}, want: "[a b c] []"},
		"a narrower set":                {edits: []edit{set("all", "selectorType: LabelSelector, labelSelector: {matchLabels: {env: test}}")}, want: "[] []"},
		"an exclusive set":              {edits: []edit{set("blue", ""), bind("hub", "blue"), inBlue, onlyBlue}, want: "[a] []"},
		"a set that is bound elsewhere": {edits: []edit{set("blue", ""), bind("other", "blue"), inBlue, onlyBlue}, want: "[] []"},
		"the default set":               {edits: []edit{set("default", ""), bind("hub", "default"), inBlue, spec("clusterSets: [default]")}, want: "[b c] []"},
		"a taint":                       {edits: []edit{tainted("a", "NoSelect"), tainted("b", "PreferNoSelect")}, want: "[b] []"},
		"a taint for newcomers":         {edits: []edit{tainted("a", "NoSelectIfNew"), tainted("c", "NoSelectIfNew")}, want: "[a b] []"},
		"a toleration":                  {edits: []edit{tainted("a", "NoSelect"), tolerating("key: k, value: v")}, want: "[a b] []"},
		"a toleration of another value": {edits: []edit{tainted("a", "NoSelect"), tolerating("key: k, value: w")}, want: "[b] []"},
		"a toleration that will end":    {edits: []edit{tainted("a", "NoSelect"), tolerating("operator: Exists, tolerationSeconds: 60")}, want: "[b] [a]"},
		"a toleration that has ended":   {edits: []edit{tainted("a", "NoSelect, timeAdded: '2020-01-01T00:00:00Z'"), tolerating("operator: Exists, tolerationSeconds: 60")}, want: "[b] []"},
		"a misconfiguration":            {edits: []edit{tolerating("value: v")}, want: "[] [a b c]"},
		"a limit that is not reached":   {edits: []edit{spec(prod + ", numberOfClusters: 2")}, want: "[a b] []"},
		"a limit of none":               {edits: []edit{spec(prod + ", numberOfClusters: 0")}, want: "[] []"},
		"a rival under a limit":         {before: []edit{spec(prod + ", numberOfClusters: 2")}, edits: []edit{cluster("c", "env: prod", "")}, want: "[] [a b c]"},
		"a bystander of a limit":        {before: []edit{spec("numberOfClusters: 2")}, edits: []edit{cluster("c", "env: dev", "")}, want: "[a b] []"},
		"new CEL":                       {edits: []edit{spec(withCEL)}, want: "[] [a b]"},
		"a cluster under old CEL":       {before: []edit{spec(withCEL)}, edits: []edit{cluster("a", "env: prod, more: labels", "")}, want: "[b] [a]"},
		"a label that settles CEL":      {before: []edit{spec(withCEL)}, edits: []edit{cluster("a", "env: test", "")}, want: "[b] []"},
		"no rights and no edit":         {before: []edit{unreadable}, edits: []edit{cluster("a", "env: prod", "")}, want: "[a b] []"},
		"no rights":                     {before: []edit{unreadable}, edits: []edit{cluster("a", "env: test", "")}, want: "[] [a b c]"},
		"another scheduler": {before: []edit{func(h *Hub) {
			metav1.SetMetaDataAnnotation(&h.Placements[key].ObjectMeta, clusterv1beta1.PlacementDisableAnnotation, "true")
		}}, edits: []edit{cluster("a", "env: test", "")}, want: "[] [a b c]"},
	} {
		t.Run(name, func(t *testing.T) {
			before := edited(fleet(), c.before...)

			s := Edit{Placement: key, Before: before, After: edited(before, c.edits...), Decided: []string{"a", "b"}, Known: true, Now: time.Now()}.Select()

			NewWithT(t).Expect(fmt.Sprint(s.Clusters, slices.Sorted(maps.Keys(s.Doubts)))).To(Equal(c.want))
		})
	}
}

func TestOffline(t *testing.T) {
	for tolerations, want := range map[string]int{"": 2, "{operator: Exists}": 0, "{key: " + clusterv1.ManagedClusterTaintUnreachable + ", tolerationSeconds: 60}": 1} {
		NewWithT(t).Expect(Offline(parsed[clusterv1beta1.Placement]("spec: {tolerations: [%s]}", tolerations))).To(HaveLen(want), tolerations)
	}
}

func TestLessKnowledgeOnlyAddsDoubt(t *testing.T) {
	edits := rapid.SliceOfN(rapid.SampledFrom([]edit{
		spec(prod), spec(""), cluster("a", "env: test", ""), cluster("c", "env: prod", ""), cluster("b", "env: prod", "{key: k, effect: NoSelect}"), cluster("d", "", ""),
	}), 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		before := edited(fleet(), edits.Draw(t, "history")...)
		e := Edit{Placement: key, Before: before, After: before}
		e.Decided, e.Known = e.Select().Clusters, true
		e.After = edited(before, edits.Draw(t, "edit")...)
		truth := e.Select()
		e.Before.Complete, e.After.Complete = false, false

		guess := e.Select()

		for name := range e.After.Clusters {
			if guess.Doubts[name] == "" {
				NewWithT(t).Expect(slices.Contains(guess.Clusters, name)).To(Equal(slices.Contains(truth.Clusters, name)), name)
			}
		}
	})
}
