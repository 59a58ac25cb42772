package cli

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/util/validation"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/enrol"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// concurrency leaves out zero, which OCM takes for no limit.
var concurrency = regexp.MustCompile(`^([1-9][0-9]{0,5}|([1-9][0-9]?|100)%)$`)

type addFlags struct {
	connection *connection
	request    enrol.Request
	placements []string
	values     fileFlag
	set, facts []string
	output     outputFlag
}

func (f *addFlags) bind(cmd *cobra.Command) {
	flags, r := cmd.Flags(), &f.request
	flags.StringVar(&r.Chart, "chart", "", "an oci:// reference, or a chart's name in --repository")
	flags.StringVar(&r.Repository, "repository", "", "the URL of a Helm repository")
	flags.StringVar(&r.Version, "version", "", "the chart's version, or a range whose newest is taken (default: the newest, for a new addon)")
	flags.StringVarP(&r.Namespace, "namespace", "n", "", "the namespace on the managed clusters (default: NAME, for a new addon)")
	flags.StringArrayVar(&f.placements, "placement", nil, "a Placement, as NAMESPACE/NAME or a name in the context's namespace; may be repeated")
	flags.StringArrayVarP(&f.values.paths, "values", "f", nil, "a values file, or - for standard input; may be repeated, and replaces the addon's values")
	flags.StringArrayVar(&f.set, "set", nil, "a value as with Helm, such as image.tag=2; may be repeated, and keeps the addon's other values")
	flags.StringArrayVar(&f.facts, "fact", nil, "a value from each cluster, as PATH=name, PATH=label:KEY or PATH=claim:KEY; may be repeated")
	flags.StringVar(&r.Rollout.Canary, "canary", "", "a decision group of the Placement that must succeed before the other clusters get a change")
	flags.StringVar(&r.Rollout.MaxConcurrency, "max-concurrency", "", "how many of the other clusters change at once, as a number or a percentage")
	flags.StringVar(&r.Timeout, "timeout", "", "how long a change may take on a cluster before it goes back, such as 10m (default: the manager's)")
	f.output.bind(cmd)
	cmd.Flag("output").Usage = "print the objects of a new addon as json or yaml, and leave the hub alone"
	cobra.CheckErr(cmd.MarkFlagFilename("values", manifestExtensions...))
}

// parse completes the request. An empty flag is refused, or an unset shell variable would upgrade nothing and succeed.
func (f *addFlags) parse(cmd *cobra.Command, name string) (err error) {
	r := &f.request
	r.Name = name
	for _, flag := range []string{"chart", "repository", "version", "canary", "max-concurrency", "timeout"} {
		if given := cmd.Flag(flag); given.Changed && given.Value.String() == "" {
			return usagef("--%s is empty", flag)
		}
	}
	if limit := r.Rollout.MaxConcurrency; limit != "" && !concurrency.MatchString(limit) {
		return usagef("--max-concurrency %q is neither a number above 0 nor a percentage such as 25%%", limit)
	}
	if err := checkNames(cmd, "namespace"); err != nil {
		return err
	}
	if r.Placements, err = f.placementRefs(); err != nil {
		return err
	}
	if r.Facts, err = parseFacts(f.facts); err != nil {
		return err
	}
	if len(f.set) > 0 {
		r.Set = f.setValues
	}
	r.Values, err = f.readValues(cmd)
	return err
}

func (f *addFlags) placementRefs() (refs []addonv1.PlacementRef, err error) {
	for _, text := range f.placements {
		ref := addonv1.PlacementRef{Name: text}
		if namespace, name, qualified := strings.Cut(text, "/"); qualified {
			ref.Namespace, ref.Name = namespace, name
		} else if ref.Namespace, _, err = f.connection.loader().Namespace(); err != nil {
			return nil, usagef("--placement %s needs a namespace, as in default/%[1]s, since there is no context to take it from", text)
		}
		if len(validation.IsDNS1123Label(ref.Namespace))+len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
			return nil, usagef("--placement %q is not NAMESPACE/NAME or a name", text)
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

func parseFacts(texts []string) (facts []addon.Fact, _ error) {
	kinds := map[string]addon.FactKind{"name": addon.NameFact, "label": addon.LabelFact, "claim": addon.ClaimFact}
	for _, text := range texts {
		path, from, _ := strings.Cut(text, "=")
		kind, key, _ := strings.Cut(from, ":")
		fact := addon.Fact{Path: path, From: kinds[kind], Key: key}
		if path == "" || fact.From == "" || (fact.From == addon.NameFact) != (key == "") {
			return nil, usagef("--fact %q is not PATH=name, PATH=label:KEY or PATH=claim:KEY", text)
		}
		facts = append(facts, fact)
	}
	return facts, nil
}

func (f *addFlags) setValues(values map[string]any) error {
	for _, assignment := range f.set {
		if err := strvals.ParseInto(assignment, values); err != nil {
			return err
		}
	}
	return nil
}

// readValues merges the files as Helm does. It returns nil when there are none.
func (f *addFlags) readValues(cmd *cobra.Command) (values map[string]any, err error) {
	err = f.values.each(cmd, func(name string, data []byte) error {
		documents, err := manifest.Documents(data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(documents) == 0 {
			// A failed export must not take away every value.
			return fmt.Errorf("%s holds no values; to have none, write {}", name)
		}
		for _, document := range documents {
			fields, isMapping := document.Value.(map[string]any)
			if !isMapping {
				return fmt.Errorf("%s: line %d: values must be a mapping", name, document.Line())
			}
			if err := document.RepeatedKey(); err != nil {
				warn(cmd, fmt.Sprintf("%s: %v", name, err))
			}
			values = loader.MergeMaps(values, fields)
		}
		return nil
	})
	return values, err
}
