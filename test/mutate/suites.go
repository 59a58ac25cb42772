package main

import (
	"cmp"
	"path"
	"regexp"
)

// suite is a package's tests.
type suite struct {
	pkg   string
	flags []string
	// failure captures the first thing that failed.
	failure *regexp.Regexp
}

// simulation runs for longer than by default, since it stops at the first broken promise.
var simulation = suite{"test/simulation", []string{"-steps=600000", "-seed=1"}, regexp.MustCompile(`\[rapid\] failed after \d+ tests: (.{1,110})`)}

var failedSpec = regexp.MustCompile(`\[(?:FAIL|PANICKED!)\] (.*)`)

// suites returns the tests that must catch the mutant.
func (m mutant) suites() []suite {
	own := suite{cmp.Or(m.tests, path.Dir(m.file)), []string{"-ginkgo.no-color", "-ginkgo.seed=1"}, failedSpec}
	if m.beyondSimulation != "" {
		return []suite{own}
	}
	return []suite{own, simulation}
}

// finding is "" when the tests did not run at all, as when a mutant does not compile.
func (s suite) finding(output string) string {
	if match := s.failure.FindStringSubmatch(output); match != nil {
		return match[1]
	}
	return ""
}
