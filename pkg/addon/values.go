package addon

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
)

// ValuesLabel must be "true" on a ConfigMap or a Secret that a definition reads.
const ValuesLabel = "berth.dev/values"

// Overlay holds values for some clusters. It needs a selector, and with two both must match.
type Overlay struct {
	// ClusterSelector selects by the ManagedCluster's labels, as kubectl's -l does: env=prod,region in (eu,us).
	ClusterSelector string `json:"clusterSelector,omitempty" is:"selector"`
	// ClaimSelector selects by its claims, in the same way. A managed cluster writes those itself.
	ClaimSelector string `json:"claimSelector,omitempty" is:"selector"`
	// Values override the definition's, and those of earlier overlays.
	Values map[string]any `json:"values"`
}

// Selects reports whether the overlay is for a cluster with these labels and claims.
func (o Overlay) Selects(clusterLabels, claims map[string]string) bool {
	matches := func(text string, set labels.Set) bool {
		selector, err := labels.Parse(text)
		return err == nil && selector.Matches(set)
	}
	return matches(o.ClusterSelector, clusterLabels) && matches(o.ClaimSelector, claims)
}

// FactKind is something that the hub knows of every cluster.
type FactKind string

// The kinds of facts.
const (
	NameFact  FactKind = "Name"
	LabelFact FactKind = "Label"
	ClaimFact FactKind = "Claim"
)

// Fact sets a value to the name, a label or a claim of the cluster. It is required unless it has a default or is optional.
type Fact struct {
	// Path is that of the chart's value, such as cluster.region.
	Path string `json:"path" is:"valuePath"`
	// From is Name, Label or Claim.
	From FactKind `json:"from" enum:"Name,Label,Claim"`
	// Key names the label or the claim.
	Key string `json:"key,omitempty"`
	// Default stands in on a cluster that lacks it.
	Default *string `json:"default,omitempty"`
	// Optional leaves the value as it is on a cluster that lacks it.
	Optional bool `json:"optional,omitempty"`
}

// ValuesKind is a kind of object that can hold values.
type ValuesKind string

// The kinds that can hold values.
const (
	ConfigMapValues ValuesKind = "ConfigMap"
	SecretValues    ValuesKind = "Secret"
)

// ValuesNamespace says whose namespace on the hub holds an object. A definition cannot name any other.
type ValuesNamespace string

// The namespaces that can hold values. Empty means ManagerNamespace.
const (
	ManagerNamespace ValuesNamespace = "Manager"
	ClusterNamespace ValuesNamespace = "Cluster"
)

// ValuesReference names one key of a ConfigMap or a Secret on the hub, which must have the label berth.dev/values=true.
type ValuesReference struct {
	// Kind is ConfigMap or Secret.
	Kind ValuesKind `json:"kind" enum:"ConfigMap,Secret"`
	// Name is the object's.
	Name string `json:"name" is:"objectName"`
	// Namespace is Manager, the default, for the manager's namespace, or Cluster for each cluster's own.
	Namespace ValuesNamespace `json:"namespace,omitempty" enum:"Manager,Cluster"`
	// Key is that of the object's data. The default is values.yaml.
	Key string `json:"key,omitempty" is:"dataKey"`
	// Path is the value that the key's text sets. Without it, that text is a YAML document of values.
	Path string `json:"path,omitempty" is:"valuePath"`
	// Optional lets the object or the key be absent.
	Optional bool `json:"optional,omitempty"`
}

// maxLayers bounds each list of values, since an entry can cost a render.
const maxLayers = 100

func (p *problems) checkValues(d Definition) {
	for i, length := range []int{len(d.Overlays), len(d.Facts), len(d.ValuesFrom), len(d.DependsOn)} {
		if length > maxLayers {
			p.add(at([]string{"overlays", "facts", "valuesFrom", "dependsOn"}[i]), "has %d entries, and the limit is %d; remove some", length, maxLayers)
			return
		}
	}
	for i, overlay := range d.Overlays {
		if overlay.ClusterSelector == "" && overlay.ClaimSelector == "" {
			p.add(at("overlays", i), "has no selector; add clusterSelector or claimSelector, or move its values to the key values")
		}
	}
	for i, fact := range d.Facts {
		p.checkFact(fact, at("facts", i))
	}
	for i, name := range d.DependsOn {
		if name == d.Name {
			p.add(at("dependsOn", i), "is the addon itself, which would wait for ever; remove it")
		} else if slices.Index(d.DependsOn, name) < i {
			p.add(at("dependsOn", i), "names %s a second time; remove it", name)
		}
	}
}

func (p *problems) checkFact(fact Fact, where location) {
	switch {
	case fact.From == NameFact && (fact.Key != "" || fact.Default != nil || fact.Optional):
		p.add(where, "is the cluster's name, to which key, default and optional do not apply; remove them")
	case fact.From != NameFact && fact.Key == "":
		p.add(where.and("key"), "is missing; name the label or the claim")
	case fact.Default != nil && fact.Optional:
		p.add(where, "has both default and optional; remove one")
	}
}
