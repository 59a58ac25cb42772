package generated

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"

	"github.com/berth-addon/berth/internal/stored"
)

// maxHashCost keeps a hash that someone left on a cluster from occupying the hub for hours.
const maxHashCost = 14

// recovered returns the result that the existing objects show, or nil. The call has the recorded result, if any.
func (l *Ledger) recovered(c Call, u *use) json.RawMessage {
	found := l.evidence[c.Turn]
	if len(found) == 0 {
		return nil
	}
	if (c.class() == certificate || c.class() == privateKey) && (c.Result != nil || l.recordsPlaceOf(u)) {
		// The works may be behind the record, which has the renewed certificate.
		found = slices.DeleteFunc(slices.Clone(found), func(e evidence) bool { return e.held })
	}
	for _, e := range found {
		if result := l.accept(c, u, e, found); result != nil {
			return result
		}
	}
	return nil
}

func (l *Ledger) recordsPlaceOf(u *use) bool {
	return slices.ContainsFunc(l.record.Values, func(v stored.Value) bool { return v.Func == u.Func && l.score(u, v) > 0 })
}

func (l *Ledger) accept(c Call, u *use, e evidence, all []evidence) json.RawMessage {
	switch recorded := decode[string](c.Result); c.class() {
	case random:
		if isEscaped(recorded, e.text) {
			return c.Result
		}
		return encode(e.text)
	case passwordHash:
		if text := c.hashPrefix() + e.text; text == recorded || verifies(e.text, arg[string](c, len(c.Args)-1)) {
			return encode(text)
		}
	case privateKey:
		if parseKey(e.text) != nil {
			return encode(e.text)
		}
	case certificate:
		if pair, ok := l.pairFor(c, e.text, all); ok && l.serves(encode(pair), u) {
			return encode(pair)
		}
	default:
	}
	return nil
}

// isEscaped reports whether the text is the value as a URL or a quoted string has it. Taken
// for the value itself, it would be escaped once more on every render.
func isEscaped(value, text string) bool {
	return text == url.QueryEscape(value) || `"`+text+`"` == strconv.Quote(value) || `"`+text+`"` == string(encode(value))
}

func verifies(hash, password string) bool {
	cost, err := bcrypt.Cost([]byte(hash))
	return err == nil && cost <= maxHashCost && bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
}

// pairFor returns the certificate with its key, if it is one that the call could have made.
func (l *Ledger) pairFor(c Call, text string, all []evidence) (stored.KeyPair, bool) {
	cert := parseCertificate(text)
	if cert == nil || !c.describes(cert) {
		return stored.KeyPair{}, false
	}
	if key, given := c.givenKey(); given {
		return stored.KeyPair{Cert: text, Key: key}, isKeyOf(key, cert)
	}
	if recorded := decode[stored.KeyPair](c.Result); succeeds(parseCertificate(recorded.Cert), cert) {
		return recorded, true
	}
	var keys []string
	for _, e := range all {
		keys = append(keys, e.text)
	}
	for _, v := range l.record.Values {
		keys = append(keys, v.Secret())
	}
	if i := slices.IndexFunc(keys, func(key string) bool { return isKeyOf(key, cert) }); i >= 0 {
		return stored.KeyPair{Cert: text, Key: keys[i]}, true
	}
	return stored.KeyPair{Cert: text}, true
}

// untransformed returns a Secret's existing text if the chart only cuts the call's result or changes its
// case to get that field. Doing so again changes nothing, so the text can stand for the result everywhere.
func (l *Ledger) untransformed(c Call) (string, bool) {
	probe := strings.ToLower(decode[string](l.survey.use(c.Turn).Result))
	for _, f := range l.survey.fields {
		if !f.inSecret() || !slices.Equal(f.turns(), []string{c.Turn}) || !strings.Contains(probe, strings.ToLower(plain(f.layer.text))) {
			continue
		}
		if e, found := l.existingAt(f.Field); found && c.class() == random && plain(f.layer.text) != "" && plain(e.Text) != "" {
			return plain(e.Text), true
		}
	}
	return "", false
}

// existingAt prefers the cluster's text to that of the works.
func (l *Ledger) existingAt(field Field) (best Existing, found bool) {
	for _, e := range l.existing {
		if e.Field == field && e.Text != "" && (!found || best.Held) {
			best, found = e, true
		}
	}
	return best, found
}

// plain returns "" unless the base64 is that of a text.
func plain(encoded string) string {
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !utf8.Valid(text) {
		return ""
	}
	return string(text)
}
