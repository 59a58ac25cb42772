package fleet

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	lookStage = "look"
	lookNote  = "Objects in the way of the new ones are looked for only when the change runs."
)

// obstacles are the reasons that are conflicts, each with what to say while the status has no message for it.
var obstacles = []plan.Trouble{
	{Reason: plan.ObjectConflict, Message: "An object that is not the addon's is in the way."},
	{Reason: plan.KindMissing, Message: "The managed cluster lacks a kind that the addon needs."},
}

// conflict is what the next pass knows to be in the way.
func conflict(s plan.Snapshot, next plan.Plan) string {
	conditions := cmp.Or(next.Status, &s.MCA.Status).Conditions
	for _, obstacle := range obstacles {
		if _, found := next.Report.Since[obstacle.Reason]; !found {
			continue
		}
		if i := slices.IndexFunc(conditions, func(c metav1.Condition) bool { return c.Reason == string(obstacle.Reason) }); i >= 0 {
			return conditions[i].Message
		}
		return obstacle.Message
	}
	return ""
}

// looking adds the stage with which a change to new objects begins.
func (o Outcome) looking() Outcome {
	if adds := o.Action == Install || o.Action == Move || len(o.Added) > 0; adds && len(o.Stages) > 0 {
		o.Stages, o.Notes = slices.Insert(o.Stages, 0, lookStage), append(o.Notes, lookNote)
	}
	return o
}

// shipment is an object as one addon of the plan would send it.
type shipment struct {
	by   *predictor
	item work.Item
}

// findClashes notes the objects that two addons would ship differently. Neither has a work for them yet, so the planner cannot see it.
// Of a CRD the newer version is used, and a hook comes and goes.
func findClashes(predictors []*predictor) {
	if len(predictors) < 2 {
		return
	}
	byCluster := map[string]map[manifest.ID]shipment{}
	for _, p := range predictors {
		for _, prediction := range p.predictions {
			if byCluster[prediction.cluster] == nil {
				byCluster[prediction.cluster] = map[manifest.ID]shipment{}
			}
			for _, item := range prediction.items {
				if item.Role != work.CRDs && item.Role != work.Hook {
					ship(byCluster[prediction.cluster], prediction.cluster, shipment{p, item})
				}
			}
		}
	}
}

func ship(shipped map[manifest.ID]shipment, cluster string, s shipment) {
	first, taken := shipped[s.item.ID]
	if !taken {
		shipped[s.item.ID] = s
		return
	}
	if first.item.Orphan != s.item.Orphan || !look.Same(s.item, string(first.item.Raw)) {
		text := fmt.Sprintf("The addons %s and %s both ship %s, with different content.", first.by.Addon.Name, s.by.Addon.Name, s.item.ID)
		first.by.clashes[cluster], s.by.clashes[cluster] = cmp.Or(first.by.clashes[cluster], text), cmp.Or(s.by.clashes[cluster], text)
	}
}
