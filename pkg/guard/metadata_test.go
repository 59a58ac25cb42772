package guard_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/pkg/guard"
)

func (s *story) namespace() corev1.Namespace {
	return decoded[corev1.Namespace](s.items, "Namespace")[0]
}

var _ = Describe("The addon's own labels and annotations", func() {
	wish := guard.Wish{OwnLabels: map[string]string{"pod-security": "privileged"}, OwnAnnotations: map[string]string{"node-selector": ""}}

	DescribeTable("go only on the very namespace that Berth created",
		func(begin func() *story, want bool) {
			s := begin()
			s.Wish = &wish
			labels, annotations := s.advance().step.Record.Withheld()
			given := s.namespace()
			if !want {
				given.Labels, given.Annotations, labels, annotations = labels, annotations, given.Labels, given.Annotations
			}
			Expect(given).To(And(HaveField("Labels", wish.OwnLabels), HaveField("Annotations", wish.OwnAnnotations)))
			Expect(labels).To(BeEmpty())
			Expect(annotations).To(BeEmpty())
			Expect(guard.AwaitsMetadata(wish, s.Work)).To(Equal(want))
			Expect(guard.AwaitsMetadata(wish, s.answer().Work)).To(BeFalse())
		},
		Entry("that one", held, true),
		Entry("that one, without its marker", func() *story { return held().sight("first", "", "Active") }, true),
		Entry("not one that was there before", func() *story { return claimed().answer().sight("first", "", "Active") }, false),
		Entry("not a copy that has replaced it", func() *story { return held().sight("second", "nonce-1", "Active") }, false),
	)

	It("never include the marker", func() {
		s := held()
		s.Wish = &guard.Wish{OwnAnnotations: map[string]string{guard.MarkerAnnotation: "chosen", "a": "b"}}
		Expect(s.advance().namespace().Annotations).To(Equal(map[string]string{"a": "b"}))
	})

	It("come off, even if they are annotations alone, before the namespace is looked into", func() {
		s := held()
		s.Wish = &guard.Wish{OwnAnnotations: wish.OwnAnnotations}
		Expect(s.advance().answer().leave().advance().advance().outcome()).To(BeEquivalentTo(guard.Releasing))
		Expect(s.namespace().Annotations).To(BeEmpty())
	})

	It("are awaited from the start, and nothing is where there are none", func() {
		Expect(guard.AwaitsMetadata(wish, nil) && guard.AwaitsMetadata(wish, claimed().answer().Work) && guard.AwaitsMetadata(wish, held().Work)).To(BeTrue())
		Expect(guard.AwaitsMetadata(guard.Wish{Labels: wish.OwnLabels}, nil)).To(BeFalse())
	})
})
