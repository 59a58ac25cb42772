package simulation_test

import (
	"github.com/berth-addon/berth/pkg/manifest"
)

// This file has the objects that a namespace may be deleted with, and their lookalikes:
// the chart's Secret that the agent has replaced, and what a mesh puts in every namespace.

const (
	certs     = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"NAME-certs","namespace":"origin"}}`
	keptCerts = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"NAME-certs","namespace":"origin","annotations":{"` + keepKey + `":"keep"}}}`
)

func certsID(a int, namespace string) manifest.ID {
	return manifest.ID{Kind: "Secret", Namespace: namespace, Name: addonNames[a] + "-certs"}
}

// replaceCerts is an agent that writes its whole Secret, and so drops the owner reference.
func (w *world) replaceCerts(a int, _ string) {
	for _, agent := range w.agents(a) {
		if secret := w.cluster.get(certsID(a, agent.id.Namespace)); secret != nil && len(secret.owners) > 0 {
			secret.owners, secret.replaced, secret.marks, secret.managers = nil, true, [addonCount]string{}, nil
			w.cluster.version++
			w.aim = moment{certsReplaced, a, agent.id.Namespace}
		}
	}
}

// takeCertsName is a user who puts a Secret of their own in the place of the chart's.
func (w *world) takeCertsName(a int, namespace string) {
	if !w.cluster.active(namespace) {
		return
	}
	if old := w.cluster.get(certsID(a, namespace)); old != nil {
		w.delete(old)
	}
	w.create(&object{id: certsID(a, namespace), provenance: provenance{foreign: true, namesake: true, addon: a}})
	w.aim = moment{certsTaken, a, namespace}
}

// addMeshCertificate is Istio, or else a user who has chosen the same name.
func (w *world) addMeshCertificate(_ int, namespace string) {
	id := manifest.ID{Kind: "ConfigMap", Namespace: namespace, Name: "istio-ca-root-cert"}
	if w.cluster.active(namespace) && w.cluster.get(id) == nil {
		w.create(&object{id: id, provenance: provenance{foreign: true, meshed: w.chance(50)}})
	}
}

// labels are those that the Job finds. A user's objects have the agent's too.
func (o *object) labels() map[string]string {
	if o.meshed {
		return map[string]string{"istio.io/config": "true"}
	}
	return map[string]string{"app.kubernetes.io/name": addonNames[o.addon]}
}

// checkLabels holds the chart's labels to namespaces that Berth created.
func (w *world) checkLabels(a int, name string) {
	namespace, claim := w.cluster.get(namespaceID(name)), w.hub.work(namespaceWork(a, name))
	if namespace.foreign && !namespace.lookalike && claim.bodies[0].Metadata.Labels["tier"] != "" {
		w.fail("namespace %s gets the chart's labels although Berth did not create it", name)
	}
}
