package addon_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/berth-addon/berth/pkg/addon"
)

const (
	header = "apiVersion: berth.dev/v1alpha1\nkind: AddonDefinition\nname: tide\n"
	// minimal has four lines.
	minimal = header + "source: {chart: ./chart}\n"
	digest  = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	full    = header + `displayName: Tide
description: Gezeiten für alle
source:
  repository: https://charts.example
  chart: tide
  version: "1.10"
  digest: ` + digest + `
namespace:
  writtenFor: kube-system
  default: sea
  allowed: [team-*]
  honourInstallNamespace: true
  labels: {pod-security.kubernetes.io/enforce: privileged}
  annotations: {openshift.io/node-selector: ""}
cleanup:
  policy: Never
  leftovers:
    - {group: coordination.k8s.io, kind: Lease, name: tide-*}
values:
  image: {tag: v1}
  replicas: 2
variables:
  TAG: image.tag
apiVersions: [monitoring.coreos.com/v1]
dropCRDDescriptions: true
objects:
  - {group: apps, kind: Deployment, name: tide, pinTo: edge, copyTo: [shore], keep: true, optional: true, agentWrites: [.spec.replicas]}
patches:
  - target: {kind: Deployment}
    patch: |
      spec:
        replicas: 2
`
)

var fullDefinition = addon.Definition{
	APIVersion: addon.APIVersion, Kind: addon.Kind, Name: "tide", DisplayName: "Tide", Description: "Gezeiten für alle",
	Source: addon.Source{Repository: "https://charts.example", Chart: "tide", Version: "1.10", Digest: digest},
	Namespace: addon.Namespaces{WrittenFor: "kube-system", Default: "sea", Allowed: []string{"team-*"}, HonourInstallNamespace: true,
		Labels: map[string]string{"pod-security.kubernetes.io/enforce": "privileged"}, Annotations: map[string]string{"openshift.io/node-selector": ""}},
	Cleanup:             addon.Cleanup{Policy: addon.Never, Leftovers: []addon.Leftover{{Group: "coordination.k8s.io", Kind: "Lease", Name: "tide-*"}}},
	Values:              map[string]any{"image": map[string]any{"tag": "v1"}, "replicas": 2.0},
	Variables:           map[string]string{"TAG": "image.tag"},
	APIVersions:         []string{"monitoring.coreos.com/v1"},
	DropCRDDescriptions: true,
	Objects: []addon.Rule{{Group: "apps", Kind: "Deployment", Name: "tide", PinTo: "edge", CopyTo: []string{"shore"},
		Keep: true, Optional: true, AgentWrites: []string{".spec.replicas"}}},
	Patches: []addon.Patch{{Patch: "spec:\n  replicas: 2\n", Target: &addon.PatchTarget{Kind: "Deployment"}}},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func leftover(fields string) string { return minimal + "cleanup:\n  leftovers:\n  - " + fields + "\n" }

func patched(target, text string) string {
	return minimal + "patches:\n- target: " + target + "\n  patch: |\n    " + text + "\n"
}

var _ = DescribeTable("Parse gives the same definition",
	func(text string) { Expect(addon.Parse([]byte(text))).To(Equal(fullDefinition)) },
	Entry("for plain YAML", full),
	Entry("with CRLF and a byte order mark", "\ufeff"+strings.ReplaceAll(full, "\n", "\r\n")),
	Entry("in UTF-16", must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(full))),
	Entry("among empty documents", "# tide\n---\n---\n"+full+"---\n"),
	Entry("for JSON", string(must(json.MarshalIndent(fullDefinition, "", "\t")))),
)

var _ = DescribeTable("Parse and the schema both accept",
	func(text string) {
		Expect(addon.Parse([]byte(text))).To(HaveField("Name", "tide"))
		Expect(validateBySchema(text)).To(Succeed())
	},
	Entry("the least", minimal),
	Entry("the most", full),
	Entry("a release and its lookups", minimal+"releaseName: tide.v2\nlookupSecrets: [kube-system/login.v1]"),
	Entry("manifests", header+"source: {manifests: .}"),
	Entry("a tagged reference", header+"source: {chart: 'oci://registry.example:5000/charts/tide:1.0.0'}"),
	Entry("a reference and a range", header+"source: {chart: 'oci://registry.example:5000/tide', version: ^1.2}"),
)

var _ = It("takes an empty optional field for an absent one", func() {
	text := header + "source: {chart: a, digest: ''}\nnamespace: {default: '', allowed: null}\ncleanup:\n"
	Expect(addon.Parse([]byte(text))).To(HaveField("Source", addon.Source{Chart: "a"}))
})

var _ = DescribeTable("Parse and the schema both refuse",
	func(text, want string) {
		Expect(addon.Parse([]byte(text))).Error().To(MatchError(ContainSubstring(want)))
		Expect(validateBySchema(text)).NotTo(Succeed())
	},
	Entry("a release name of 54 letters", minimal+"releaseName: "+strings.Repeat("a", 54), "is not a name that Helm allows"),
	Entry("a release name with a capital", minimal+"releaseName: Tide", "line 5: releaseName"),
	Entry("a Secret without its namespace", minimal+"lookupSecrets: [login]", "write NAMESPACE/NAME"),
	Entry("a pattern of Secrets", minimal+"lookupSecrets: [sea/*]", "line 5: lookupSecrets[0]"),
	Entry("a timeout without a unit", minimal+"rollout: {timeout: '10'}", "line 5: rollout.timeout"),
	Entry("an unknown failure policy", minimal+"rollout: {onFailure: Continue}", "line 5: rollout.onFailure"),
	Entry("a mistyped key", minimal+"namespace:\n  default: a\n  writenFor: b", "line 7: namespace.writenFor is an unknown key; the nearest valid one is writtenFor"),
	Entry("a key in the wrong case", minimal+"displayname: a", "line 5: displayname is an unknown key; the nearest valid one is displayName"),
	Entry("a key without its indentation", minimal+"leftovers: []", "the nearest valid one is cleanup.leftovers"),
	Entry("a mistyped key in a list", minimal+"objects:\n- kind: Secret\n- kind: Secret\n  pin: a", "line 8: objects[1].pin is an unknown key; the nearest valid one is pinTo"),
	Entry("a mistyped key in JSON", "\n{\n\t\"name\": \"a\",\n\t\"sorce\": {}\n}", "line 4: sorce is an unknown key; the nearest valid one is source"),
	Entry("a version that reads as a number", header+"source:\n  version: 1.10", "line 5: source.version reads as 1.1, which is not text; quote it"),
	Entry("text for a mapping", minimal+"namespace: sea", "line 5: namespace must be a mapping"),
	Entry("a mapping for a list", minimal+"objects: {kind: Secret}", "line 5: objects must be a list"),
	Entry("an empty rule", minimal+"objects:\n-", "objects[0].kind is missing"),
	Entry("an empty item", minimal+"objects: [{kind: Secret, copyTo: [null]}]", "objects[0].copyTo[0] is missing"),
	Entry("a name of 64 letters", strings.Replace(minimal, "tide", strings.Repeat("a", 64), 1), "is not a DNS label"),
	Entry("a quoted boolean", minimal+"dropCRDDescriptions: 'true'", "must be true or false"),
	Entry("a list", "- a", "line 1: the definition must be a mapping"),
	Entry("another kind", "apiVersion: v1\nkind: ConfigMap\ndata: {}", `line 2: kind is "ConfigMap", not AddonDefinition`),
	Entry("another version", strings.Replace(minimal, "v1alpha1", "v2", 1), "this version of Berth reads berth.dev/v1alpha1"),
	Entry("no type", "name: a\nsource: {chart: a}", "apiVersion is missing"),
	Entry("a name that is no DNS label", strings.Replace(minimal, "tide", "Tide.App", 1), `line 3: name "Tide.App" is not a DNS label`),
	Entry("such a namespace", minimal+"objects: [{kind: Secret, copyTo: [a, B]}]", "objects[0].copyTo[1] \"B\" is not a DNS label"),
	Entry("a pattern for no namespace", minimal+"namespace: {allowed: ['team-.*']}", "can match no namespace"),
	Entry("Berth's own annotation", minimal+"namespace:\n  annotations:\n    berth.dev/marker: a", "line 7: namespace.annotations.berth.dev/marker is Berth's own"),
	Entry("the API server's label", minimal+"namespace: {labels: {kubernetes.io/metadata.name: a}}", "is set by the API server"),
	Entry("a label that reads as a boolean", minimal+"namespace: {labels: {audited: yes}}", "namespace.labels.audited reads as true, which is not text; quote it"),
	Entry("no source", header, "source needs exactly one"),
	Entry("two sources", header+"source: {chart: a, manifests: b}", "source needs exactly one"),
	Entry("a short digest", header+"source: {chart: a.tgz, digest: 'sha256:ab'}", "64 lower-case"),
	Entry("an unknown policy", minimal+"cleanup: {policy: Always}", "use IfCreatedAndUnused or Never"),
	Entry("a claim as a leftover", leftover("{kind: PersistentVolumeClaim, name: data}"), `line 7: cleanup.leftovers[0].kind "PersistentVolumeClaim" is not allowed, since its data would be deleted`),
	Entry("a leftover of any name", leftover("{kind: Secret, name: '*'}"), "more than wildcards"),
	Entry("a leftover of nearly any name", leftover("{kind: Secret, name: '[a-z]?*-*'}"), "more than wildcards"),
	Entry("a leftover without a name", leftover("{kind: Secret}"), "more than wildcards"),
	Entry("a resource for a kind", leftover("{kind: secrets, name: a}"), "as an object spells it"),
	Entry("a group with a version", leftover("{group: apps/v1, kind: Deployment, name: a}"), "without a version"),
	Entry("a variable that no config could set", minimal+"variables: {log-level: log.level}", "is not a name"),
	Entry("a variable without a path", minimal+"variables: {LEVEL: log..level}", "dotted path"),
	Entry("an API without a version", minimal+"apiVersions: [monitoring.coreos.com]", "GROUP/VERSION"),
	Entry("a patch in a file", minimal+"patches:\n- path: a.yaml", "line 6: patches[0].path is an unknown key; the nearest valid one is patch"),
	Entry("a patch that is no text", minimal+"patches:\n- patch: {kind: Pod}", "line 6: patches[0].patch must be text"),
	Entry("a target without a patch", minimal+"patches:\n- target: {kind: Pod}", "line 6: patches[0].patch is missing"),
	Entry("a field that is no JSONPath", minimal+"objects: [{kind: Secret, agentWrites: [data]}]", "such as .data"),
)

var _ = DescribeTable("Parse alone refuses",
	func(text, want string) {
		Expect(addon.Parse([]byte(text))).Error().To(MatchError(ContainSubstring(want)))
	},
	Entry("a health check that is not CEL", minimal+"objects: [{kind: Store, healthy: {expression: 'object.status ='}}]", "line 5: objects[0].healthy.expression"),
	Entry("nothing", "# nothing\n", "it is empty"),
	Entry("two definitions", minimal+"---\n"+minimal, "line 6: a second document"),
	Entry("a repeated key", minimal+"name: other", `line 5: key "name" is already on line 3`),
	Entry("a huge file", minimal+strings.Repeat("#", 1<<20), "limit of 1 MiB"),
	Entry("a malformed pattern", leftover("{kind: Secret, name: 'a['}"), "malformed pattern"),
	Entry("a label's key with a space", minimal+"namespace: {labels: {a b: c}}", "is not a key that Kubernetes allows"),
	Entry("a label's value with a space", minimal+"namespace: {labels: {a: b c}}", `namespace.labels.a "b c" is not a label's value`),
	Entry("annotations past Kubernetes' limit", minimal+"namespace: {annotations: {a: "+strings.Repeat("b", 256<<10)+"}}", "more than Kubernetes allows"),
	Entry("a patch that is no YAML", patched("{}", "a: b\n    c: d: e"), "line 7: patches[0].patch cannot be read; within it, document 1: line 2: "),
	Entry("a patch with a repeated key", patched("{}", "a: b\n    a: c"), `key "a" is already on line 1`),
	Entry("a file's name for a patch", patched("{}", "a.yaml"), "write the patch itself here"),
	Entry("a JSON patch without a target", patched("null", "- {op: remove, path: /a}"), "add a target"),
	Entry("a merge patch without a name", patched("null", "kind: Pod"), "does not say what it changes"),
	Entry("two patches for one target", patched("{}", "a: b\n    ---\n    a: c"), "several documents"),
	Entry("an unknown operation", patched("{}", "- {op: delete, path: /a}"), "line 7: patches[0].patch is not a JSON patch"),
	Entry("an operation without a value", patched("{}", "- {op: add, path: /a}"), "is not a JSON patch"),
	Entry("a path without its first slash", patched("{}", "- {op: remove, path: spec/a}"), "as in /spec/replicas"),
	Entry("a glob for a target", patched("{name: '*'}", "a: b"), "line 6: patches[0].target.name must be a name or a regular expression"),
	Entry("a malformed selector", patched("{labelSelector: 'a: b'}", "a: b"), "line 6: patches[0].target.labelSelector must be a selector"),
	Entry("values for manifests", header+"source: {manifests: .}\nvalues: {a: b}", "line 5: values would have no effect"),
	Entry("a version of manifests", header+"source: {manifests: b, version: v1}", "do not apply"),
	Entry("a repository without a version", header+"source: {chart: a, repository: 'https://charts.example'}", "source.version is missing"),
	Entry("a password in a URL", header+"source: {chart: a, version: v1, repository: 'https://u:p@charts.example'}", "holds credentials"),
	Entry("a reference without a version", header+"source: {chart: 'oci://registry.example:5000/tide'}", "source.version is missing"),
	Entry("a reference with two", header+"source: {chart: 'oci://registry.example/tide:1.0.0', version: 2.0.0}", "remove one"),
	Entry("a chart's URL", header+"source: {chart: 'https://charts.example/tide.tgz'}", "is a URL"),
	Entry("a version of a local chart", header+"source: {chart: tide, version: 1.0.0}", "add source.repository"),
	Entry("every problem, in the file's order", minimal+"valuez: {}\ncleanop: {}", "one is values\nline 6: cleanop"),
)

// FuzzParse checks that an accepted definition can be written and accepted again.
func FuzzParse(f *testing.F) {
	f.Add([]byte(full))
	f.Add([]byte(minimal))
	f.Add(must(json.Marshal(fullDefinition)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if definition, err := addon.Parse(data); err == nil {
			again, err := addon.Parse(must(json.Marshal(definition)))
			NewWithT(t).Expect(json.Marshal(again)).To(MatchJSON(must(json.Marshal(definition))), "%v", err)
		}
	})
}
