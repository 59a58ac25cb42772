package addon

import (
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
)

var (
	kindPattern     = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	digestPattern   = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
	variablePattern = regexp.MustCompile(`^[a-zA-Z_][_a-zA-Z0-9]*$`)
	apiPattern      = regexp.MustCompile(`^([a-z0-9.-]+/)?v[a-z0-9]+(/[A-Za-z0-9]+)?$`)
	globCharacters  = regexp.MustCompile(`^[a-z0-9*?\[\]^-]+$`)
	// wildcard also matches a separator, since *-* covers nearly as much as * does.
	wildcard = regexp.MustCompile(`\[(\\.|[^\]])*\]|[*?.:\\-]`)
)

func (d Definition) validate() problems {
	var p problems
	if d.APIVersion == "" {
		p.add(at("apiVersion"), "is missing; set it to %s", APIVersion)
	}
	if d.Kind == "" {
		p.add(at("kind"), "is missing; set it to %s", Kind)
	}
	p.checkLabel(at("name"), d.Name)
	p.checkSource(d.Source)
	p.checkNamespaces(d.Namespace)
	p.checkCleanup(d.Cleanup)
	p.checkChartSettings(d)
	for i, rule := range d.Objects {
		p.checkRule(at("objects", i), rule)
	}
	for i, patch := range d.Patches {
		if keys, err := patch.Validate(); err != nil {
			p.add(at("patches", i).and(keys...), "%v", err)
		}
	}
	return p
}

func (p *problems) checkLabel(where location, name string) {
	if name == "" {
		p.add(where, "is missing")
	} else if len(validation.IsDNS1123Label(name)) > 0 {
		p.add(where, "%q is not a DNS label; use at most 63 lower-case letters, digits and hyphens, with no hyphen at either end", name)
	}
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
	if s.Digest != "" && !digestPattern.MatchString(s.Digest) {
		p.add(where.and("digest"), "must be sha256: and 64 lower-case hexadecimal digits")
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

func (p *problems) checkNamespaces(n Namespaces) {
	if n.WrittenFor != "" {
		p.checkLabel(at("namespace", "writtenFor"), n.WrittenFor)
	}
	if n.Default != "" {
		p.checkLabel(at("namespace", "default"), n.Default)
	}
	for i, pattern := range n.Allowed {
		if !globCharacters.MatchString(pattern) || !wellFormed(pattern) {
			p.add(at("namespace", "allowed", i), "%q can match no namespace; use a name or a pattern such as team-*", pattern)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.Labels)) {
		p.checkMetadataKey(at("namespace", "labels", key), key)
		if len(validation.IsValidLabelValue(n.Labels[key])) > 0 {
			p.add(at("namespace", "labels", key), "%q is not a label's value; use at most 63 letters, digits, - _ and ., with a letter or digit at each end", n.Labels[key])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.Annotations)) {
		// Kubernetes allows capitals in the prefix of an annotation.
		p.checkMetadataKey(at("namespace", "annotations", key), strings.ToLower(key))
	}
	if err := apivalidation.ValidateAnnotationsSize(n.Annotations); err != nil {
		p.add(at("namespace", "annotations"), "are more than Kubernetes allows (%v); shorten them", err)
	}
}

func (p *problems) checkMetadataKey(where location, key string) {
	switch {
	case len(validation.IsQualifiedName(key)) > 0:
		p.add(where, "is not a key that Kubernetes allows; write NAME or DOMAIN/NAME, as in example.com/team")
	case strings.HasPrefix(key, "berth.dev/"):
		p.add(where, "is Berth's own, and could decide whether the namespace is deleted; remove it")
	case key == corev1.LabelMetadataName:
		p.add(where, "is set by the API server; remove it")
	}
}

func wellFormed(pattern string) bool {
	_, err := path.Match(pattern, "")
	return err == nil
}

func (p *problems) checkCleanup(c Cleanup) {
	if c.Policy != "" && c.Policy != IfCreatedAndUnused && c.Policy != Never {
		p.add(at("cleanup", "policy"), "is %q; use %s or %s", c.Policy, IfCreatedAndUnused, Never)
	}
	for i, leftover := range c.Leftovers {
		where := at("cleanup", "leftovers", i)
		p.checkMatch(where, leftover.Group, leftover.Kind, leftover.Name)
		if leftover.Kind == "PersistentVolumeClaim" {
			p.add(where.and("kind"), "may not be PersistentVolumeClaim, since its data would be deleted with the namespace; remove this leftover")
		}
		if wildcard.ReplaceAllString(leftover.Name, "") == "" {
			p.add(where.and("name"), "must have more than wildcards, or other people's objects would be deleted with the namespace; give the name or its prefix")
		}
	}
}

func (p *problems) checkMatch(where location, group, kind, name string) {
	if group != "" && len(validation.IsDNS1123Subdomain(group)) > 0 {
		p.add(where.and("group"), "%q is not an API group; write it without a version, as in coordination.k8s.io", group)
	}
	if !kindPattern.MatchString(kind) {
		p.add(where.and("kind"), "must be a kind as an object spells it, such as ConfigMap")
	}
	if !wellFormed(name) {
		p.add(where.and("name"), "%q is a malformed pattern; close its [ or remove its last backslash", name)
	}
}

func (p *problems) checkChartSettings(d Definition) {
	if d.Source.Manifests != "" {
		for _, setting := range []struct {
			key  string
			size int
		}{{"values", len(d.Values)}, {"variables", len(d.Variables)}, {"apiVersions", len(d.APIVersions)}} {
			if setting.size > 0 {
				p.add(at(setting.key), "would have no effect on a folder of manifests; remove it, or use a chart")
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Variables)) {
		if !variablePattern.MatchString(name) {
			p.add(at("variables", name), "is not a name that an AddOnDeploymentConfig allows; use letters, digits and underscores")
		}
		if slices.Contains(strings.Split(d.Variables[name], "."), "") {
			p.add(at("variables", name), "must be the dotted path of a chart value, such as image.tag")
		}
	}
	for i, api := range d.APIVersions {
		if !apiPattern.MatchString(api) {
			p.add(at("apiVersions", i), "%q must read GROUP/VERSION or GROUP/VERSION/KIND", api)
		}
	}
}

func (p *problems) checkRule(where location, r Rule) {
	p.checkMatch(where, r.Group, r.Kind, r.Name)
	if r.PinTo != "" {
		p.checkLabel(where.and("pinTo"), r.PinTo)
	}
	for i, namespace := range r.CopyTo {
		p.checkLabel(where.and("copyTo", i), namespace)
	}
	for i, field := range r.AgentWrites {
		if len(field) < 2 || field[0] != '.' {
			p.add(where.and("agentWrites", i), "%q must be the JSONPath of a field, such as .data", field)
		}
	}
}
