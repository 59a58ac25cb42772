// Package generated ties the random values and certificates of a chart to the fields that they fill.
//
// A chart is first rendered with probes, which are recognisable stand-ins, and a Survey notes where each
// one lands. A Ledger then answers the calls of the real render from the existing objects and the record.
// The real values could not serve as probes: a recovered password may be a word that occurs anywhere.
package generated

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/berth-addon/berth/internal/stored"
)

// class says what a function's result is, and so how it is found and when it still serves.
type class int

const (
	// clock is a time, which is no state of the addon.
	clock class = iota
	// random is a string that serves whatever the arguments have become.
	random
	number
	passwordHash
	cipherText
	privateKey
	certificate
)

var classes = map[string]class{
	"now": clock, "ago": clock,
	"randAlpha": random, "randAlphaNum": random, "randAscii": random, "randBytes": random, "randNumeric": random, "uuidv4": random,
	// Charts shuffle other random strings, which are in no field and so may change.
	"shuffle":  random,
	"randInt":  number,
	"htpasswd": passwordHash, "bcrypt": passwordHash,
	"encryptAES":    cipherText,
	"genPrivateKey": privateKey,
	"genCA":         certificate, "genCAWithKey": certificate,
	"genSelfSignedCert": certificate, "genSelfSignedCertWithKey": certificate,
	"genSignedCert": certificate, "genSignedCertWithKey": certificate,
}

// Funcs names the template functions that answer differently each time.
func Funcs() []string {
	return slices.Sorted(maps.Keys(classes))
}

// Call is one call of such a function.
type Call struct {
	Func string
	Args []any
	// Site is that of stored.Value.
	Site string
	// Turn names the call without its arguments, so it is the same with probes as with real values.
	Turn string
	// Make runs the real function.
	Make   func() (json.RawMessage, error)
	Result json.RawMessage
}

// Source gives each call of one render its result.
type Source func(Call) (json.RawMessage, error)

// Replay answers as these calls were answered, and any other with a probe.
func Replay(calls []Call) Source {
	return func(c Call) (json.RawMessage, error) {
		if i := slices.IndexFunc(calls, func(made Call) bool { return made.Turn == c.Turn }); i >= 0 {
			return calls[i].Result, nil
		}
		return Probe(c)
	}
}

// Secret returns the text in the result that no message may quote, if there is one.
func (c Call) Secret() string {
	return stored.Value{Func: c.Func, Result: c.Result}.Secret()
}

func (c Call) class() class { return classes[c.Func] }

// argsHash is stored.Value.Args.
func (c Call) argsHash() string {
	if c.class() == random {
		return ""
	}
	return hashOf(encode([]any{c.Func, c.Args}))
}

// arg returns the zero value for an argument that the function does not have.
func arg[T any](c Call, i int) (value T) {
	if i < len(c.Args) {
		value, _ = c.Args[i].(T)
	}
	return value
}

// givenKey returns the private key that a certificate is to be made for, if the chart gives one.
func (c Call) givenKey() (key string, given bool) {
	if !strings.HasSuffix(c.Func, "WithKey") {
		return "", false
	}
	return arg[string](c, len(c.Args)-1), true
}

// signer returns the CA that is to sign a leaf.
func (c Call) signer() (ca stored.KeyPair, signed bool) {
	if !strings.HasPrefix(c.Func, "genSignedCert") {
		return ca, false
	}
	return decode[stored.KeyPair](encode(c.Args[4])), true
}

// encode is for arguments, which the site has already been made of, and for results.
func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}

// decode returns the zero value for a result of another type.
func decode[T any](result json.RawMessage) (value T) {
	_ = json.Unmarshal(result, &value)
	return value
}

func hashOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:10])
}
