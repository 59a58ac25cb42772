package guard_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
)

// story takes one namespace through the guard, and plays the work agent.
type story struct {
	guard.Situation
	step   guard.Step
	items  []work.Item
	nonces int
}

// claimed returns a story whose work has just been written.
func claimed() *story {
	s := &story{Situation: guard.Situation{
		Namespace: "team-blue", Demand: guard.Wanted, Policy: addon.IfCreatedAndUnused, Wish: &guard.Wish{},
		SweepImage: "example.test/berth:1", SweepTimeout: 10 * time.Minute, Now: noon,
	}}
	return s.advance()
}

// held returns a story whose namespace Berth has created.
func held() *story {
	s := claimed()
	return s.answer().sight("first", s.step.Record.Marker, "Active").advance().answer()
}

func swept() *story {
	return held().leave().advance().answer()
}

func (s *story) leave() *story {
	s.Demand, s.Wish, s.Policy = guard.Unwanted, nil, ""
	return s
}

// advance takes a step and writes the work. A new spec is unanswered, and keeps its old feedback.
func (s *story) advance() *story {
	GinkgoHelper()
	s.nonces++
	s.Nonce = fmt.Sprint("nonce-", s.nonces)
	s.step = guard.Advance(s.Situation)
	desired, err := s.step.Record.Work("edge", "agent")
	Expect(err).NotTo(HaveOccurred())
	write, _ := desired.WriteOver(s.Work)
	if s.items = desired.Items; write.Verb == work.Annotate {
		s.Work.Annotations = write.Work.Annotations
		return s
	}
	next := &work.Seen{ObjectMeta: metav1.ObjectMeta{Name: desired.Name, Annotations: write.Work.Annotations}}
	for _, item := range desired.Items {
		next.Entries = append(next.Entries, work.Entry{ID: item.ID})
	}
	if s.Work != nil {
		next.Finalizers, next.Entries[0].Feedback, next.Entries[0].Missing = s.Work.Finalizers, s.Work.Entries[0].Feedback, s.Work.Entries[0].Missing
	}
	s.Work = next
	return s
}

func (s *story) answer() *story {
	s.Work.Answered, s.Work.Finalizers = true, []string{"agent"}
	for i := range s.Work.Entries {
		s.Work.Entries[i].Acknowledged, s.Work.Entries[i].AppliedAt = true, s.Now
	}
	return s
}

// sight reports a namespace that was created just now, by the work's own feedback rules.
func (s *story) sight(uid, marker, phase string) *story {
	fields := map[string]string{
		".metadata.uid": uid, `.metadata.annotations.berth\.dev/marker`: marker, ".status.phase": phase, ".metadata.creationTimestamp": s.Now.Format(time.RFC3339),
	}
	entry := &s.Work.Entries[0]
	entry.Feedback, entry.Missing = nil, false
	for _, path := range s.items[0].Feedback {
		entry.Feedback = append(entry.Feedback, work.FeedbackValue{Name: path.Name, Text: fields[path.Path]})
	}
	return s
}

func (s *story) missing() *story {
	s.Work.Entries[0].Missing = true
	return s
}

func (s *story) jobReports(name, text string) *story {
	s.Work.Entries[1].Feedback = work.Feedback{{Name: name, Text: text}}
	return s
}

func (s *story) after(d time.Duration) *story {
	s.Now = s.Now.Add(d)
	return s
}

// outcome is the verdict's reason, or else the phase.
func (s *story) outcome() string {
	if s.step.Verdict != nil {
		return string(s.step.Verdict.Reason)
	}
	return string(s.step.Record.Phase)
}
