package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/volsync"
)

// longestValue keeps a certificate from filling the screen.
const longestValue = 240

var actionColours = map[fleet.Action]colour{fleet.Refused: red, fleet.Uninstall: yellow, fleet.Move: yellow, fleet.Uncertain: yellow, fleet.Install: green}

// printForecasts heads each with its addon, unless it is the only one and VolSync's.
func printForecasts(s *screen, forecasts []fleet.Forecast, wide bool) error {
	for i, forecast := range forecasts {
		if i > 0 {
			s.line()
		}
		if len(forecast.Groups) > 0 && (len(forecasts) > 1 || forecast.Addon != volsync.Name) {
			s.line(span{bold, forecast.Addon + ":"})
		}
		printForecast(s, forecast, wide)
	}
	return s.err
}

func printForecast(s *screen, forecast fleet.Forecast, wide bool) {
	if len(forecast.Groups) == 0 {
		s.linef("No cluster in this plan has %s.", forecast.Addon)
		return
	}
	digits := len(strconv.Itoa(len(forecast.Groups[0].Clusters)))
	indent := strings.Repeat(" ", digits+len(" clusters  "))
	for _, g := range forecast.Groups {
		noun, tint := "clusters", actionColours[g.Action]
		if len(g.Clusters) == 1 {
			noun = "cluster "
		}
		if g.Conflict != "" || slices.ContainsFunc(g.Fates, func(fate fleet.Fate) bool { return fate.Unprotected }) {
			tint = red
		}
		s.line(span{bold, fmt.Sprintf("%*d %s", digits, len(g.Clusters), noun)}, span{text: "  "}, span{tint, g.Summary})
		for _, detail := range details(g, lister(wide)) {
			s.linef("%s%s", indent, detail)
		}
		printDiff(s, indent, g)
	}
}

func details(g fleet.Group, list func([]string) string) []string {
	var lines []string
	add := func(label string, names []string) {
		if len(names) > 0 {
			lines = append(lines, fmt.Sprintf("%-9s %s", label+":", list(names)))
		}
	}
	add("on", g.Clusters)
	if len(g.Stages) > 0 {
		add("stages", []string{strings.Join(g.Stages, "; ")})
	}
	add("restarts", g.Restarts)
	add("adds", g.Added)
	add("changes", g.Changed)
	add("removes", g.Removed)
	if g.CRDs {
		add("applies", []string{"this version's CRDs"})
	}
	for _, note := range g.Notes {
		add("note", []string{note})
	}
	return lines
}

func printDiff(s *screen, indent string, g fleet.Group) {
	if len(g.Diff) > 0 && g.Example != "" && len(g.Clusters) > 1 {
		s.linef("%sAs on %s; generated values differ on the others:", indent, g.Example)
	}
	for _, object := range g.Diff {
		s.line(span{text: indent}, span{bold, object.Object})
		for _, field := range object.Fields {
			if field.Before != "" {
				s.line(span{text: indent}, span{red, fmt.Sprintf("- %s: %s", field.Path, shorten(field.Before))})
			}
			if field.After != "" {
				s.line(span{text: indent}, span{green, fmt.Sprintf("+ %s: %s", field.Path, shorten(field.After))})
			}
		}
	}
}

func shorten(value string) string {
	if runes := []rune(value); len(runes) > longestValue {
		return fmt.Sprintf("%s... (%d characters; -o json has them all)", string(runes[:longestValue]), len(runes))
	}
	return value
}
