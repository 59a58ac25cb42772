package simulation_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

const (
	addonCount  = 2
	clusterName = "edge"
	keepKey     = "helm.sh/resource-policy"
)

var (
	addonNames = [addonCount]string{"alpha", "beta"}
	// namespaces starts with each addon's default. The last is reserved for the platform.
	namespaces = []string{"red", "blue", "green", "openshift-sky"}
)

// The objects of an addon called NAME.
const (
	ownNamespace = `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"origin","labels":{"tier":"system"}}}`
	account      = `{"apiVersion":"v1","kind":"ServiceAccount","metadata":{"name":"NAME","namespace":"origin"}}`
	role         = `{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole","metadata":{"name":"NAME"}}`
	thing        = `{"apiVersion":"NAME.test/v1","kind":"Thing","metadata":{"name":"NAME","namespace":"origin"}}`
	key          = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"NAME-key","namespace":"origin"}}`
	database     = `{"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"name":"NAME","namespace":"origin"},
		"spec":{"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Delete"},"volumeClaimTemplates":[{"metadata":{"name":"data"}}],
		"template":{"spec":{"containers":[{"name":"db","image":"other.test/db:1"}]}}}}`
	crd = `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"things.NAME.test","namespace":"origin"},
		"spec":{"group":"NAME.test","scope":"Namespaced","names":{"kind":"Thing","plural":"things"},"versions":[{"name":"v1","served":true}]}}`
	webhook  = `{"apiVersion":"admissionregistration.k8s.io/v1","kind":"ValidatingWebhookConfiguration","metadata":{"name":"NAME"}}`
	settings = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"NAME-settings","namespace":"origin"},"data":{"a":"b"}}`
	kept     = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"NAME-settings","namespace":"origin","annotations":{"` + keepKey + `":"keep"}},"data":{"a":"b"}}`
	claim    = `{"apiVersion":"v1","kind":"PersistentVolumeClaim","metadata":{"name":"NAME","namespace":"origin"}}`
	scalerV1 = `{"apiVersion":"autoscaling/v1","kind":"HorizontalPodAutoscaler","metadata":{"name":"NAME","namespace":"origin"}}`
	scalerV2 = `{"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"name":"NAME","namespace":"origin"}}`
	optional = `{"apiVersion":"absent.test/v1","kind":"Absent","metadata":{"name":"NAME","namespace":"origin"}}`
	monitor  = `{"apiVersion":"present.test/v1","kind":"Monitor","metadata":{"name":"NAME","namespace":"origin"}}`
	scraper  = `{"apiVersion":"late.test/v1","kind":"Scraper","metadata":{"name":"NAME","namespace":"origin"}}`
)

func deployment(tag, selector string) string {
	return fmt.Sprintf(`{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"NAME","namespace":"origin"},
		"spec":{"selector":{"matchLabels":{"app":%q}},"template":{"spec":{"containers":[{"name":"agent","image":"example.test/agent:%s"}]}}}}`, selector, tag)
}

func hook(name, tag, events string, weight int, policy string) string {
	return fmt.Sprintf(`{"apiVersion":"batch/v1","kind":"Job","metadata":{"name":"NAME-%s","namespace":"origin","annotations":{
		"helm.sh/hook":%q,"helm.sh/hook-weight":"%d","helm.sh/hook-delete-policy":%q}},
		"spec":{"template":{"spec":{"containers":[{"name":"hook","image":"other.test/hook:%s"}]}}}}`, name, events, weight, policy, tag)
}

func ballast(name string, kib int) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"NAME-%s","namespace":"origin"},"data":{"a":%q}}`, name, strings.Repeat("x", kib<<10))
}

type release struct {
	name string
	// data is true when it has any that holds a move, and faulty when it can never be installed.
	data, faulty bool
	addon        *addon.Addon
}

// releases holds each addon's versions. They are built once, so that the planner's renders are too.
var releases = sync.OnceValue(func() (all [addonCount][]release) {
	for a := range all {
		version := func(name, agent string, extra ...string) {
			data := slices.ContainsFunc(extra, func(text string) bool { return slices.Contains([]string{claim, database, thing, key}, text) })
			documents := append(extra, account, role, agent)
			all[a] = append(all[a], release{name, data, strings.Contains(strings.Join(documents, ""), "broken"), newAddon(a, name, documents)})
		}
		add := func(name string, extra ...string) { version(name, deployment("1", "agent"), extra...) }
		add("first", ownNamespace, crd, webhook, settings, scalerV1, certs)
		add("adding keep", ownNamespace, crd, webhook, kept, scalerV2)
		add("dropping most", optional, monitor)
		add("with a claim", crd, claim, settings)
		add("large", crd, settings, ballast("left", 200), ballast("right", 200))
		add("outgrown", crd, settings, ballast("left", 300), ballast("right", 300))
		add("keeping its certificate", ownNamespace, crd, keptCerts)
		add("needing a kind", crd, settings, scraper, monitor)
		const pre, post = "pre-install,pre-upgrade", "post-install,post-upgrade"
		version("unready", deployment("broken", "agent"), crd, webhook)
		version("with hooks", deployment("hooked", "agent"), crd, settings,
			hook("second", "1", pre, 2, "hook-succeeded"), hook("first", "1", pre, 1, "before-hook-creation"), hook("last", "1", post, 0, "hook-failed"),
			hook("drain", "1", "pre-delete", 0, "hook-succeeded"), hook("farewell", "1", "post-delete", 0, "hook-succeeded"))
		version("with a failing hook", deployment("unprepared", "agent"), settings, hook("first", "broken", pre, 1, "before-hook-creation"))
		version("unready after its hook", deployment("broken", "agent"), settings, hook("migrate", "1", "pre-upgrade", 0, "hook-succeeded"))
		version("with another selector", deployment("2", "server"), crd, settings)
		add("an operator", crd, thing, key)
		add("with a key", settings, key)
		add("with a database", settings, database)
		add("sharing a role", settings, sharedRole("pods"))
		add("with other rules in that role", settings, sharedRole("nodes"))
	}
	return all
})

func newAddon(a int, version string, documents []string) *addon.Addon {
	objs, err := manifest.Decode([]byte(strings.ReplaceAll(strings.Join(documents, "\n---\n"), "NAME", addonNames[a])))
	if err != nil {
		panic(err)
	}
	return &addon.Addon{
		Definition: addon.Definition{
			Name: addonNames[a], Namespace: addon.Namespaces{WrittenFor: "origin", Default: namespaces[a]},
			Cleanup: addon.Cleanup{Policy: addon.IfCreatedAndUnused, Leftovers: []addon.Leftover{{Group: "coordination.k8s.io", Kind: "Lease", Name: "*-leader"}}},
			Objects: []addon.Rule{{Kind: "Absent", Optional: true}, {Kind: "Monitor", Optional: true}, {Kind: "Secret", Name: "*-certs", Disposable: true}},
		},
		Content: &addon.Content{Manifests: objs, Digest: version},
	}
}

// predecessorManifests is what another manager put in its one work, which owns all of it.
func predecessorManifests(a int, namespace string) (manifests []workv1.Manifest) {
	fill := strings.NewReplacer("NAME", addonNames[a], "origin", namespace)
	for _, text := range []string{ownNamespace, crd, account, role, deployment("1", "agent")} {
		manifests = append(manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: []byte(fill.Replace(text))}})
	}
	return manifests
}

// body is as much of a manifest as the model acts on.
type body struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta   `json:"metadata"`
	Rules    []rbacv1.PolicyRule `json:"rules"`
	Spec     struct {
		ActiveDeadlineSeconds                int
		Selector                             json.RawMessage
		PersistentVolumeClaimRetentionPolicy struct{ WhenDeleted string }
		Template                             struct {
			Spec struct{ Containers []corev1.Container }
		}
	} `json:"spec"`

	id manifest.ID
	// template stands for the Pod template.
	template string
	// head is what the hub stores: a large manifest goes without its content, to keep each step cheap.
	head []byte
}

// plurals is the managed cluster's discovery.
var plurals = map[string]string{
	"Namespace": "namespaces", "ServiceAccount": "serviceaccounts", "ConfigMap": "configmaps", "Secret": "secrets", "PersistentVolumeClaim": "persistentvolumeclaims",
	"Role": "roles", "RoleBinding": "rolebindings", "ClusterRole": "clusterroles", "ClusterRoleBinding": "clusterrolebindings",
	"Monitor": "monitors", "Scraper": "scrapers", "Deployment": "deployments", "Job": "jobs", "StatefulSet": "statefulsets", "Thing": "things", "HorizontalPodAutoscaler": "horizontalpodautoscalers",
	"CustomResourceDefinition": "customresourcedefinitions", "ValidatingWebhookConfiguration": "validatingwebhookconfigurations",
}

var bodies = map[string]*body{}

func parse(raw []byte) *body {
	if b := bodies[string(raw)]; b != nil {
		return b
	}
	b := &body{}
	if err := json.Unmarshal(raw, b); err != nil {
		panic(err)
	}
	b.id = manifest.ID{Group: b.GroupVersionKind().Group, Kind: b.Kind, Namespace: b.Metadata.Namespace, Name: b.Metadata.Name}
	b.template, b.head = fmt.Sprint(b.Spec.Template), raw
	if len(raw) > 64<<10 {
		b.head = fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"namespace":%q,"name":%q}}`, b.APIVersion, b.Kind, b.id.Namespace, b.id.Name)
	}
	if b.Kind == "CustomResourceDefinition" {
		b.id.Namespace = ""
	}
	if len(bodies) > 10_000 {
		clear(bodies)
	}
	bodies[string(raw)] = b
	return b
}
