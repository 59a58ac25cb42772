package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// settingsFile matches the files that Helm parses as it loads a chart.
var settingsFile = regexp.MustCompile(`^(charts/[^/]+/)*((Chart|requirements)\.(yaml|lock)|values\.yaml)$`)

// Chart loads a chart from a folder or a .tgz.
func Chart(path string) (*addon.Content, error) {
	content, err := localChart(path, "")
	if err != nil {
		return nil, fmt.Errorf("chart %s: %w", path, err)
	}
	return content, nil
}

func localChart(path, digest string) (*addon.Content, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir() && digest != "":
		return nil, errors.New("a folder has no digest; remove source.digest or name a .tgz")
	case info.IsDir():
		return inFolder(path, ChartFS)
	}
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if err := checkDigest(digest, sha256Of(data)); err != nil {
		return nil, err
	}
	return packedChart(data)
}

// ChartFS loads the chart whose Chart.yaml is at the root of fsys. To embed a chart, use the
// all: prefix, or files such as _helpers.tpl are left out.
func ChartFS(fsys fs.FS) (*addon.Content, error) {
	rules, err := ignoreRules(fsys)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
	}
	spent := &budget{}
	files, err := folder{fsys: fsys, budget: spent, skip: rules.Ignore}.read(".")
	if err != nil {
		return nil, err
	}
	return chartOf(files, spent)
}

func ignoreRules(fsys fs.FS) (*ignore.Rules, error) {
	var text []byte
	if info, err := fs.Stat(fsys, ignore.HelmIgnore); err == nil && info.Mode().IsRegular() && info.Size() <= maxBytes {
		if text, err = fs.ReadFile(fsys, ignore.HelmIgnore); err != nil {
			return nil, err
		}
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	rules.AddDefaults()
	return rules, nil
}

func packedChart(data []byte) (*addon.Content, error) {
	spent := &budget{}
	files, err := unpack(data, "", spent)
	if err != nil {
		return nil, err
	}
	return chartOf(files, spent)
}

func chartOf(files []*archive.BufferedFile, spent *budget) (*addon.Content, error) {
	files, err := unpackSubcharts(files, spent)
	if err != nil {
		return nil, err
	}
	values, parsed := 0, weight{}
	for _, file := range files {
		if settingsFile.MatchString(file.Name) {
			values += countValues(file.Data)
		}
		if values > maxValues {
			return nil, fmt.Errorf("with %s, %w", file.Name, errTooManyValues)
		}
		if err := prepare(file, &parsed); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	digest := digestOf(files)
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, err
	}
	if err := checkInstallable(loaded); err != nil {
		return nil, err
	}
	settle(loaded)
	return &addon.Content{Chart: loaded, Digest: digest}, nil
}

// prepare holds what Helm is about to parse to the limits on documents.
func prepare(file *archive.BufferedFile, parsed *weight) (err error) {
	// Helm does this to every file, and .Files.Get must give what it gives there.
	file.Data = bytes.TrimPrefix(file.Data, []byte("\ufeff"))
	if !settingsFile.MatchString(file.Name) {
		return nil
	}
	if file.Data, err = manifest.Text(file.Data); err != nil {
		return err
	}
	docs, err := manifest.Documents(file.Data)
	for _, doc := range docs {
		parsed.add(doc.Value)
	}
	switch {
	case parsed.values > maxValues:
		return errTooManyValues
	case parsed.bytes > maxBytes:
		return errTooLarge
	}
	return err
}

// checkInstallable refuses what helm install does. A chart without its subcharts would render,
// and deliver half an agent.
func checkInstallable(c *chart.Chart) error {
	if c.Metadata.Type == "library" {
		return errors.New("it is a library chart, which installs nothing; name a chart that uses it")
	}
	for _, wanted := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == wanted.Name }) {
			return fmt.Errorf("its dependency %s is not in charts/; run helm dependency build", wanted.Name)
		}
	}
	return nil
}

// settle turns what Helm takes for text into UTF-8, and undoes the random order in which it adds
// subcharts, which would reorder the addon's objects on every restart.
func settle(c *chart.Chart) {
	for _, template := range c.Templates {
		template.Data = asUTF8(template.Data)
	}
	if c.Schema != nil {
		c.Schema = asUTF8(c.Schema)
	}
	subcharts := slices.SortedFunc(slices.Values(c.Dependencies()), func(a, b *chart.Chart) int {
		return strings.Compare(a.Name()+" "+a.Metadata.Version, b.Name()+" "+b.Metadata.Version)
	})
	c.SetDependencies(subcharts...)
	for _, sub := range subcharts {
		settle(sub)
	}
}

func asUTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // It replaces what it cannot decode.
	return text
}
