package look

import (
	"encoding/json"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
)

// The conditions whose messages are an object's metadata, and the rest of it, as JSON.
const (
	metadataCondition = "Metadata"
	bodyCondition     = "Body"
)

const (
	// longestMessage is within the 32,768 bytes past which the hub refuses the work's whole status.
	longestMessage = 30_000
	// objectDepth and mostKeys bound the objects that can be read.
	objectDepth = 12
	mostKeys    = 200
)

// IDOf returns the object that a question is about. For an API without a kind, that is the APIService which every API has.
func IDOf(q stored.Question) (apiVersion string, id manifest.ID) {
	gvk := schema.FromAPIVersionAndKind(q.APIVersion, q.Kind)
	if q.Kind == "" {
		return "apiregistration.k8s.io/v1", manifest.ID{Group: "apiregistration.k8s.io", Kind: "APIService", Name: gvk.Version + "." + gvk.Group}
	}
	return q.APIVersion, manifest.ID{Group: gvk.Group, Kind: q.Kind, Namespace: q.Namespace, Name: q.Name}
}

// Answer puts a chart's question to the cluster. The answer counts unless the sighting is Pending or Unreadable.
func (r Report) Answer(addonName string, q stored.Question) (stored.Answer, Sighting) {
	var s Sighting
	if q.Kind != "" && q.Name == "" {
		s = r.Kind(q.APIVersion, q.Kind)
	} else if s = r.Object(IDOf(q)); s.Presence == Present && q.Name != "" {
		s = s.Closer(OwnerDetail(addonName), objectDetail)
	}
	answer := stored.Answer{Question: q, Found: s.Presence == Present}
	if answer.Found && q.Name != "" {
		answer.Object, answer.Partial = s.object(q)
	}
	return answer, s
}

// object joins the two messages. Where one is no JSON, the object was too large or too deep.
func (s Sighting) object(q stored.Question) (text json.RawMessage, partial bool) {
	_, metadata := s.Entry.Finding(metadataCondition)
	if !json.Valid([]byte(metadata)) {
		metadata, partial = literal(map[string]string{"namespace": q.Namespace, "name": q.Name}), true
	}
	var fields map[string]json.RawMessage
	if _, body := s.Entry.Finding(bodyCondition); partial || json.Unmarshal([]byte(body), &fields) != nil {
		fields, partial = map[string]json.RawMessage{"apiVersion": []byte(literal(q.APIVersion)), "kind": []byte(literal(q.Kind))}, true
	}
	fields["metadata"] = []byte(metadata)
	return []byte(literal(fields)), partial
}

// objectDetail has the work agent write the object as JSON, since feedback carries no map or list.
var objectDetail = Detail{Conditions: append(
	telling(metadataCondition, asJSON("object.metadata", `["managedFields", "kubectl.kubernetes.io/last-applied-configuration"]`, 3)).Conditions,
	telling(bodyCondition, asJSON("object", `["metadata"]`, objectDepth)).Conditions...)}

// asJSON leaves out these keys of the value, and of its annotations.
func asJSON(value, omitted string, depth int) string {
	ranks := make([]int, mostKeys)
	for i := range ranks {
		ranks[i] = i
	}
	return fmt.Sprintf(`[%s].map(ranks, %s).map(text, size(bytes(text)) > %d ? "!" : text)[0]`, literal(ranks), encode(value, omitted, depth), longestMessage)
}

// encode unrolls the walk, since CEL has no recursion. It sorts a map's keys by counting the lesser ones: in CEL's own order
// the message would differ on each poll, and the work agent would write the status without end.
func encode(value, omitted string, depth int) string {
	scalar := fmt.Sprintf(`type(%[1]s) == string ? strings.quote(%[1]s) : %[1]s == null ? "null" : type(%[1]s) != map && type(%[1]s) != list ? string(%[1]s)`, value)
	if depth == 0 {
		return fmt.Sprintf(`(%s : "!")`, scalar)
	}
	pair, inner := "p"+strconv.Itoa(depth), "[]"
	if value == "object.metadata" {
		inner = omitted
	}
	pairs := fmt.Sprintf(`(type(%[1]s) == list ? %[1]s.map(e, dyn(["", e])) : [%[1]s.filter(k, !(k in %[2]s))].map(ks, [ks.map(k, size(ks.filter(j, j < k)))].map(order,
ranks.filter(r, r < size(ks)).map(r, ks[order.indexOf(r)]).map(k, dyn([strings.quote(k) + ":", %[1]s[k]])))[0])[0])`, value, omitted)
	return fmt.Sprintf(`(%[1]s : type(%[2]s) == map && size(%[2]s) > %[6]d ? "!" : (type(%[2]s) == map ? "{" : "[") + %[3]s.map(%[4]s, %[4]s[0] + %[5]s).join(",") + (type(%[2]s) == map ? "}" : "]"))`,
		scalar, value, pairs, pair, encode(pair+"[1]", inner, depth-1), mostKeys)
}
