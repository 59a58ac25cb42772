package resolve

import (
	"fmt"
	"maps"
	"slices"

	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
)

// The reasons for which a cluster has no values.
const (
	FactMissing      Reason = "FactMissing"
	ValuesNotFound   Reason = "ValuesNotFound"
	ValuesUnreadable Reason = "ValuesUnreadable"
	ValuesInvalid    Reason = "ValuesInvalid"
)

// Layers are the values between the definition's and the variables, the weakest first.
type Layers struct {
	Values []render.Layer
	// Origins has one for each of Values.
	Origins []origin.Origin
	// Absent names the optional facts, objects and keys that the cluster goes without.
	Absent []string
}

func (l *Layers) add(layer render.Layer, from origin.Origin) {
	l.Values, l.Origins = append(l.Values, layer), append(l.Origins, from)
}

// layers gathers the overlays, then the facts, and then the ConfigMaps and Secrets.
func (in Input) layers() (l Layers, _ *Problem) {
	claims := claimsOf(in.ManagedCluster)
	for i, overlay := range in.Addon.Overlays {
		if overlay.Selects(in.ManagedCluster.Labels, claims) {
			name := fmt.Sprintf("overlays[%d]", i)
			l.add(render.Layer{Name: name, Values: overlay.Values}, origin.Origin{Kind: origin.Definition, Part: name})
		}
	}
	for _, fact := range in.Addon.Facts {
		if problem := in.addFact(&l, fact, claims); problem != nil {
			return Layers{}, problem
		}
	}
	for _, ref := range in.Addon.ValuesFrom {
		if problem := in.addSource(&l, ref); problem != nil {
			return Layers{}, problem
		}
	}
	return l, nil
}

func claimsOf(cluster *clusterv1.ManagedCluster) map[string]string {
	claims := map[string]string{}
	for _, claim := range cluster.Status.ClusterClaims {
		claims[claim.Name] = claim.Value
	}
	return claims
}

// lookUp returns a label or a claim.
func lookUp(fact addon.Fact, labels, claims map[string]string) (text string, found bool) {
	if fact.From == addon.ClaimFact {
		labels = claims
	}
	text, found = labels[fact.Key]
	return text, found
}

func (in Input) addFact(l *Layers, fact addon.Fact, claims map[string]string) *Problem {
	from := origin.Of(origin.Cluster, in.ManagedCluster)
	from.Part = map[addon.FactKind]string{addon.NameFact: "the name", addon.LabelFact: "label " + fact.Key, addon.ClaimFact: "claim " + fact.Key}[fact.From]
	name := from.Part + " of the cluster"
	text, found := lookUp(fact, in.ManagedCluster.Labels, claims)
	switch {
	case fact.From == addon.NameFact:
		text = in.Cluster
	case found:
	case fact.Default != nil:
		text, from = *fact.Default, origin.Origin{Kind: origin.Definition, Part: "the default for " + from.Part}
	case fact.Optional:
		l.Absent = append(l.Absent, from.String())
		return nil
	default:
		fix := map[addon.FactKind]string{addon.LabelFact: "Add the label", addon.ClaimFact: "Create that ClusterClaim on the managed cluster"}[fact.From]
		return &Problem{FactMissing, fmt.Sprintf("ManagedCluster %s has no %s, which the value %s needs", from.Name, from.Part, fact.Path),
			fix + ", or give the fact a default in the definition."}
	}
	l.add(render.Layer{Name: name, Path: fact.Path, Text: text}, from)
	return nil
}

func (in Input) addSource(l *Layers, ref addon.ValuesReference) *Problem {
	// A preview hides the cluster's name in the MCA, so that equal messages can be grouped.
	shown, key := in.Sources.IDOf(ref, in.MCA.Namespace), keyOf(ref)
	object := origin.Origin{Kind: origin.Kind(ref.Kind), Name: shown.Namespace + "/" + shown.Name}
	from := object
	from.Part = "key " + key
	source := in.Sources.find(ref, in.Cluster)
	layer, found := render.Layer{Name: fmt.Sprintf("key %s of %s %s", key, ref.Kind, ref.Name)}, false
	if source != nil {
		_, found = source.Data[key]
	}
	switch place := PlaceOf(ref); {
	case !in.Sources.Read[place]:
		// Even an optional one may exist, and going on without it would take its values off the cluster.
		return in.Sources.unreadable(place, object)
	case !found && ref.Optional:
		l.Absent = append(l.Absent, from.String())
		return nil
	case source == nil:
		return &Problem{ValuesNotFound, fmt.Sprintf("%s not found, or it lacks the label %s=true", object, addon.ValuesLabel), "Create it with that label."}
	case !found:
		return &Problem{ValuesNotFound, fmt.Sprintf("%s has no key %s", object, key), "Add it, or correct valuesFrom in the definition."}
	case ref.Kind == addon.SecretValues && source.parse(key).tooMany:
		return &Problem{ValuesInvalid, fmt.Sprintf("%s has more than %d values", from, maxSecretValues), "Move those that are not secret to a ConfigMap."}
	case ref.Path != "":
		layer.Path, layer.Text, layer.Verbatim = ref.Path, source.Data[key], true
	default:
		var err error
		if layer.Values, err = source.document(key); err != nil {
			return &Problem{ValuesInvalid, fmt.Sprintf("%s is not a document of values: %v", from, err), "Correct it, or give it a path under valuesFrom in the definition."}
		}
	}
	l.add(layer, from)
	return nil
}

func (s Sources) unreadable(place Place, object origin.Origin) *Problem {
	if !s.Refused[place] {
		return &Problem{ValuesUnreadable, fmt.Sprintf("%s could not be read, since the hub has not answered", object), "Berth keeps trying."}
	}
	where := "in namespace " + s.ManagerNamespace
	if place.Namespace == addon.ClusterNamespace {
		where = "in all namespaces"
	}
	value := map[addon.ValuesNamespace]string{addon.ManagerNamespace: "manager", addon.ClusterNamespace: "cluster"}[place.Namespace]
	fix := fmt.Sprintf("Grant it; for the manager, set its chart's value valuesFrom.%s%ss=true.", value, place.Kind)
	if place == (Place{addon.ConfigMapValues, addon.ManagerNamespace}) {
		fix = "Grant it."
	}
	return &Problem{ValuesUnreadable, fmt.Sprintf("%s cannot be read without the right to list and watch %ss %s", object, place.Kind, where), fix}
}

// FactsDiffer reports whether the definition reads a label or a claim in which two states of a cluster differ.
func FactsDiffer(d *addon.Definition, a, b *clusterv1.ManagedCluster) bool {
	claimsA, claimsB := claimsOf(a), claimsOf(b)
	if maps.Equal(a.Labels, b.Labels) && maps.Equal(claimsA, claimsB) {
		return false
	}
	return isOpenShift(a) != isOpenShift(b) ||
		slices.ContainsFunc(d.Overlays, func(o addon.Overlay) bool { return o.Selects(a.Labels, claimsA) != o.Selects(b.Labels, claimsB) }) ||
		slices.ContainsFunc(d.Facts, func(fact addon.Fact) bool {
			textA, foundA := lookUp(fact, a.Labels, claimsA)
			textB, foundB := lookUp(fact, b.Labels, claimsB)
			return textA != textB || foundA != foundB
		})
}

// withLayers puts the layers' origins between the definition's and those of the variables.
func (r Resolved) withLayers(l Layers) Resolved {
	r.Layers = l
	r.Origins.Values = slices.Insert(r.Origins.Values, 1, l.Origins...)
	return r
}

// VariableOrigin returns the config that gave a variable its value.
func (r Resolved) VariableOrigin(name string) origin.Origin {
	for _, config := range r.chain {
		for _, variable := range config.Spec.CustomizedVariables {
			if variable.Name == name {
				from := origin.Of(origin.Config, config)
				from.Part = "variable " + name
				return from
			}
		}
	}
	return origin.Origin{Kind: origin.DeployType}
}
