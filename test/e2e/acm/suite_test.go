// Package acm_test runs Berth as the replacement of volsync-addon-controller.
package acm_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

const home = harness.InheritedNamespace

var (
	world   *harness.World
	manager *harness.Manager
	volsync harness.Addon

	openShift = map[string]string{"vendor": "OpenShift"}
)

// olm is as much of OLM as a Subscription needs. The cluster has no OperatorPolicy CRD.
const olm = `apiVersion: v1
kind: Namespace
metadata: {name: openshift-operators}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: subscriptions.operators.coreos.com}
spec:
  group: operators.coreos.com
  scope: Namespaced
  names: {kind: Subscription, plural: subscriptions}
  versions:
    - {name: v1alpha1, served: true, storage: true, subresources: {status: {}},
       schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: olm-admin, labels: {rbac.authorization.k8s.io/aggregate-to-admin: "true"}}
rules: [{apiGroups: [operators.coreos.com], resources: [subscriptions], verbs: ["*"]}]
`

func TestACM(t *testing.T) {
	harness.Run(t, "Replacing volsync-addon-controller")
}

var _ = BeforeSuite(func() {
	world = harness.Start(lab.Options{})
	harness.Create(world.Managed, olm)
	manager = world.StartManager()
})

var _ = BeforeEach(func() { volsync = world.Addon("volsync") })

var _ = AfterEach(func() { manager.ReportOnFailure() })
