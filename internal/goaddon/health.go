package goaddon

import (
	"cmp"
	"context"

	"open-cluster-management.io/addon-framework/pkg/agent"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// check returns what the addon's WorkProber makes of the works' feedback.
func (a adapter) check(c *calls, at site, o output) (stored.Cause, error) {
	prober := a.workProber()
	if running, _ := at.Running(""); running.Namespace != "" {
		o.target = running.Namespace
	}
	var results []agent.FieldResult
	var probed, first manifest.ID
	at.delivered(func(seen *work.Seen, entry work.Entry) {
		first = cmp.Or(first, entry.ID)
		guess, _ := manifest.Kinds{}.Resource(entry.ID.GroupKind())
		resource := cmp.Or(entry.Plural(), guess)
		for _, probe := range prober.ProbeFields {
			id, named := o.names(probe.ResourceIdentifier, entry.ID, resource)
			if !named {
				continue
			}
			probed = cmp.Or(probed, entry.ID)
			result := agent.FieldResult{ResourceIdentifier: id}
			if result.FeedbackResult.Values = entry.Values(a.optionOf(o, entry.ID, resource).Feedback, seen.Inherited()); len(result.FeedbackResult.Values) > 0 {
				results = append(results, result)
			}
		}
	})
	switch {
	case len(results) == 0 && probed.Name != "":
		return stored.Cause{Object: probed, Problem: stored.CheckFails, Detail: "the cluster has reported none of the probed fields"}, nil
	case prober.HealthChecker == nil || first.Name == "":
		return stored.Cause{}, nil
	}
	failing := stored.Cause{Object: cmp.Or(probed, first), Problem: stored.CheckFails}
	cause, err := ask(c, at.question("HealthChecker"), at.input(results), func(context.Context, stored.Cause, bool) (stored.Cause, error) {
		if err := prober.HealthChecker(results, at.cluster.DeepCopy(), at.view(at.MCA)); err != nil {
			return stored.Cause{Object: failing.Object, Problem: failing.Problem, Detail: err.Error()}, nil
		}
		return stored.Cause{}, nil
	})
	if err != nil {
		// A checker that does not work says nothing of the addon, and is no reason to go back.
		return stored.Cause{}, err
	}
	return cause, nil
}
