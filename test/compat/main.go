// Compat fails if this checkout breaks what the last release promised: its exported Go API, flags, chart values, output
// fields and metrics. Additions pass. Run it from the module's root; with -write it makes the checkout the new baseline.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/pkg/cli"
)

const (
	baselineDir = "test/compat/baseline"
	chartDir    = "manifests/berth"
)

// surface is one part of what a release promises.
type surface struct {
	// file is its name in baselineDir.
	file string
	// describe returns what the file would hold if this checkout were released.
	describe func() ([]byte, error)
	// breaks compares two such descriptions.
	breaks func(released, current []byte) ([]string, error)
}

func main() {
	write := flag.Bool("write", false, "replace the baseline with this checkout")
	flag.Parse()
	if err := run(*write); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(write bool) error {
	// A flag's default is the manager's namespace, which would otherwise differ when this runs in a Pod.
	if err := os.Setenv("POD_NAMESPACE", "$POD_NAMESPACE"); err != nil {
		return err
	}
	m, err := loadModule(".")
	if err != nil {
		return err
	}
	var errs []error
	for _, s := range append(sourceSurfaces(m, printed), otherSurfaces...) {
		if write {
			errs = append(errs, s.write(baselineDir))
		} else {
			errs = append(errs, s.check(baselineDir))
		}
	}
	return errors.Join(errs...)
}

func sourceSurfaces(m module, printed map[string]string) []surface {
	return []surface{
		{"api.txt", func() ([]byte, error) { return m.api(), nil }, m.apiBreaks},
		{"output.yaml", encoded(func() (outputs, error) { return m.outputs(printed) }), decoded(outputBreaks)},
		{"metrics.yaml", func() ([]byte, error) { return yaml.Marshal(m.metrics()) }, decoded(metricBreaks)},
	}
}

var otherSurfaces = []surface{
	{"flags.yaml", func() ([]byte, error) { return yaml.Marshal(commandsOf(cli.NewCommand())) }, decoded(commandBreaks)},
	{"values.yaml", encoded(func() (node, error) { return readValues(chartDir + "/values.yaml") }), decoded(defaultBreaks)},
	{"values.schema.json", func() ([]byte, error) { return os.ReadFile(chartDir + "/values.schema.json") }, decoded(schemaBreaks)},
}

func (s surface) write(dir string) error {
	current, err := s.describe()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, s.file), current, 0o644)
}

func (s surface) check(dir string) error {
	path := filepath.Join(dir, s.file)
	released, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	current, err := s.describe()
	if err != nil {
		return err
	}
	breaks, err := s.breaks(released, current)
	if err != nil {
		return fmt.Errorf("compare with %s: %w", path, err)
	}
	if len(breaks) == 0 {
		return nil
	}
	text := fmt.Sprintf("these changes break users of the last release (%s); keep the old form working beside the new:", path)
	for _, line := range breaks {
		text += "\n  " + line
	}
	return errors.New(text)
}

func encoded[T any](describe func() (T, error)) func() ([]byte, error) {
	return func() ([]byte, error) {
		value, err := describe()
		if err != nil {
			return nil, err
		}
		return yaml.Marshal(value)
	}
}

func decoded[T any](breaks func(released, current T) []string) func(released, current []byte) ([]string, error) {
	return func(released, current []byte) ([]string, error) {
		var before, after T
		if err := errors.Join(yaml.UnmarshalStrict(released, &before), yaml.UnmarshalStrict(current, &after)); err != nil {
			return nil, err
		}
		return breaks(before, after), nil
	}
}
