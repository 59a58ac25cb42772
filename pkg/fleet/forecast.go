package fleet

// Forecast is what a change does to a fleet, once every rollout has finished.
type Forecast struct {
	Addon    string   `json:"addon"`
	Groups   []Group  `json:"groups"`
	Warnings []string `json:"warnings,omitempty"`
	// Others are the forecasts of the other addons that the change concerns.
	Others []Forecast `json:"others,omitempty"`
}

// All lists the forecast of each addon.
func (f Forecast) All() []Forecast {
	return append([]Forecast{f}, f.Others...)
}

// Refusals counts the clusters on which the change cannot be carried out.
func (f Forecast) Refusals() int {
	n := 0
	for _, other := range f.Others {
		n += other.Refusals()
	}
	for _, g := range f.Groups {
		if g.Action == Refused {
			n += len(g.Clusters)
		}
	}
	return n
}
