package render

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/generated"
	"github.com/berth-addon/berth/internal/stored"
)

// stage is the render of an install or of an upgrade, which takes several runs if the chart generates values.
type stage struct {
	in Input
	// installed are the Secrets that lookup finds when the cluster does not.
	installed []*unstructured.Unstructured
	trail     *trail
	pins      []stored.Pin
}

// render returns the run whose objects are to be delivered.
func (s stage) render() (*run, error) {
	record, err := stored.UnpackGenerated(string(s.in.Generated))
	if err != nil && s.in.Content.Chart != nil {
		return nil, fmt.Errorf("the record of generated secrets cannot be read (%w): restore it, or remove it to have them all made again", err)
	}
	s.pins = record.Pins
	probed, err := s.run(generated.Probe, true)
	if len(probed.calls.made) == 0 {
		s.trail.add(probed)
		if err != nil {
			return nil, err
		}
		return probed, probed.record(nil, nil)
	}
	// The probes may be what the chart fails on, so only the real values can tell.
	var survey generated.Survey
	if err == nil {
		survey = generated.NewSurvey(s.in.Namespace, probed.sample(), s.sample)
	}
	ledger := generated.NewLedger(survey, record, existing(s.in.Existing), s.in.Renew)
	r, err := s.settle(ledger, err != nil)
	if err != nil {
		return nil, err
	}
	r.report.UnfollowedRefs = probed.report.UnfollowedRefs
	return r, r.record(ledger.Values(), survey.Fields())
}

// settle renders with the real values.
func (s stage) settle(ledger *generated.Ledger, verify bool) (*run, error) {
	r, err := s.run(ledger.Answer, verify)
	for err != nil && ledger.Retry() {
		r, err = s.run(ledger.Answer, verify)
	}
	s.trail.add(r)
	if err != nil {
		return nil, err
	}
	if pins := ledger.NewPins(r.sample().Objects, r.usedPins); len(pins) > 0 {
		s.pins = slices.Concat(pins, s.pins)
		return s.run(generated.Replay(r.calls.made), false)
	}
	return r, nil
}

// run returns the run even if it fails, for what it asked and generated until then.
func (s stage) run(source generated.Source, verify bool) (*run, error) {
	r := &run{stage: s, verify: verify, calls: newRecorder(source), asker: &asker{}}
	return r, r.render()
}

func (s stage) sample(source generated.Source) (generated.Sample, error) {
	r, err := s.run(source, false)
	return r.sample(), err
}

func (r *run) sample() generated.Sample {
	sample := generated.Sample{Calls: r.calls.made}
	for _, obj := range r.out.Objects {
		sample.Objects = append(sample.Objects, obj.Unstructured)
	}
	for _, h := range r.out.Hooks {
		sample.Objects = append(sample.Objects, h.Unstructured)
	}
	return sample
}
