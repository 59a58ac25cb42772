package addon

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/parser"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
)

// validate finds what the tags of a single field cannot say.
func (d Definition) validate() problems {
	var p problems
	p.checkSource(d.Source)
	p.checkValues(d)
	p.checkRegistration(d.Registration)
	chartOnly := map[string]int{
		"values": len(d.Values), "variables": len(d.Variables), "apiVersions": len(d.APIVersions),
		"releaseName": len(d.ReleaseName), "lookupSecrets": len(d.LookupSecrets),
		"overlays": len(d.Overlays), "facts": len(d.Facts), "valuesFrom": len(d.ValuesFrom),
	}
	for _, key := range slices.Sorted(maps.Keys(chartOnly)) {
		if d.Source.Manifests != "" && chartOnly[key] > 0 {
			p.add(at(key), "would have no effect on a folder of manifests; remove it, or use a chart")
		}
	}
	if err := apivalidation.ValidateAnnotationsSize(d.Namespace.Annotations); err != nil {
		p.add(at("namespace", "annotations"), "are more than Kubernetes allows (%v); shorten them", err)
	}
	for i, rule := range d.Objects {
		if problem := celSyntax(rule.Healthy.Expression); problem != "" {
			p.add(at("objects", i, "healthy", "expression"), "is not CEL (%s), so the object would never be healthy; correct it", problem)
		}
	}
	for i, patch := range d.Patches {
		if keys, err := patch.Validate(); err != nil {
			p.add(at("patches", i).and(keys...), "%v", err)
		}
	}
	return p
}

// celSyntax checks no more than that, since the functions are those of each cluster's work agent.
func celSyntax(expression string) string {
	reader, _ := parser.NewParser(parser.EnableOptionalSyntax(true)) // That option has no errors.
	if _, found := reader.Parse(common.NewTextSource(expression)); expression != "" && len(found.GetErrors()) > 0 {
		return found.GetErrors()[0].Message
	}
	return ""
}

func (p *problems) checkSource(s Source) {
	where := at("source")
	switch {
	case (s.Chart == "") == (s.Manifests == ""):
		p.add(where, "needs exactly one of chart and manifests")
	case s.Manifests != "" && s != (Source{Manifests: s.Manifests}):
		p.add(where, "has manifests, to which repository, version and digest do not apply; remove them")
	case strings.Contains(s.Manifests, "://"):
		p.add(where.and("manifests"), "must be a local folder; download the manifests into one")
	case s.Repository != "":
		p.checkRepository(s)
	case strings.HasPrefix(s.Chart, "oci://"):
		p.checkReference(s)
	case strings.Contains(s.Chart, "://"):
		p.add(where.and("chart"), "is a URL; put the repository's URL in source.repository and the chart's name here")
	case s.Version != "":
		p.add(where.and("version"), "does not apply to a local chart; remove it, or add source.repository")
	}
}

func (p *problems) checkRepository(s Source) {
	where := at("source")
	address, err := url.Parse(s.Repository)
	switch {
	case err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http":
		p.add(where.and("repository"), "must be an https:// or http:// URL; an oci:// reference goes in source.chart")
	case address.User != nil:
		p.add(where.and("repository"), "holds credentials, which would appear in messages; put them in Helm's repositories.yaml")
	case strings.ContainsAny(s.Chart, "/:"):
		p.add(where.and("chart"), "must be just the chart's name in the repository")
	case s.Version == "":
		p.add(where.and("version"), "is missing; without it every restart could upgrade the whole fleet")
	}
}

func (p *problems) checkReference(s Source) {
	where := at("source")
	host, repository, _ := strings.Cut(strings.TrimPrefix(s.Chart, "oci://"), "/")
	tagged := strings.ContainsAny(repository, ":@")
	switch {
	case strings.Contains(host, "@"):
		p.add(where.and("chart"), "holds credentials, which would appear in messages; use helm registry login")
	case host == "" || repository == "":
		p.add(where.and("chart"), "must read oci://REGISTRY/PATH/CHART")
	case tagged && s.Version != "":
		p.add(where.and("version"), "is also given at the end of source.chart; remove one")
	case !tagged && s.Version == "":
		p.add(where.and("version"), "is missing; without it every restart could upgrade the whole fleet")
	}
}
