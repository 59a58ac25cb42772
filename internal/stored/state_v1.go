package stored

import (
	"regexp"

	"github.com/berth-addon/berth/internal/origin"
)

// Version 1 of the state kept sentences. These are all that it could hold, whatever is said today.
var (
	whyV1 = regexp.MustCompile(`^(?:chosen by AddOnDeploymentConfig (\S+)|([^;]+))` +
		`(?:; this addon ignores spec.installNamespace, so name (.+) in an AddOnDeploymentConfig)?(?:; AddOnDeploymentConfig (\S+) holds only .*)?$`)
	kindsV1 = map[string]origin.Kind{
		"":                    origin.Config,
		"the addon's default": origin.Definition,
		"chosen by the ManagedClusterAddOn's spec.installNamespace": origin.Addon,
		"which its deploy type fixes":                               origin.DeployType,
		"where it already ran":                                      origin.Running,
	}
	heldV1 = regexp.MustCompile(`^The move to (\S+) is held because `)
)

// migrate fills in what the text, a state of version 1, says in words.
func (s *State) migrate(text string) {
	s.Origin = origin.Origin{Kind: origin.Running}
	old := read[struct {
		Why     string   `json:"why"`
		Notices []string `json:"notices"`
	}](text)
	if old == nil {
		return
	}
	if why := whyV1.FindStringSubmatch(old.Why); why != nil && old.Why != "" && kindsV1[why[2]] != "" {
		s.Origin = origin.Origin{Kind: kindsV1[why[2]], Name: why[1], Ignored: why[3], Ambiguous: why[4]}
	}
	for _, notice := range old.Notices {
		if held := heldV1.FindStringSubmatch(notice); held != nil && s.Hold != "" {
			s.Destination = held[1]
		} else {
			s.Notices = append(s.Notices, notice)
		}
	}
}
