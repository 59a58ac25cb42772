package docs_test

import (
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/check"
	"github.com/berth-addon/berth/pkg/cli"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/plan"
)

// rows returns the cells of the tables between a heading and the next, without their headers.
func rows(page, heading string) (found [][]string) {
	GinkgoHelper()
	_, section, _ := strings.Cut(read(filepath.Join(root, "docs", page)), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	for line := range strings.Lines(section) {
		if strings.HasPrefix(line, "|---") {
			found = found[:len(found)-1]
		} else if strings.HasPrefix(line, "| ") {
			found = append(found, strings.Split(line, " | "))
		}
	}
	Expect(found).NotTo(BeEmpty(), "%s has no table under %s", page, heading)
	return found
}

// quoted returns what a cell has in backticks.
func quoted(cell string) (words []string) {
	for _, match := range regexp.MustCompile("`([^`]*)`").FindAllStringSubmatch(cell, -1) {
		words = append(words, match[1])
	}
	return words
}

func firstColumn(page, heading string) (words []string) {
	GinkgoHelper()
	for _, row := range rows(page, heading) {
		words = append(words, quoted(row[0])...)
	}
	return words
}

// keysOf returns the JSON keys of a struct, but for those to leave out.
func keysOf[T any](prefix string, but ...string) (keys []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" && !slices.Contains(but, key) {
			keys = append(keys, prefix+key)
		}
	}
	return keys
}

func distinct(words ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(words...))))
}

// ofLogging is true of controller-runtime's flags, which the manual names as a family.
func ofLogging(flag string) bool {
	return strings.HasPrefix(flag, "--zap-")
}

var _ = Describe("the manual's tables", func() {
	It("list the commands", func() {
		documented, actual := []string{"help"}, []string{}
		for _, usage := range firstColumn("cli.md", "The command line") {
			documented = append(documented, strings.Fields(usage)[0])
		}
		for _, cmd := range cli.NewCommand().Commands() {
			actual = append(actual, cmd.Name())
		}
		Expect(documented).To(ConsistOf(actual))
	})

	It("list each command's flags", func() {
		documented := map[string][]string{"add": firstColumn("cli.md", "From a chart to a fleet"), "controller": firstColumn("cli.md", "The controller's flags")}
		for _, row := range rows("cli.md", "Flags") {
			for _, command := range quoted(row[1]) {
				documented[command] = append(documented[command], quoted(row[0])...)
			}
		}
		for _, cmd := range cli.NewCommand().Commands() {
			var actual []string
			cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
				if actual = append(actual, "--"+flag.Name); flag.Shorthand != "" {
					actual = append(actual, "-"+flag.Shorthand)
				}
			})
			// Only the manager writes the cleanup Job's command line.
			if cmd.Name() != "sweep" {
				Expect(slices.DeleteFunc(documented[cmd.Name()], ofLogging)).To(ConsistOf(slices.DeleteFunc(actual, ofLogging)), cmd.Name())
			}
		}
	})

	It("give the controller's defaults", func() {
		controller, _, err := cli.NewCommand().Find([]string{"controller"})
		Expect(err).NotTo(HaveOccurred())
		for _, row := range rows("cli.md", "The controller's flags") {
			for i, name := range slices.DeleteFunc(quoted(row[0]), ofLogging) {
				flag := controller.Flag(strings.TrimPrefix(name, "--"))
				switch {
				case flag.DefValue == "" || flag.DefValue == "[]":
					// The manual says in words what stands in for it.
				case flag.Value.Type() == "duration":
					Expect(time.ParseDuration(quoted(row[1])[i])).To(WithTransform(time.Duration.String, Equal(flag.DefValue)), name)
				default:
					Expect(quoted(row[1])[i]).To(Equal(flag.DefValue), name)
				}
			}
		}
	})

	// A command's own envelope is not exported, and so is read from its file.
	DescribeTable("list the fields of", func(command, file string, keys ...[]string) {
		formats := rows("cli.md", "Output formats")
		i := slices.IndexFunc(formats, func(row []string) bool { return slices.Contains(quoted(row[0]), command) })
		Expect(i).NotTo(Equal(-1))
		documented := slices.DeleteFunc(quoted(formats[i][1]), func(word string) bool { return strings.HasPrefix(word, "--") })
		Expect(distinct(documented)).To(ConsistOf(distinct(append(keys, captured(`json:"(\w+)`, files("pkg/cli/"+file)...))...)))
	},
		func(command, _ string, _ ...[]string) string { return command },
		Entry(nil, "status", "status.go", keysOf[fleet.Row](""), keysOf[fleet.Rollout]("")),
		Entry(nil, "plan", "plan.go", keysOf[fleet.Forecast](""), keysOf[fleet.Group](""), keysOf[fleet.Fate](""), keysOf[fleet.ObjectDiff](""), keysOf[fleet.Field]("")),
		Entry(nil, "explain", "explain.go", keysOf[fleet.Explanation]("")),
		Entry(nil, "explain --values", "values.go", keysOf[plan.Value]("")),
		Entry(nil, "history", "history.go", keysOf[fleet.HistoryEntry]("")),
		Entry(nil, "check", "check.go", keysOf[check.Finding]("")),
	)

	It("list a definition's keys", func() {
		Expect(firstColumn("adding-an-addon.md", "The definition")).To(ConsistOf(slices.Concat(
			keysOf[addon.Definition]("", "apiVersion", "kind", "namespace", "cleanup", "rollout"),
			keysOf[addon.Namespaces]("namespace."), keysOf[addon.Cleanup]("cleanup."), keysOf[addon.Rollout]("rollout."),
			keysOf[addon.Rule]("", "group", "kind", "name"))))
		Expect(firstColumn("values.md", "ConfigMaps and Secrets")).To(ContainElements(keysOf[addon.ValuesReference]("")))
	})

	It("list the roles of the works that Berth writes", func() {
		Expect(firstColumn("architecture.md", "Works")).To(ConsistOf(captured(`\bRole = "([a-z]+)"`, files("pkg/work/*.go")...)))
	})

	It("list the packages, each above those that it imports", func() {
		table := rows("architecture.md", "Packages")
		rank := func(folder string) int {
			return slices.IndexFunc(table, func(row []string) bool { return slices.Contains(quoted(row[0]), folder) })
		}
		var folders []string
		for _, path := range files("controllers/*.go", "internal/*/*.go", "pkg/*/*.go", "pkg/*/*/*.go") {
			folder := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), root+"/")
			folders = append(folders, folder)
			for _, imported := range captured(`"github.com/berth-addon/berth/((?:controllers|internal|pkg)[\w/]*)"`, path) {
				Expect(rank(imported)).To(BeNumerically(">=", rank(folder)), "%s imports %s", path, imported)
			}
		}
		Expect(firstColumn("architecture.md", "Packages")).To(ConsistOf(distinct(folders)))
	})
})
