package generated

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	hidden = "(hidden)"
	// shortestHidden is the length below which a text is part of most messages by chance.
	shortestHidden = 4
)

// Hide returns the message without the secrets, be they plain, quoted or inside base64.
func Hide(message string, secrets []string) string {
	var forms []string
	for _, secret := range secrets {
		forms = append(forms, formsOf(secret)...)
	}
	// Marking first keeps one secret from breaking up another that it overlaps.
	covered := make([]bool, len(message))
	cover := func(start, end int) {
		for i := start; i < end; i++ {
			covered[i] = true
		}
	}
	for i := range len(message) {
		for _, form := range forms {
			if strings.HasPrefix(message[i:], form) {
				cover(i, i+len(form))
			}
		}
	}
	for start, end := range base64Runs(message) {
		if encodesAny(message[start:end], forms, encodings) {
			cover(start, end)
		}
	}
	return without(message, covered)
}

func formsOf(secret string) []string {
	quoted, inJSON := strconv.Quote(secret), string(encode(secret))
	forms := []string{
		secret, quoted[1 : len(quoted)-1], inJSON[1 : len(inJSON)-1], url.QueryEscape(secret),
		strings.ToUpper(secret), strings.ToLower(secret), base64.StdEncoding.EncodeToString([]byte(secret)),
	}
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= unmistakable {
			forms = append(forms, line)
		}
	}
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return len(form) < shortestHidden })
}

func encodesAny(run string, forms []string, depth int) bool {
	decoded, err := base64.StdEncoding.DecodeString(run)
	if err != nil || depth == 0 {
		return false
	}
	text := string(decoded)
	for start, end := range base64Runs(text) {
		if encodesAny(text[start:end], forms, depth-1) {
			return true
		}
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
}

func without(message string, covered []bool) string {
	var text strings.Builder
	for i, gone := range covered {
		if !gone {
			text.WriteByte(message[i])
		} else if i == 0 || !covered[i-1] {
			text.WriteString(hidden)
		}
	}
	return text.String()
}
