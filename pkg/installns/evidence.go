package installns

import (
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/origin"
)

// CRDDefault is what the API server stores when agentInstallNamespace is omitted.
const CRDDefault = origin.APIDefault

// IntentAnnotation on an AddOnDeploymentConfig says whether a stored CRDDefault was meant:
// "explicit" or "unset".
const IntentAnnotation = origin.IntentAnnotation

// Evidence says whether a config's author chose its agentInstallNamespace.
type Evidence string

// The kinds of evidence.
const (
	Chosen      Evidence = "chosen"
	Unset       Evidence = "unset"
	Undecidable Evidence = "undecidable"
)

// weigh returns the evidence and a clause that says what it rests on.
func weigh(config *addonv1.AddOnDeploymentConfig) (Evidence, string, error) {
	switch value := config.Spec.AgentInstallNamespace; {
	case value == "":
		return Unset, "it names no namespace", nil
	case value != CRDDefault:
		return Chosen, "it names " + value, nil
	}
	switch intent := config.Annotations[IntentAnnotation]; intent {
	case "explicit":
		return Chosen, "its annotation " + IntentAnnotation + " is explicit", nil
	case "unset":
		return Unset, "its annotation " + IntentAnnotation + " is unset", nil
	case "":
	default:
		return Undecidable, "", fmt.Errorf("%s has the annotation %s=%q; set it to explicit or unset",
			origin.Of(origin.Config, config), IntentAnnotation, intent)
	}
	if config.UID == "" {
		// No API server has seen this object, so nothing in it was filled in.
		return Chosen, "the file names " + CRDDefault, nil
	}
	evidence, basis := weighHistory(config.ObjectMeta)
	return evidence, basis, nil
}

// weighHistory decides for a stored CRDDefault, from the traces that its writers left.
func weighHistory(meta metav1.ObjectMeta) (Evidence, string) {
	owners := ownershipOf(meta.ManagedFields)
	applied, hasApplied := lastAppliedOf(meta.Annotations)
	named := applied.Spec.AgentInstallNamespace
	switch {
	case owners.applier != "":
		return Chosen, fmt.Sprintf("%q set the field by server-side apply", owners.applier)
	case hasApplied && named != nil && *named == CRDDefault && !applied.exported() && !owners.lastAppliedCopied:
		return Chosen, "the file that was last applied names " + CRDDefault
	case owners.recorded && !owners.owned:
		return Unset, "the API server filled the field in, and no writer owns it"
	case hasApplied && named == nil:
		return Unset, "the file that was last applied omits the field"
	}
	return Undecidable, "it holds the API's default, and nothing shows whether its author wrote that"
}

// ownership is what the managed fields say about agentInstallNamespace.
type ownership struct {
	// recorded is false when the managed fields are hidden, as kubectl get hides them, or unreadable.
	recorded bool
	owned    bool
	applier  string
	// lastAppliedCopied is true when kubectl made the last-applied annotation from a whole object,
	// defaults included, and not from an author's file.
	lastAppliedCopied bool
}

func ownershipOf(entries []metav1.ManagedFieldsEntry) ownership {
	found := ownership{recorded: len(entries) > 0}
	for _, entry := range entries {
		var fields struct {
			Metadata struct {
				Annotations map[string]json.RawMessage `json:"f:annotations"`
			} `json:"f:metadata"`
			Spec map[string]json.RawMessage `json:"f:spec"`
		}
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			found.recorded = false
			continue
		}
		if _, owns := fields.Spec["f:agentInstallNamespace"]; owns {
			found.owned = true
			if entry.Operation == metav1.ManagedFieldsOperationApply {
				found.applier = entry.Manager
			}
		}
		_, wroteLastApplied := fields.Metadata.Annotations["f:"+corev1.LastAppliedConfigAnnotation]
		if wroteLastApplied && slices.Contains([]string{"kubectl-create", "kubectl-replace"}, entry.Manager) {
			found.lastAppliedCopied = true
		}
	}
	return found
}

type lastApplied struct {
	Metadata struct {
		UID               string `json:"uid"`
		ResourceVersion   string `json:"resourceVersion"`
		CreationTimestamp string `json:"creationTimestamp"`
		Generation        int64  `json:"generation"`
	} `json:"metadata"`
	Spec struct {
		AgentInstallNamespace *string `json:"agentInstallNamespace"`
	} `json:"spec"`
}

// exported reports whether the file was read back from a server, which had filled in its defaults.
func (a lastApplied) exported() bool {
	m := a.Metadata
	return m.UID != "" || m.ResourceVersion != "" || m.CreationTimestamp != "" || m.Generation != 0
}

func lastAppliedOf(annotations map[string]string) (applied lastApplied, ok bool) {
	err := json.Unmarshal([]byte(annotations[corev1.LastAppliedConfigAnnotation]), &applied)
	return applied, err == nil
}
