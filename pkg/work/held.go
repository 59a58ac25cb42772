package work

import (
	"encoding/json"
	"slices"
	"strings"
	"unique"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
)

// heldConfig is a manifest's config, with the plurals that the work names it by.
type heldConfig struct {
	stored.Config
	Resources []string
}

// holding remembers enough of the manifest to write it again.
func (e Entry) holding(raw []byte, h head, configs []workv1.ManifestConfigOption) Entry {
	e.body, e.stamp = unique.Make(string(raw)), h.Metadata.Annotations.Stamp
	var held heldConfig
	for _, config := range configs {
		if !e.namedBy(config.ResourceIdentifier) {
			continue
		}
		held.Resources = append(held.Resources, config.ResourceIdentifier.Resource)
		held.Config = stored.Config{Strategy: config.UpdateStrategy, Conditions: config.ConditionRules}
		for _, rule := range config.FeedbackRules {
			held.Feedback = append(held.Feedback, rule.JsonPaths...)
		}
	}
	if held.Resources != nil {
		text, _ := json.Marshal(held) // It holds only strings and flags.
		e.config, e.checks = unique.Make(string(text)), checksOf(held.Config)
	}
	if e.IsWorkload() {
		e.spec = h.specHash()
	}
	return e
}

// namedBy reports whether a rule is for this object. Until the work agent has told the plural of a custom kind, any may be.
func (e Entry) namedBy(rule workv1.ResourceIdentifier) bool {
	if rule.Name != e.ID.Name || rule.Namespace != e.ID.Namespace || rule.Group != e.ID.Group {
		return false
	}
	_, known := manifest.Kinds{}.Resource(e.ID.GroupKind())
	return rule == e.identifier() || !known && e.resource == ""
}

// textOf returns "" for the zero handle, whose Value would panic.
func textOf(handle unique.Handle[string]) string {
	if handle == (unique.Handle[string]{}) {
		return ""
	}
	return handle.Value()
}

// configured reports whether the text is in the entry's config. That saves decoding it on every pass.
func (e Entry) configured(text string) bool {
	return strings.Contains(textOf(e.config), text)
}

// asked reports whether the work asks a question whose name starts so.
func (e Entry) asked(prefix string) bool {
	return e.configured(`"name":"` + prefix)
}

// Asks reports whether the work asks for this feedback of the object.
func (e Entry) Asks(name string) bool {
	return e.asked(name + `"`)
}

// APIVersion returns that of the manifest.
func (e Entry) APIVersion() string {
	return textOf(e.version)
}

// Body returns the manifest, or "" for a CRD.
func (e Entry) Body() string {
	return textOf(e.body)
}

// Object decodes the manifest. It is empty for a CRD.
func (e Entry) Object() *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	_ = obj.UnmarshalJSON([]byte(e.Body())) // Observe has decoded any other.
	return obj
}

// Held returns the entry's manifest as the work holds it.
func (s *Seen) Held(e Entry) Item {
	var held heldConfig
	if e.config != (unique.Handle[string]{}) {
		_ = json.Unmarshal([]byte(e.config.Value()), &held) // Observe has encoded it.
	}
	if held.Resources == nil {
		if held.Resources = plurals(manifest.Kinds{}, e.ID.GroupKind()); e.resource != "" {
			held.Resources = []string{e.resource}
		}
	}
	if e.Orphaned {
		held.Feedback = slices.DeleteFunc(held.Feedback, func(path workv1.JsonPath) bool { return path == OwnersFeedback() })
	}
	if len(held.Feedback) == 0 {
		held.Feedback = nil
	}
	if workload, isWorkload := workloadKinds[e.ID.GroupKind()]; isWorkload && !asks(held.Feedback, stampFeedback.Name) {
		// Another manager, or another release, asked less.
		held.Feedback = workload.feedback
	}
	return Restore(stored.Manifest{ID: e.ID, Raw: []byte(e.Body()), Role: string(s.Role()), Resources: held.Resources, Orphan: e.Orphaned, Config: held.Config})
}

// Store returns the item as a record holds it.
func (i Item) Store() stored.Manifest {
	return stored.Manifest{
		ID: i.ID, Raw: i.Raw, Role: string(i.Role), Resources: i.resources, Orphan: i.Orphan,
		Config: stored.Config{Strategy: i.Strategy, Feedback: i.Feedback, Conditions: i.Conditions},
	}
}

// Restore returns the item that Store was called on.
func Restore(m stored.Manifest) Item {
	treatment := Treatment{Orphan: m.Orphan || holdsData(m.ID.GroupKind()), Strategy: m.Strategy, Feedback: m.Feedback, Conditions: m.Conditions}
	return Item{ID: m.ID, APIVersion: headOf(m.Raw).APIVersion, Raw: m.Raw, Role: Role(m.Role), Treatment: treatment, resources: m.Resources}.sealed()
}
