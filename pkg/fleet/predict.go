package fleet

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/internal/sandbox"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// NewPlanner returns a planner for previews. It takes the manager to have an image for the cleanup Job.
func NewPlanner() *plan.Planner {
	planner := &plan.Planner{SweepImage: "berth"}
	planner.SetRenderer(sandbox.ForCommand())
	return planner
}

type predictor struct {
	Change
	planner *plan.Planner
	now     time.Time
	// diffs holds the []Field of a manifestPair, which most clusters share.
	diffs       sync.Map
	predictions []prediction
	// clashes hold, by cluster, a conflict with another addon of the plan.
	clashes map[string]string

	mu sync.Mutex
	// lenders holds the first agent that was rendered for each revision and namespace.
	lenders map[lending]plan.Agent
}

type lending struct {
	addon     *addon.Addon
	namespace string
}

// Predict asks the planner about each cluster, and groups the answers.
func (c Change) Predict(now time.Time) Forecast {
	return PredictAll(now, c)
}

// PredictAll is Predict for one edit that concerns several addons, of which there must be a first. The rest are its Others.
func PredictAll(now time.Time, changes ...Change) Forecast {
	var predictors []*predictor
	for _, c := range changes {
		p := &predictor{Change: c.scheduled(now), planner: NewPlanner(), now: now, lenders: map[lending]plan.Agent{}, clashes: map[string]string{}}
		p.predictEach()
		predictors = append(predictors, p)
	}
	findClashes(predictors)
	first := predictors[0].forecast(append(changes[0].unstaged(), unnamed(changes)...))
	for _, p := range predictors[1:] {
		first.Others = append(first.Others, p.forecast(nil))
	}
	return first
}

func (p *predictor) predictEach() {
	clusters := p.clusters()
	p.predictions = make([]prediction, len(clusters))
	var wait sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		wait.Go(func() {
			for i := worker; i < len(clusters); i += workers {
				p.predictions[i] = p.predict(clusters[i], true, true)
				if p.Planned != nil {
					p.Planned()
				}
			}
		})
	}
	wait.Wait()
}

func (p *predictor) forecast(warnings []string) Forecast {
	for i, prediction := range p.predictions {
		warnings = append(warnings, prediction.warnings...)
		p.predictions[i].Outcome = p.qualified(prediction)
	}
	slices.Sort(warnings)
	exact := func(cluster string, shared bool) Outcome { return p.qualified(p.predict(cluster, false, shared)) }
	return Forecast{Addon: p.Addon.Name, Groups: group(p.predictions, exact), Warnings: slices.Compact(warnings)}
}

// qualified adds what the planner cannot see: the other addons of the plan, and the placements.
func (p *predictor) qualified(prediction prediction) Outcome {
	o := prediction.Outcome
	if o.Conflict = cmp.Or(o.Conflict, p.clashes[prediction.cluster]); o.Action == Uninstall {
		return o
	}
	return o.doubted(p.placementDoubt(prediction.cluster))
}

// unrendered is the outcome for an addon whose source the plan does not have.
func (p *predictor) unrendered(cluster string) Outcome {
	o, why := Outcome{Action: Unchanged}, "the hub has no definition of it; give its path with --addon"
	switch {
	case p.Before.mca(p.Addon.Name, cluster) == nil:
		return o.doubted(doubt{text: "what is installed is not known, since " + why})
	case p.reaches(cluster):
		return o.doubted(doubt{"may move or restart, since " + why, []Risk{Moves, Restarts}})
	}
	return o
}

// predict may borrow the generated values of another cluster, and leaves the name out of an outcome that is to be shared.
func (p *predictor) predict(cluster string, borrow, shared bool) prediction {
	if s := p.After.Snapshot(p.Addon, cluster); s.MCA != nil {
		detaching := s.ManagedCluster != nil && s.ManagedCluster.DeletionTimestamp != nil
		if p.Uninstall || !s.Installed() || detaching || p.unplaced(cluster) {
			return prediction{cluster: cluster, Outcome: p.uninstall(s)}
		}
	}
	if p.Unloaded && !p.After.defines(p.Addon, cluster) {
		return prediction{cluster: cluster, Outcome: p.unrendered(cluster)}
	}
	return p.rendered(cluster, borrow, shared)
}

func (p *predictor) rendered(cluster string, borrow, shared bool) prediction {
	named, assigned := p.After.settled(p.Addon, cluster)
	s := named
	if shared {
		s = anonymous(named)
	}
	result := prediction{cluster: cluster, warnings: assigned.doubts}
	if s.SourceErr != nil {
		result.Outcome = Outcome{Action: Refused, Problem: s.SourceErr.Error()}
		return result
	}
	next, t := p.plan(s, borrow)
	if t != nil {
		result.Outcome = Outcome{Action: Refused, Problem: t.Message}
		return result
	}
	result.Outcome, result.generates, result.items = p.outcome(s, next).looking(), next.Intent.To.Generates(), next.Intent.Items
	if configs := assigned.configs(); p.Diff && len(configs) > 0 {
		result.configHash = named.Configs[configs[len(configs)-1].ConfigReferent].Hash
	}
	if p.Diff {
		result.configHash += next.Intent.LayersHash()
	}
	before, earlier := p.Before.settled(p.Addon, cluster)
	if result.Action == Unchanged {
		result.Shield = p.shield(earlier, assigned)
	}
	if result.Action == Move {
		result.warnings = append(result.warnings, bypass(before, named)...)
	}
	return result
}

// plan returns the controller's next pass, which has an intent unless there is trouble.
func (p *predictor) plan(s plan.Snapshot, borrow bool) (plan.Plan, *plan.Trouble) {
	choice, t := plan.Choose(s)
	if t != nil {
		return plan.Plan{}, t
	}
	planned := s
	if borrow && (choice.From.Namespace != choice.To.Namespace || !choice.From.Generates()) {
		lender, t := p.lender(s, choice.To.Namespace)
		if t != nil {
			return plan.Plan{}, t
		}
		if lender.Generates() {
			planned = s.Borrowing(choice.From, lender)
		}
	}
	next := execute.DryRun(p.planner, planned, p.now)
	if next.Intent == nil {
		intent, t := p.planner.Intend(s)
		next.Intent = &intent
		return next, t
	}
	return next, nil
}

func (p *predictor) lender(s plan.Snapshot, namespace string) (plan.Agent, *plan.Trouble) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := lending{s.Addon, namespace}
	if _, known := p.lenders[key]; !known {
		intent, t := p.planner.Intend(s)
		if t != nil {
			return plan.Agent{}, t
		}
		p.lenders[key] = intent.To
	}
	return p.lenders[key], nil
}

func (p *predictor) uninstall(s plan.Snapshot) Outcome {
	agent, _ := s.Running("")
	o := Outcome{Action: Uninstall, From: agent.Namespace, Fates: fatesOnUninstall(p.planner, s)}
	var hooks []string
	if o.Stages, hooks = s.UninstallStages(); len(hooks) > 0 {
		o.Notes = append(o.Notes, fmt.Sprintf("WARNING: the chart's delete hooks run, and may delete data. To prevent that, first annotate the ManagedClusterAddOn with %s=false.", plan.DeleteHooksAnnotation))
	}
	if slices.ContainsFunc(p.After.worksOf(p.Addon.Name, s.Cluster), func(w Work) bool { return w.Role() == work.CRDs }) {
		o.Notes = append(o.Notes, "The CRDs stay.")
	}
	switch installer := p.installer(s.Cluster); {
	case installer != "":
		o.Notes = append(o.Notes, fmt.Sprintf("It will be installed again because of %s.", installer))
	case p.unplaced(s.Cluster):
		o.Notes = append(o.Notes, "No placement of the ClusterManagementAddOn selects the cluster.")
	}
	return o
}

// outcome compares the intent with the live works, since a move or a takeover takes several passes.
func (p *predictor) outcome(s plan.Snapshot, next plan.Plan) Outcome {
	intent, works := next.Intent, p.After.worksOf(p.Addon.Name, s.Cluster)
	works = slices.DeleteFunc(works, func(w Work) bool { return w.Terminating() })
	agent, running := s.Running("")
	o := Outcome{
		Action: Install, To: intent.To.Namespace, Fates: fates(p.planner, s, intent), Notes: notes(s, next), Stages: intent.Stages(),
		Takeover: slices.ContainsFunc(works, func(w Work) bool { return w.Inherited() }), Conflict: conflict(s, next),
	}
	if intent.To.Hold != "" {
		o.Held = fmt.Sprintf("the move to %s is held because %s", intent.Answer.Namespace, intent.To.WhyHeld())
	}
	if !running {
		return o
	}
	if was, is := agent.ChartVersion, intent.To.ChartVersion; was != "" && is != "" && was != is {
		o.Version = was + " -> " + is
	}
	o.From, o.CRDs = agent.Namespace, rewritesCRDs(p.Addon.Name, intent.Items, works)
	p.compare(&o, s, intent, works)
	switch {
	case o.From != o.To:
		// Every object changes its namespace, which goes without saying.
		o.Action, o.Changed = Move, nil
	case len(o.Added)+len(o.Changed)+len(o.Removed) > 0 || o.CRDs && !o.Takeover || len(intent.DueHooks()) > 0:
		o.Action = Update
	default:
		o.Action, o.Stages = Unchanged, nil
		if !o.Takeover {
			o.From, o.To = "", ""
		}
	}
	return o
}

// notes are what else the fleet's owner will find.
func notes(s plan.Snapshot, next plan.Plan) []string {
	intent := next.Intent
	shown := strings.Join(intent.From.Notices, " ")
	found := slices.DeleteFunc(slices.Clone(intent.To.Notices), func(notice string) bool { return strings.Contains(shown, notice) })
	if intent.GivenUp() {
		found = append(found, "This change has failed here, and is not tried again until the configuration changes or you run berth retry.")
	}
	if next.Report.Unprotected > 0 {
		found = append(found, "First the previous manager's work gives up its ownership of the namespace, which Berth will never delete.")
	}
	if _, waits := next.Report.Since[plan.WorksTerminating]; waits {
		found = append(found, "First the works that are being deleted have to go.")
	}
	for _, seen := range s.Works {
		if seen.Name != work.Name(s.Addon.Name, work.Namespace, intent.To.Namespace) {
			continue
		}
		if was := guard.RecordOf(seen).Wish.Policy; was != intent.Policy.Value {
			found = append(found, fmt.Sprintf("The cleanup policy becomes %s.", intent.Policy.Value))
		}
	}
	return found
}
