package main

import (
	"fmt"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/test/demo/beacon"
	"github.com/berth-addon/berth/test/demo/greeter"
	"github.com/berth-addon/berth/test/lab"
)

const (
	registration = `apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata: {name: %s}
spec: {}`
	installation = `apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ManagedClusterAddOn
metadata: {namespace: %s, name: %s}
spec: %s`
	configuration = `apiVersion: addon.open-cluster-management.io/v1alpha1
kind: AddOnDeploymentConfig
metadata: {namespace: %s, name: %s}
spec: %s`
	withConfig = "{configs: [{group: addon.open-cluster-management.io, resource: addondeploymentconfigs, namespace: %s, name: %s}]}"
	userClaim  = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: %s, name: %s}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`
)

func tell(s *stage, webhooks *greeter.Server, repository string) error {
	tellVolSync(addon{s, "volsync"})
	tellGreeter(addon{s, "greeter"}, webhooks)
	tellFleet(addon{s, beacon.Name}, repository)
	return s.err
}

func tellVolSync(a addon) {
	a.begin("Install VolSync with an empty spec.")
	a.register()
	a.apply(a.lab.Hub, installation, lab.ClusterName, a.name, "{}")
	a.show("status", a.status("volsync-system"))
	a.show("workload", a.agent("volsync-system", nil))

	a.begin("Attach a config that sets only a node selector. The API server fills in a namespace, which moves nothing.")
	a.configure("{nodePlacement: {nodeSelector: {disk: fast}}}")
	a.install()
	a.show("config", a.storedNamespace)
	a.show("workload", a.agent("volsync-system", map[string]string{"disk": "fast"}))

	a.begin("Choose team-blue in the config.")
	a.configure("{agentInstallNamespace: team-blue}")
	a.show("status", a.status("team-blue"))
	a.show("workload", a.agent("team-blue", nil))
	a.show("event", a.event(plan.NamespaceDeleted, "volsync-system"))

	a.begin("A user puts a volume claim into team-blue. Uninstall.")
	a.apply(a.lab.Managed, userClaim, "team-blue", "photos")
	a.uninstall()
	a.show("event", a.event(plan.NamespaceKept, "team-blue"))
	a.show("claim", a.claim("team-blue", "photos"))

	a.begin("Install into team-red, leave it empty, and uninstall.")
	a.configure("{agentInstallNamespace: team-red}")
	a.install()
	a.show("workload", a.agent("team-red", nil))
	a.await("status", a.status("team-red"))
	a.uninstall()
	a.show("event", a.event(plan.NamespaceDeleted, "team-red"))
	a.show("namespaces", a.namespaces("team-blue"))
}

func tellGreeter(a addon, webhooks *greeter.Server) {
	a.begin("Install the greeter chart, whose two webhooks hard-code kube-system, into team-green.")
	a.register()
	a.configure(fmt.Sprintf("{agentInstallNamespace: team-green, customizedVariables: %s}", webhooks.Variables()))
	a.install()
	a.show("status", a.status("team-green"))
	a.show("admission", a.refusal(webhooks, "team-green"))
	a.show("TLS calls", a.calls(webhooks))
}

// addon is one addon on the lab's cluster. Its config has the same name.
type addon struct {
	*stage
	name string
}

func (a addon) register() {
	a.apply(a.lab.Hub, registration, a.name)
}

func (a addon) configure(spec string) {
	a.apply(a.lab.Hub, configuration, lab.HubNamespace, a.name, spec)
}

func (a addon) install() {
	a.apply(a.lab.Hub, installation, lab.ClusterName, a.name, fmt.Sprintf(withConfig, lab.HubNamespace, a.name))
}

func (a addon) uninstall() {
	a.kubectl(a.lab.Hub, "", "delete", "managedclusteraddon", "--namespace", lab.ClusterName, a.name)
}
