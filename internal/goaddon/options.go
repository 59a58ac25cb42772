package goaddon

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"open-cluster-management.io/addon-framework/pkg/agent"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

var proberTypes = []agent.HealthProberType{
	"", agent.HealthProberTypeNone, agent.HealthProberTypeLease, agent.HealthProberTypeWork,
	agent.HealthProberTypeDeploymentAvailability, agent.HealthProberTypeWorkloadAvailability,
}

// unsupported names each option that Berth would otherwise have to ignore.
func (a adapter) unsupported() error {
	var errs []error
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	refuse(a.options.HostedModeEnabled, "HostedModeEnabled is set, and Berth does not support hosted mode; unset it if no cluster uses that")
	if prober := a.options.HealthProber; prober != nil {
		refuse(!slices.Contains(proberTypes, prober.Type), "HealthProber has the unknown type %q", prober.Type)
		refuse(prober.WorkProber != nil && prober.Type != agent.HealthProberTypeWork, "HealthProber has a WorkProber, which counts only with the type Work; set that, or remove it")
	}
	for _, config := range a.manifestConfigs() {
		id := config.ResourceIdentifier
		of := fmt.Sprintf("the config or probe of %s %q", id.Resource, id.Name)
		refuse(config.UpdateStrategy != nil && config.UpdateStrategy.Type == workv1.UpdateStrategyTypeReadOnly,
			"%s has the strategy ReadOnly, and Berth takes every object for the addon's own; leave that object out", of)
		refuse(config.FeedbackScrapeType == workv1.FeedbackWatchType, "%s has the scrape type Watch, and Berth's works are polled; unset it", of)
		for _, rule := range config.ConditionRules {
			refuse(work.OwnCondition(rule.Condition), "%s has a rule for the condition %s, which Berth uses itself; rename or remove it", of, rule.Condition)
		}
		for _, rule := range config.FeedbackRules {
			refuse(rule.Type != workv1.JSONPathsType && rule.Type != workv1.WellKnownStatusType, "%s has a feedback rule of the unknown type %q", of, rule.Type)
		}
	}
	return errors.Join(errs...)
}

func (a adapter) workProber() agent.WorkHealthProber {
	if prober := a.options.HealthProber; prober != nil && prober.WorkProber != nil {
		return *prober.WorkProber
	}
	return agent.WorkHealthProber{}
}

// manifestConfigs returns the probes, and then the addon's own configs.
func (a adapter) manifestConfigs() (configs []workv1.ManifestConfigOption) {
	for _, probe := range a.workProber().ProbeFields {
		configs = append(configs, workv1.ManifestConfigOption{ResourceIdentifier: probe.ResourceIdentifier, FeedbackRules: probe.ProbeRules})
	}
	return append(configs, a.options.ManifestConfigs...)
}

// names reports whether an identifier is for the object, and returns the object's as the addon knows it. The options
// are the same for every cluster, so one that names the addon's default namespace means wherever it runs.
func (o output) names(rule workv1.ResourceIdentifier, id manifest.ID, resource string) (workv1.ResourceIdentifier, bool) {
	matches := func(pattern, name string) bool {
		ok, _ := path.Match(pattern, name) // A malformed pattern matches nothing.
		return ok
	}
	if id.Namespace == o.target && rule.Namespace == o.home.namespaces().Default {
		id.Namespace = rule.Namespace
	}
	return workv1.ResourceIdentifier{Group: id.Group, Resource: resource, Namespace: id.Namespace, Name: id.Name},
		rule.Group == id.Group && rule.Resource == resource && matches(rule.Namespace, id.Namespace) && matches(rule.Name, id.Name)
}

// optionOf merges the configs that are for an object.
func (a adapter) optionOf(o output, id manifest.ID, resource string) addon.ObjectOption {
	option := addon.ObjectOption{ID: id}
	for _, config := range a.manifestConfigs() {
		if _, named := o.names(config.ResourceIdentifier, id, resource); !named {
			continue
		}
		option.Strategy, option.Conditions = cmp.Or(config.UpdateStrategy, option.Strategy), append(option.Conditions, config.ConditionRules...)
		for _, rule := range config.FeedbackRules {
			paths := rule.JsonPaths
			if rule.Type == workv1.WellKnownStatusType {
				paths = wellKnown[resource+"."+id.Group]
			}
			for _, p := range paths {
				if !slices.ContainsFunc(option.Feedback, func(earlier workv1.JsonPath) bool { return earlier.Name == p.Name }) {
					option.Feedback = append(option.Feedback, p)
				}
			}
		}
	}
	return option
}

// optionsFor names each object as it is delivered.
func (a adapter) optionsFor(o output) (options []addon.ObjectOption) {
	kinds := manifest.KindsOf(o.objects)
	for _, obj := range o.objects {
		id := manifest.IDOf(obj)
		if namespaced, known := kinds.Namespaced(id.GroupKind()); known && !namespaced {
			id.Namespace = ""
		} else if id.Namespace == o.written || known && id.Namespace == "" {
			id.Namespace = o.target
		}
		resource, known := kinds.Resource(id.GroupKind())
		if !known {
			resource = cmp.Or(a.pluralOf(id), resource)
		}
		if option := a.optionOf(o, id, resource); option.Strategy != nil || len(option.Feedback)+len(option.Conditions) > 0 {
			options = append(options, option)
		}
	}
	return options
}

// pluralOf returns the plural under which a config names a kind whose CRD is someone else's, since a guess can be wrong.
func (a adapter) pluralOf(id manifest.ID) string {
	kind := strings.ToLower(id.Kind)
	for _, config := range a.manifestConfigs() {
		rule := config.ResourceIdentifier
		if rule.Group == id.Group && slices.Contains([]string{kind, kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}, rule.Resource) {
			return rule.Resource
		}
	}
	return ""
}

// wellKnown spells out what the work agent reports for WellKnownStatus, since Berth's works ask only by path.
var wellKnown = map[string][]workv1.JsonPath{
	"deployments.apps": {
		{Name: "ReadyReplicas", Path: ".status.readyReplicas"}, {Name: "Replicas", Path: ".status.replicas"},
		{Name: "AvailableReplicas", Path: ".status.availableReplicas"},
	},
	"daemonsets.apps": {
		{Name: "NumberReady", Path: ".status.numberReady"}, {Name: "DesiredNumberScheduled", Path: ".status.desiredNumberScheduled"},
		{Name: "NumberAvailable", Path: ".status.numberAvailable"},
	},
	"jobs.batch": {{Name: "JobComplete", Path: `.status.conditions[?(@.type=="Complete")].status`}, {Name: "JobSucceeded", Path: ".status.succeeded"}},
	"pods.":      {{Name: "PodReady", Path: `.status.conditions[?(@.type=="Ready")].status`}, {Name: "PodPhase", Path: ".status.phase"}},
}
