package generated

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"math/rand/v2"
	"time"

	"github.com/berth-addon/berth/internal/stored"
)

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	// digits has no zero, which YAML drops at the start of a number.
	digits = "123456789"
	// pemLineBytes fill one line of a PEM block.
	pemLineBytes = 48
)

// Probe answers with a stand-in that has the form of the function's result and depends only on the turn. It makes no key.
func Probe(c Call) (json.RawMessage, error) {
	return prober{Call: c}.result(), nil
}

// varying is Probe, but the chosen calls get a stand-in that differs in every character.
func varying(chosen func(Call) bool) Source {
	return func(c Call) (json.RawMessage, error) {
		p := prober{Call: c}
		if c.varies() && chosen(c) {
			p.shift = 1
		}
		return p.result(), nil
	}
}

// varies is true for the values that charts cut, hash or otherwise make unrecognisable.
func (c Call) varies() bool {
	return c.class() == random || c.class() == number
}

type prober struct {
	Call
	shift int
}

func (p prober) result() json.RawMessage {
	switch p.class() {
	case random:
		return encode(p.randomString())
	case number:
		low, high := arg[int](p.Call, 0), arg[int](p.Call, 1)
		return encode(low + min(p.shift, max(0, high-low-1)))
	case passwordHash:
		return encode(p.hashPrefix() + "$2a$10$" + p.text(letters, 53))
	case cipherText:
		return encode(p.text(letters, 44))
	case privateKey:
		return encode(p.block("PRIVATE KEY"))
	case certificate:
		key, given := p.givenKey()
		if !given {
			key = p.block("RSA PRIVATE KEY")
		}
		return encode(stored.KeyPair{Cert: p.block(certificateBlock), Key: key})
	default:
		if p.Func == "ago" {
			return encode("1s")
		}
		return encode(time.Unix(1<<31, 0).UTC())
	}
}

func (p prober) randomString() string {
	length := max(0, arg[int](p.Call, 0))
	switch p.Func {
	case "uuidv4":
		hex := p.text("0123456789abcdef", 30)
		return hex[:8] + "-" + hex[8:12] + "-4" + hex[12:15] + "-a" + hex[15:18] + "-" + hex[18:]
	case "randBytes":
		return base64.StdEncoding.EncodeToString([]byte(p.text(letters, length)))
	case "randNumeric":
		return p.text(digits, length)
	case "shuffle":
		length = len(arg[string](p.Call, 0))
	}
	return p.text(letters, length)
}

func (p prober) block(kind string) string {
	p.Turn += kind
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte(p.text(letters, pemLineBytes))}))
}

func (p prober) text(alphabet string, length int) string {
	stream, text := rand.NewChaCha8(sha256.Sum256([]byte(p.Turn))), make([]byte, length)
	for i := range text {
		text[i] = alphabet[(int(stream.Uint64()>>40)+p.shift)%len(alphabet)]
	}
	return string(text)
}

// hashPrefix is what precedes the bcrypt hash in the result.
func (c Call) hashPrefix() string {
	if c.Func == "htpasswd" {
		return arg[string](c, 0) + ":"
	}
	return ""
}
