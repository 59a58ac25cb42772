// Command mutate takes out each safeguard in turn, and shows which tests notice. It fails if none
// does. Run it from the module's root; arguments limit it to the mutants that they name.
//
// The changed source goes to the compiler as an overlay, so the checkout is never touched.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "berth-mutate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := checkBaseline(chosen); err != nil {
		return err
	}
	var errs []error
	for _, m := range chosen {
		fmt.Printf("%s: %s\n", m.name, m.effect)
		if err := m.try(scratch); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", m.name, err))
		}
	}
	fmt.Printf("Caught %d of %d mutants.\n", len(chosen)-len(errs), len(chosen))
	return errors.Join(errs...)
}

func choose(names []string) ([]mutant, error) {
	if len(names) == 0 {
		return mutants, nil
	}
	var chosen []mutant
	for _, name := range names {
		i := slices.IndexFunc(mutants, func(m mutant) bool { return m.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no mutant %q; see test/mutate/mutants.go", name)
		}
		chosen = append(chosen, mutants[i])
	}
	return chosen, nil
}

// checkBaseline makes sure that a failure means something: a test that fails anyway catches every mutant.
func checkBaseline(chosen []mutant) error {
	var passed []string
	for _, m := range chosen {
		for _, s := range m.suites() {
			if slices.Contains(passed, s.pkg) {
				continue
			}
			if output, err := s.run(); err != nil {
				return fmt.Errorf("%s fails without any mutant: %w\n%s", s.pkg, err, output)
			}
			passed = append(passed, s.pkg)
		}
	}
	return nil
}

// try requires each of the mutant's suites to fail.
func (m mutant) try(scratch string) error {
	overlay, err := m.writeOverlay(scratch)
	if err != nil {
		return err
	}
	var errs []error
	for _, s := range m.suites() {
		output, err := s.run("-overlay", overlay)
		switch finding := s.finding(output); {
		case err == nil:
			fmt.Printf("  %-18s SURVIVED\n", s.pkg)
			errs = append(errs, fmt.Errorf("it survives %s", s.pkg))
		case finding == "":
			errs = append(errs, fmt.Errorf("%s failed, but not by a test: %w\n%s", s.pkg, err, output))
		default:
			fmt.Printf("  %-18s %s\n", s.pkg, finding)
		}
	}
	return errors.Join(errs...)
}

func (m mutant) writeOverlay(scratch string) (string, error) {
	source, err := m.apply(".")
	if err != nil {
		return "", err
	}
	changed, overlay := filepath.Join(scratch, m.name+".go"), filepath.Join(scratch, "overlay.json")
	text, err := json.Marshal(map[string]map[string]string{"Replace": {m.file: changed}})
	if err != nil {
		return "", err
	}
	return overlay, errors.Join(os.WriteFile(changed, []byte(source), 0o600), os.WriteFile(overlay, text, 0o600))
}

// apply returns the file without the safeguard.
func (m mutant) apply(root string) (string, error) {
	source, err := os.ReadFile(filepath.Join(root, m.file))
	if err != nil {
		return "", err
	}
	if n := strings.Count(string(source), m.pattern); n != 1 {
		return "", fmt.Errorf("%s has %q %d times, not once; update test/mutate/mutants.go", m.file, m.pattern, n)
	}
	return strings.Replace(string(source), m.pattern, m.replacement, 1), nil
}

func (s suite) run(flags ...string) (string, error) {
	// A mutant is often code that vet would refuse.
	args := slices.Concat([]string{"test", "-vet=off"}, flags, []string{"./" + s.pkg}, s.flags)
	cmd := exec.Command("go", args...)
	// A package without property tests would refuse these as flags.
	cmd.Env = append(os.Environ(), "RAPID_NOFAILFILE=true", "RAPID_SHRINKTIME=0s")
	output, err := cmd.CombinedOutput()
	return string(output), err
}
