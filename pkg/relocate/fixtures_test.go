package relocate_test

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

// In a fixture, @MOVE is a namespace that must change, @STAY one that must not, and @TO one that
// already has.

// agent is the inventory against which the other fixtures are judged.
const agent = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: tide, namespace: @MOVE}}
---
{apiVersion: v1, kind: Service, metadata: {name: tide-hook, namespace: @MOVE, labels: {app: tide}}, spec: {selector: {app: tide}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: tide-config, namespace: @MOVE}}
---
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: tide-cert, namespace: @MOVE}, spec: {secretName: tide-tls}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tide, namespace: @MOVE}
spec:
  template:
    metadata: {labels: {app: tide}}
    spec: {serviceAccountName: tide, volumes: [{name: config, configMap: {name: tide-config}}]}
---
`

func decode(text string) []*unstructured.Unstructured {
	objs, err := manifest.Decode([]byte(text))
	if err != nil {
		panic(err)
	}
	return objs
}

func written(fixture, move, stay, to string) []*unstructured.Unstructured {
	return decode(strings.NewReplacer("@MOVE", move, "@STAY", stay, "@TO", to).Replace(fixture))
}

func object(apiVersion, kind, rest string) string {
	return "apiVersion: " + apiVersion + "\nkind: " + kind + "\n" + rest + "\n---\n"
}

func namespaced(apiVersion, kind, rest string) string {
	return object(apiVersion, kind, "metadata: {name: other, namespace: @MOVE}\n"+rest)
}

func container(fields string) string {
	return namespaced("v1", "Pod", "spec: {serviceAccountName: tide, containers: [{"+fields+"}]}")
}

func file(content string) string {
	return namespaced("v1", "ConfigMap", "data:\n  file: |\n    "+strings.ReplaceAll(content, "\n", "\n    "))
}

func webhook(fields string) string {
	return object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "metadata: {name: tide}\nwebhooks: [{"+fields+"}]")
}

func exempting(values string) string {
	return "namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: " + values + "}]}"
}

func rbac(kind, rest string) string {
	return object("rbac.authorization.k8s.io/v1", kind, rest)
}

func binding(namespace, role, subjects string) string {
	return rbac("RoleBinding", "metadata: {name: grant, namespace: "+namespace+"}\nroleRef: {kind: Role, name: "+role+"}\nsubjects: "+subjects)
}

func subjects(list string) string {
	return rbac("ClusterRoleBinding", "metadata: {name: tide}\nsubjects: "+list)
}

func conversion(namespace string) string {
	return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `metadata: {name: waves.sea.example}
spec:
  group: sea.example
  scope: Cluster
  names: {kind: Wave, plural: waves}
  conversion: {webhook: {clientConfig: {service: {name: tide-hook, namespace: `+namespace+`}}}}
  versions: [{schema: {openAPIV3Schema: {description: tide-hook.@STAY.svc, default: {namespace: @STAY}}}}]`)
}

func egress(rule string) string {
	return namespaced("networking.k8s.io/v1", "NetworkPolicy", "spec: {egress: [{"+rule+"}]}")
}

func monitor(namespace, app string) string {
	return namespaced("monitoring.coreos.com/v1", "ServiceMonitor",
		"spec: {namespaceSelector: {matchNames: ["+namespace+"]}, selector: {matchLabels: {app: "+app+"}}}")
}

func role(namespace, rules string) string {
	return rbac("Role", "metadata: {name: reader, namespace: "+namespace+"}\nrules: "+rules)
}

type rule struct{ name, fixture string }

// rules hold wherever the set was written for.
var rules = []rule{
	{"own subjects", subjects(`[{kind: ServiceAccount, name: tide, namespace: @MOVE}, {kind: User, name: "system:serviceaccount:@MOVE:tide"},
  {kind: Group, name: "system:serviceaccounts:@MOVE"}]`)},
	{"other subjects", subjects(`[{kind: ServiceAccount, name: prometheus, namespace: @STAY}, {kind: ServiceAccount, name: tide, namespace: elsewhere},
  {kind: User, name: "system:serviceaccount:@STAY:prometheus"}, {kind: User, name: @STAY}]`)},
	{"the default account of a Pod", namespaced("v1", "Pod", "spec: {}") + subjects(`[{kind: ServiceAccount, name: default, namespace: @MOVE}]`)},
	{"a FlowSchema's subject", object("flowcontrol.apiserver.k8s.io/v1", "FlowSchema",
		`spec: {rules: [{subjects: [{kind: ServiceAccount, serviceAccount: {name: tide, namespace: @MOVE}}]}]}`)},
	{"a Role with its binding", rbac("Role", "metadata: {name: lead, namespace: @MOVE}") + binding("@MOVE", "lead", "[{kind: ServiceAccount, name: tide}]")},
	{"rights on a namespace", rbac("ClusterRole", `rules: [{resources: [namespaces], resourceNames: [@MOVE]}, {resources: [secrets], apiGroups: [@STAY], resourceNames: [@STAY]}]`)},
	{"a webhook's service", webhook(`name: tide-hook.@STAY, clientConfig: {service: {name: tide-hook, namespace: @MOVE, path: /@STAY/tide}}`)},
	{"another's webhook", webhook(`clientConfig: {service: {name: gate, namespace: @STAY}}`)},
	{"a webhook's URL", webhook(`clientConfig: {url: "https://tide-hook.@MOVE.svc:9443/@STAY"}`)},
	{"a webhook's exemptions", webhook(exempting(`[istio-system, @MOVE]`))},
	{"a webhook's conditions", webhook(`matchConditions: [{expression: "request.namespace != '@MOVE' && object.metadata.name != '@STAY'"},
  {expression: "!(request.namespace in ['other', '@MOVE'])"}]`)},
	{"selectors of other labels", webhook(`namespaceSelector: {matchLabels: {team: @STAY}}, objectSelector: {matchLabels: {name: @STAY},
  matchExpressions: [{key: app, operator: In, values: [@STAY]}]}`)},
	{"a CRD's conversion but not its schema", conversion("@MOVE")},
	{"an APIService", object("apiregistration.k8s.io/v1", "APIService", `metadata:
  annotations: {cert-manager.io/inject-ca-from: @MOVE/tide-cert, cert-manager.io/inject-ca-from-secret: @MOVE/made-later, owner: @STAY}
spec: {group: @STAY, service: {name: tide-hook, namespace: @MOVE}}`)},
	{"another's CA", object("apiregistration.k8s.io/v1", "APIService", `metadata: {annotations: {cert-manager.io/inject-ca-from: @STAY/root}}`)},
	{"DNS names", namespaced("cert-manager.io/v1", "Certificate", `spec:
  secretName: tide-hook.@MOVE.svc.tls-pair
  dnsNames: [tide-hook.@MOVE, tide-hook.@MOVE.svc, pod-0.tide-hook.@MOVE.svc.cluster.local, "*.@MOVE.svc",
    db.@STAY.svc, db.@STAY, tide-hook.@STAY.io, tide-hook.@STAY.example.com, tide-hook.@STAY-2.svc]`)},
	{"a monitor", monitor("@MOVE", "tide")},
	{"a NetworkPolicy", egress(`to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: @MOVE}}, podSelector: {matchLabels: {app: tide}}}]`)},
	{"flags", container(`args: [--leader-election-namespace=@MOVE, --lock-object-namespace=@MOVE, --namespace, @MOVE, -n, @MOVE, "--watchNamespaces=a,@MOVE,b",
  --name=@STAY, --id, @STAY, --metrics-namespace=@STAY, --namespace-prefix=@STAY, --pod-namespace=$(POD_NAMESPACE)]`)},
	{"qualified names", container(`image: @STAY/tide, args: [--config=@MOVE/tide-config, --tls=@MOVE/tide-tls, "--backend=@MOVE/tide-hook:8080",
  --secret=@STAY/unknown, --helper-image=@STAY/tide, "--run=@STAY/tide:v1", /etc/@STAY/tide, example.com/@STAY/tide]`)},
	{"variables", container(`env: [{name: OPERATOR_NS, value: @MOVE}, {name: RELEASE, value: @STAY}, {name: HOOK, value: "tide-hook.@MOVE:443"},
  {name: ID, value: "spiffe://sea/ns/@MOVE/sa/tide"}, {name: PROXY, value: "/api/v1/namespaces/@STAY/services/db/proxy"}]`)},
	{"labels", object("v1", "Service", `metadata: {name: @STAY, namespace: @MOVE, labels: {app: @STAY, namespace: @STAY}}
spec: {selector: {app: @STAY}, externalName: tide-hook.@MOVE.svc.cluster.local}`)},
	{"a script", file("set -e\necho note: starting\nkubectl -n @MOVE get pods\nkubectl label ns @MOVE a=b\necho -n @STAY\nexport NAMESPACE=\"@MOVE\"\n")},
	{"embedded YAML", file("# für @STAY\nname: @STAY   # kept\nlease: {resourceName: ü, resourceNamespace: '@MOVE'}\nnamespaces:\n  - &own @MOVE\n  - b\nsame: *own\n---\n" +
		"inner: |\n  app: @STAY\n  namespace: @MOVE\n")},
	{"embedded JSON", file(`{"app":"@STAY","namespaceSelector":{"matchLabels":{"kubernetes.io/metadata.name":"@MOVE"}},"q":"up{job=\"@STAY\",namespace=\"@MOVE\"}"}`)},
	{"embedded TOML", file("[server]\nname = \"@STAY\"\nnamespace = \"@MOVE\"\n")},
	{"log folders", file("exclude: [/var/log/pods/@MOVE_tide-*_*/*.log, /var/log/pods/@STAY_dns*/*.log, /var/log/pods/@STAY_*/*.log]")},
	{"relabelling", file("- source_labels: [__meta_kubernetes_namespace]\n  regex: @MOVE\n- source_labels: [job]\n  regex: @STAY\n")},
	{"a Secret's text", namespaced("v1", "Secret", `stringData: {password: @STAY, url: "https://tide-hook.@MOVE.svc"}`)},
	{"an unknown kind's references", namespaced("sea.example/v1", "Buoy",
		`spec: {secretRef: {name: tide-tls, namespace: @MOVE}, parent: {kind: Gateway, name: edge, namespace: @STAY}, unknown: [1, 2.5, null, true]}`)},
	{"the Namespace", object("v1", "Namespace", `metadata: {name: @MOVE, labels: {kubernetes.io/metadata.name: @MOVE, name: @STAY}}`) +
		webhook(`namespaceSelector: {matchLabels: {name: @STAY}}`)},
	{"a host without svc", container(`args: [tide-hook.@MOVE.cluster.local, db.@STAY.cluster.local]`)},
	{"mesh identities", container(`args: [tide.@MOVE.serviceaccount.identity.@MOVE.cluster.local, "$(SA).$(NS).serviceaccount.identity.@MOVE.sea",
  spy.@STAY.serviceaccount.identity.mesh.cluster.local]`)},
	{"qualified accounts", container(`args: ["--allowed-account=@MOVE:tide", "--service-account=@STAY:spy", "--role=@STAY:tide"]`)},
	{"URLs of objects", container(`args: ["--key=k8s://@MOVE/tide-tls", "configmap://@MOVE/tide-config/key", "secret://@STAY/unknown", "s3://@STAY/tide"]`)},
	{"signers", object("cert-manager.io/v1", "Issuer", "metadata: {name: tide-ca, namespace: @MOVE}") + rbac("ClusterRole", `rules: [{resources: [signers],
  resourceNames: [issuers.cert-manager.io/@MOVE.tide-ca, issuers.cert-manager.io/@MOVE.*, issuers.cert-manager.io/@STAY.root]}]`)},
	{"triples", namespaced("v1", "ConfigMap", `data: {skip: "[Service,@MOVE,tide-hook] [Deployment/*,@MOVE,tide] [ClusterRole,*,@STAY]", other: "[Pod,@STAY,*]"}`)},
	{"a namespace beside a name", container(`args: [--peer-name=tide, --peer-namespace=@MOVE]`)},
	{"a namespace with the agent's name", container(`env: [{name: TIDE_NAMESPACE, value: @MOVE}]`)},
	{"a prefix of metrics", file("metrics:\n  namespace: @STAY\nelection:\n  namespace: @MOVE")},
	{"an object elsewhere", object("v1", "ConfigMap", "metadata: {name: dashboard, namespace: monitoring}\ndata: {url: tide-hook.@MOVE.svc}")},
}
