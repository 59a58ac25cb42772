package plan

// stage is one step of a change. Both functions derive all from the works, so no pass has to remember
// how far the last one got, and a stage that has nothing to do costs no write and no wait.
type stage struct {
	// write returns the writes that the stage needs.
	write func(installation) outcome
	// wait returns why the stage has not ended. Until it returns nothing, no later stage runs.
	wait func(installation) []*Trouble
}

var (
	// protection comes before all else, whatever the configuration says. It is all that a takeover adds.
	protection = stage{installation.protect, installation.unprotected}
	// namespaces claims the destination, and takes each namespace that the agent has left towards its cleanup.
	namespaces = stage{write: installation.guardNamespaces}

	// deploying is an install, an edit, an upgrade or a move.
	deploying = []stage{
		protection,
		namespaces,
		{installation.grantForRemoval, installation.stillTerminating},
		{wait: installation.namespaceUnready},
		{write: installation.grant},
		{write: installation.deploy},
	}
	uninstalling = []stage{
		protection,
		namespaces,
		{write: installation.removeAgent},
		{write: installation.revoke},
	}
	// keeping leaves the agent as it is, while there is no configuration to follow.
	keeping = []stage{protection, namespaces}
)

// advance runs the stages of the change that is due, up to the first that has not ended.
func (in installation) advance() (o outcome) {
	stages := deploying
	if !in.Installed() {
		stages = uninstalling
	} else if in.intent == nil {
		stages = keeping
	}
	for _, s := range stages {
		if s.write != nil {
			o = o.and(s.write(in))
		}
		if s.wait != nil {
			if waits := s.wait(in); len(waits) > 0 {
				return o.and(troubled(waits...))
			}
		}
	}
	return o
}
