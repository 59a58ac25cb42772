package steady

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

var (
	pemBlock = regexp.MustCompile(`(?s)-----BEGIN .*?-----END [A-Z0-9 ]+-----`)
	wholeURL = regexp.MustCompile(`^[a-z][\w+.:-]*://\S+$`)
	// encodedPEM is such a block in base64, as a caBundle or a kubeconfig has it.
	encodedPEM = regexp.MustCompile(`LS0tLS1CRUdJTi[A-Za-z0-9+/]+=*`)
)

// text returns a value of the field as its reader sees it, or "" if that is no text.
func (f field) text(value any) string {
	text, _ := value.(string)
	if f.isSecretData() {
		text = decoded(text)
	}
	return encodedPEM.ReplaceAllStringFunc(text, decoded)
}

func decoded(text string) string {
	if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
		return string(plain)
	}
	return text
}

// serves reports whether the earlier value can stay. It cannot if the text has a fixed part too, and that has changed.
func (f field) serves() bool {
	if f.held == nil || f.text(f.held) == "" && f.text(f.fresh) != "" {
		return false
	}
	other, fresh, held := words(f.text(f.other)), words(f.text(f.fresh)), words(f.text(f.held))
	if !hasFixedPart(other, fresh) {
		return true
	}
	return len(held) == len(fresh) && agree(other, fresh, held)
}

func hasFixedPart(other, fresh []string) bool {
	return len(other) == len(fresh) && slices.ContainsFunc(fresh, func(word string) bool { return slices.Contains(other, word) })
}

// carryOver puts the earlier values into a text whose fixed part has changed. kept are those that other fields have.
func (f field) carryOver(kept Swaps) error {
	ours, _ := f.fresh.(string)
	theirs, _ := f.held.(string)
	parts, swaps := freshOf(f.parts()), Swaps{}
	for _, part := range parts {
		if earlier := cmp.Or(kept[part], parts.Counterpart(part, ours, theirs)); earlier != "" {
			swaps[part] = earlier
		} else if theirs != "" && f.kind == "Secret" {
			return fmt.Errorf("%s has a part at %s that is new on each call, and the text around it has changed too much to find the earlier one; "+
				"give that part a field of its own, with the earlier value", f.name, f.path)
		}
	}
	f.set(swaps.value(f.fresh))
	return nil
}

func words(text string) []string {
	structured := strings.HasPrefix(text, "{") && json.Valid([]byte(text))
	address := wholeURL.MatchString(text)
	return strings.FieldsFunc(pemBlock.ReplaceAllString(text, " PEM "), func(r rune) bool {
		return unicode.IsSpace(r) || structured && r == '"' || address && strings.ContainsRune(":/@?&", r)
	})
}

// isKeyMaterial is true of certificates and keys. They belong together, so all are kept or none.
func (f field) isKeyMaterial() bool {
	return pemBlock.MatchString(f.text(f.fresh))
}

// outdated reports whether an earlier certificate is for other names, or has had two thirds of its life.
func (f field) outdated(now time.Time) bool {
	names := func(c *x509.Certificate) string {
		return fmt.Sprint(slices.Sorted(slices.Values(c.DNSNames)), c.IPAddresses)
	}
	return !slices.EqualFunc(certificates(f.text(f.held)), certificates(f.text(f.fresh)), func(held, fresh *x509.Certificate) bool {
		// Where the two begin long ago, a new one would be due at once.
		due := held.NotAfter.Add(-min(held.NotAfter.Sub(held.NotBefore), fresh.NotAfter.Sub(now)) / 3)
		return names(held) == names(fresh) && (now.Before(due) || !fresh.NotAfter.After(held.NotAfter))
	})
}

// isLoneKey is true of a key that belongs to none of the fields' certificates. It may have sealed data, so no renewal replaces it.
func (f field) isLoneKey(fields []field) bool {
	text := f.text(f.fresh)
	return len(certificates(text)) == 0 && !slices.ContainsFunc(fields, func(other field) bool {
		return slices.ContainsFunc(certificates(other.text(other.fresh)), func(c *x509.Certificate) bool {
			return slices.ContainsFunc(blocks(text), func(key *pem.Block) bool {
				_, err := tls.X509KeyPair(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Raw}), pem.EncodeToMemory(key))
				return err == nil
			})
		})
	})
}

func certificates(text string) (found []*x509.Certificate) {
	for _, block := range blocks(text) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			found = append(found, certificate)
		}
	}
	return found
}

func blocks(text string) (found []*pem.Block) {
	for _, match := range pemBlock.FindAllString(text, -1) {
		// In a YAML or JSON text the block is indented, or has its line breaks escaped.
		lines := strings.Split(strings.ReplaceAll(match, `\n`, "\n"), "\n")
		for i, line := range lines {
			lines[i] = strings.TrimSpace(line)
		}
		if block, _ := pem.Decode([]byte(strings.Join(lines, "\n"))); block != nil {
			found = append(found, block)
		}
	}
	return found
}
