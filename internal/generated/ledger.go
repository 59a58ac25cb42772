package generated

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/berth-addon/berth/internal/stored"
)

// Ledger answers the calls of the real render: with what the fields hold now, or else with what
// the record has for them, or else with something new.
type Ledger struct {
	survey   Survey
	record   stored.Generated
	existing []Existing
	evidence map[string][]evidence
	renew    time.Time
	// made holds the new values by site, so that a second attempt does not make its keys again.
	made map[string]json.RawMessage
	// refused are the CAs that would have had to sign without their key.
	refused []string
	retry   bool

	// taken holds the indexes of the recorded values that a call has got.
	taken   map[int]bool
	entries []entry
}

// entry is a call that has been answered.
type entry struct {
	Call
	places []stored.Place
	// recorded is true when the record had a value for it, and recovered when the existing objects did.
	recorded, recovered bool
}

// NewLedger returns a ledger that signs again each leaf that is due at renew.
func NewLedger(survey Survey, record stored.Generated, existing []Existing, renew time.Time) *Ledger {
	return &Ledger{
		survey: survey, record: record, existing: existing, evidence: survey.evidenceIn(existing), renew: renew,
		made: map[string]json.RawMessage{}, taken: map[int]bool{},
	}
}

// Answer is the Source of the real render.
func (l *Ledger) Answer(c Call) (result json.RawMessage, err error) {
	u := l.survey.use(c.Turn)
	e := entry{Call: c, places: u.storedPlaces()}
	if i := l.match(c, u); i >= 0 && l.serves(l.record.Values[i].Result, u) {
		l.taken[i], e.recorded, e.Result = true, true, l.record.Values[i].Result
		if len(e.places) == 0 {
			e.places = l.record.Values[i].Places
		}
	}
	if found := l.recovered(e.Call, u); found != nil {
		e.recovered, e.Result = true, found
	}
	if e.Result == nil {
		if e.Result, err = l.make(c); err != nil {
			return nil, err
		}
	}
	if e.Result, err = renewed(e.Call, l.renew); err != nil {
		return nil, err
	}
	l.entries = append(l.entries, e)
	return e.Result, nil
}

// serves is false for a certificate whose key is lost and is now needed.
func (l *Ledger) serves(result json.RawMessage, u *use) bool {
	pair := decode[stored.KeyPair](result)
	return pair.Cert == "" || pair.Key != "" || !u.shipsKey && !slices.Contains(l.refused, pair.Cert)
}

func (l *Ledger) make(c Call) (result json.RawMessage, err error) {
	if ca, signed := c.signer(); signed && ca.Cert != "" && ca.Key == "" {
		if !slices.Contains(l.refused, ca.Cert) {
			l.refused, l.retry = append(l.refused, ca.Cert), true
		}
		return nil, errors.New("the key of its CA is not known")
	}
	if text, found := l.untransformed(c); found {
		return encode(text), nil
	}
	if l.made[c.Site] == nil {
		l.made[c.Site], err = c.Make()
	}
	return l.made[c.Site], err
}

// Retry reports whether the render failed for a CA that the ledger will now replace, and if so starts over.
func (l *Ledger) Retry() bool {
	if !l.retry {
		return false
	}
	l.retry, l.taken, l.entries = false, map[int]bool{}, nil
	return true
}

// Values returns the record of what has been answered.
func (l *Ledger) Values() (values []stored.Value) {
	for _, e := range l.entries {
		values = append(values, stored.Value{Site: e.Site, Func: e.Func, Args: e.argsHash(), Places: e.places, Result: e.Result})
	}
	return values
}
