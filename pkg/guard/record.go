// Package guard decides what becomes of an agent's namespace. It is deleted only if Berth created
// that very object and nothing foreign is in it; every doubt keeps it.
package guard

import (
	"strings"
	"time"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// MarkerAnnotation is on a namespace that Berth created. Its value is random.
const MarkerAnnotation = stored.Prefix + "marker"

// What a namespace work remembers is a stored format.
type (
	// Record is all that the guard knows of one namespace.
	Record stored.Namespace
	// Phase is how far the guard has got with it.
	Phase = stored.Phase
	// Claim identifies the one namespace object that Berth created.
	Claim = stored.Claim
	// Wish is what an installation asks of its namespace.
	Wish = stored.Wish
	// Sweep holds the inputs of the cleanup Job.
	Sweep = stored.Sweep
	// Filled is one of the chart's own objects that the agent fills in.
	Filled = stored.Filled
)

// The phases.
const (
	Claiming   = stored.Claiming
	Holding    = stored.Holding
	Releasing  = stored.Releasing
	Sweeping   = stored.Sweeping
	Cancelling = stored.Cancelling
)

// RecordOf reads a namespace work. A record that is damaged or from a later format proves nothing,
// so it reads as a namespace that Berth holds and did not create.
func RecordOf(seen *work.Seen) Record {
	namespace := seen.Name[strings.LastIndex(seen.Name, ".")+1:]
	if record := seen.Records().Namespace; record != nil && record.Namespace == namespace {
		return Record(*record)
	}
	return Record{Version: stored.NamespaceVersion, Namespace: namespace, Phase: Holding, Since: seen.CreationTimestamp.Time, Labelled: true}
}

func (r Record) in(phase Phase, now time.Time) Record {
	r.Phase, r.Since, r.Sweep = phase, now.UTC().Truncate(time.Second), Sweep{}
	return r
}
