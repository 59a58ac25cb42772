package main

import (
	"go/parser"
	"go/token"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEveryMutantStillApplies(t *testing.T) {
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			g := NewWithT(t)
			source, err := m.apply("../..")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(parser.ParseFile(token.NewFileSet(), m.file, source, 0)).NotTo(BeNil())
		})
	}
}

func TestAPatternThatNoLongerMatchesIsAnError(t *testing.T) {
	stale := mutant{file: "pkg/guard/judge.go", pattern: "a safeguard that was renamed"}
	NewWithT(t).Expect(stale.apply("../..")).Error().To(MatchError(ContainSubstring("0 times")))
}

func TestABuildFailureCatchesNothing(t *testing.T) {
	g := NewWithT(t)
	for _, s := range mutants[0].suites() {
		g.Expect(s.finding("judge.go:1:1: declared and not used: x\nFAIL\t" + s.pkg + " [build failed]\n")).To(BeEmpty())
	}
}
