package check

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
)

func (r result) unfollowedRefs() []Finding {
	var findings []Finding
	for _, ref := range r.report.UnfollowedRefs {
		findings = append(findings, Finding{Info, "values.schema.json",
			fmt.Sprintf("It refers to %s, which is not fetched, so those values are not checked.", ref),
			"Embed that schema to have them checked."})
	}
	return findings
}

func (r result) unknownAPIs() []Finding {
	var findings []Finding
	for _, api := range r.report.UnknownAPIs {
		findings = append(findings, Finding{Info, "API " + api,
			"The chart asks for it. The manager asks each cluster, and offline commands render as if it were absent.",
			"If all your clusters have it, list it under apiVersions to save the question."})
	}
	return findings
}

func (r result) unanswerable() []Finding {
	var findings []Finding
	for _, u := range r.report.Unanswerable {
		findings = append(findings, Finding{Warning, "addon " + r.addon.Name, fmt.Sprintf("It asks for %s, but %s.", u.Subject, u.Effect), u.Fix})
	}
	return findings
}

func (r result) replaced() []Finding {
	var findings []Finding
	for _, id := range r.report.Replaced {
		findings = append(findings, Finding{Warning, r.name(id),
			"It has differing copies. Only one is installed: the last that Helm would write, or the first in crds/.",
			"If the addon or a hook needs another copy, remove or rename one."})
	}
	return findings
}

func (r result) sizes() []Finding {
	var findings []Finding
	for _, id := range r.report.Trimmed {
		findings = append(findings, Finding{Warning, r.name(id),
			fmt.Sprintf("It is over %d KiB, so it is installed without descriptions and `kubectl explain` says less.", render.MaxObjectBytes>>10),
			"Set dropCRDDescriptions to accept that for every CRD, and to keep the notice out of the addon's status."})
	}
	return findings
}

func (r result) claims() []Finding {
	var findings []Finding
	for _, obj := range r.objects {
		id := manifest.IDOf(obj.Unstructured)
		templates, _, _ := unstructured.NestedSlice(obj.Object, "spec", "volumeClaimTemplates")
		hasClaims := id.Group == "" && id.Kind == "PersistentVolumeClaim" || id.Kind == "StatefulSet" && len(templates) > 0
		if hasClaims && id.Namespace == r.namespace {
			findings = append(findings, Finding{Warning, r.name(id),
				"Volume claims cannot change namespace. A move would leave the data behind, so Berth holds it.",
				"Choose the namespace before installing, or copy the data and set berth.dev/allow-move."})
		}
	}
	return findings
}

func (r result) conversions() []Finding {
	var findings []Finding
	for _, obj := range r.objects {
		namespace, _, _ := unstructured.NestedString(obj.Object, "spec", "conversion", "webhook", "clientConfig", "service", "namespace")
		if obj.GetKind() == "CustomResourceDefinition" && namespace == r.namespace {
			findings = append(findings, Finding{Info, r.name(manifest.IDOf(obj.Unstructured)),
				"An uninstall keeps it and removes its conversion webhook, after which only the stored version can be read.",
				"After an uninstall, delete the CRD once its objects are no longer needed."})
		}
	}
	return findings
}
