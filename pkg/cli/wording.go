package cli

import (
	"fmt"
	"strings"
)

// count reads "1 cluster" or "3 clusters".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// few lists the first names, and says how many more there are.
func few(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// lister returns few, or for -o wide a function that leaves no name out.
func lister(wide bool) func([]string) string {
	if wide {
		return func(names []string) string { return strings.Join(names, ", ") }
	}
	return few
}
