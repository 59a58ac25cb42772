package simulation_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/look"
	record "github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/plan"
)

// This file has the objects of users and of the other addon that have the name of one of an addon's, and what a look reads of any object.

// sharedRole has one name in both addons.
func sharedRole(resource string) string {
	return fmt.Sprintf(`{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole","metadata":{"name":"readers"},"rules":[{"verbs":["get"],"resources":[%q]}]}`, resource)
}

// These releases have that role.
const sharingRole, withOtherRules = 16, 17

func (w *world) shipSharedRole(a int, namespace string) {
	for _, a = range [][]int{{a}, {1 - a}, {a, 1 - a}}[w.dice.IntN(3)] {
		if w.switchTo(a, []int{sharingRole, sharingRole, withOtherRules}[w.dice.IntN(3)]); w.hub.mcas[a] == nil {
			w.install(a, namespace)
		}
	}
	w.aim = moment{roleShared, a, namespace}
}

// followSharedRole is an owner who let one addon change the role alone, and now makes the two alike. Only one of two that differ is restored.
func (w *world) followSharedRole() {
	if r := w.manager.releases; slices.Contains(r[:], sharingRole) && slices.Contains(r[:], withOtherRules) {
		w.switchTo(slices.Index(r[:], withOtherRules), sharingRole)
		w.settle()
		w.clearAllWays()
	}
}

// takeName is a user who creates an object that some version of the addon has too.
func (w *world) takeName(a int, namespace string) {
	texts := []string{settings, settings, account, role, key, claim, crd, sharedRole("secrets"), hook("first", "1", "", 0, ""), hook("drain", "1", "", 0, "")}
	b := parse([]byte(strings.NewReplacer("NAME", addonNames[a], "origin", namespace).Replace(texts[w.dice.IntN(len(texts))])))
	if w.cluster.get(b.id) != nil || b.id.Namespace != "" && !w.cluster.active(namespace) {
		return
	}
	obj := w.create(&object{id: b.id, body: b, managers: []string{"kubectl"}, provenance: provenance{foreign: true, namesake: true, addon: a}})
	obj.newer, obj.job.done, obj.restored = b.Kind == "CustomResourceDefinition" && w.chance(50), obj.isHook(), obj.isHook()
	if w.hub.mcas[a] == nil && w.chance(60) {
		w.install(a, namespace)
	}
	if w.chance(40) {
		w.annotate(a, plan.AdoptAnnotation, "true")
	}
	w.aim = moment{nameTaken, a, namespace}
}

// stampWriter keeps the marks and field managers of earlier writers, as both Update and server-side apply do.
func (w *world) stampWriter(obj *object, by *stored, b *body) {
	manager := workv1.DefaultFieldManager
	if config, strategy := configOf(by, identify(b)); strategy == workv1.UpdateStrategyTypeServerSideApply {
		manager = config.UpdateStrategy.ServerSideApply.FieldManager
	}
	if !slices.Contains(obj.managers, manager) {
		obj.managers = append(obj.managers, manager)
		w.cluster.version++
	}
	if mark := b.Metadata.Annotations[record.MarkPrefix+addonNames[by.addon]]; mark != "" && mark != obj.marks[by.addon] {
		obj.marks[by.addon] = mark
		w.cluster.version++
	}
}

// judge stands for the CEL of a condition rule, which the look's own tests evaluate.
func (w *world) judge(obj *object, a int, rule workv1.ConditionRule) (holds bool, message string) {
	switch rule.Condition {
	case look.OwnerCondition:
		text, _ := json.Marshal(w.ownerOf(obj, a))
		return true, string(text)
	case look.EqualCondition:
		return !obj.foreign, ""
	case look.FixedCondition:
		return true, "-"
	case look.ServesCondition:
		return true, "true"
	case look.NewerCondition:
		return true, strconv.FormatBool(obj.newer)
	}
	return obj.filled || obj.job.done || obj.job.failure != "", ""
}

func (w *world) ownerOf(obj *object, a int) look.Owner {
	owner := look.Owner{Mark: obj.marks[a], Managers: obj.managers}
	if obj.marks[1-a] == "true" {
		owner.Other = record.MarkPrefix + addonNames[1-a]
	}
	for _, uid := range obj.owners {
		owner.References = append(owner.References, "AppliedManifestWork/"+w.agent.owner(uid).hubHash+"-"+w.agent.owner(uid).name)
	}
	if obj.terminating {
		owner.Deleted = "just now"
	}
	return owner
}
