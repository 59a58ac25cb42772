// Scale measures a manager on a lab hub with many clusters, from each request until every addon is Available with it.
// The clusters have no agents: the benchmark answers for them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/berth-addon/berth/test/lab"
)

func main() {
	clusters := flag.Int("clusters", 300, "the size of the fleet")
	runs := flag.Int("runs", 3, "how often to measure, each time on a new hub")
	baseline := flag.String("baseline", "", "another manager of VolSync, to measure in turn with Berth")
	compare := flag.String("compare", "", "measure a small addon in two ways instead: values, addons or size")
	flag.Parse()
	setups, err := setupsFor(*clusters, *baseline, *compare, flag.Args())
	if err == nil && *runs < 1 {
		err = errors.New("-runs must be at least 1")
	}
	if err == nil {
		err = run(setups, *runs)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "scale:", err)
		os.Exit(1)
	}
}

// run lets the setups take turns, so that a slow spell of the machine falls on all of them.
func run(setups []setup, runs int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	berth, err := lab.BuildBerth(ctx)
	if err != nil {
		return err
	}
	results := make([][]result, len(setups))
	for n := range runs {
		for i, s := range setups {
			fmt.Fprintf(os.Stderr, "Run %d of %d: %s\n", n+1, runs, s)
			r, err := s.measure(ctx, berth)
			if err != nil {
				return fmt.Errorf("%s: %w", s, err)
			}
			results[i] = append(results[i], r)
		}
	}
	return report(os.Stdout, setups, results)
}
