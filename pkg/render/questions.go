package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

// askedCapabilities is Helm's Capabilities, with APIVersions that remember what they were asked.
type askedCapabilities struct {
	KubeVersion common.KubeVersion
	APIVersions apiVersions
	HelmVersion any
}

// apiVersions has to stay a list of strings, since charts also range over it and hand it to functions.
// So the APIs that it was asked for are kept in one more string, between its length and its capacity.
type apiVersions []string

const apiSeparator = "\x00"

// askable adds the APIs that only the cluster could tell of.
func askable(caps *common.Capabilities, told []string) *askedCapabilities {
	all := caps.APIVersions
	if len(told) > 0 {
		all = withGroupVersions(slices.Concat(all, told))
	}
	apis := make(apiVersions, len(all), len(all)+1)
	copy(apis, all)
	return &askedCapabilities{KubeVersion: caps.KubeVersion, APIVersions: apis, HelmVersion: caps.HelmVersion}
}

// toldAPIs returns those that the cluster has, or will have once crds/ is installed.
func toldAPIs(answers []Answer, crds []*unstructured.Unstructured) (apis []string) {
	if answers == nil {
		return nil
	}
	for _, answer := range answers {
		if answer.Found && answer.Name == "" {
			apis = append(apis, apiOf(answer.Question))
		}
	}
	for _, crd := range crds {
		spec := mapAt(crd.Object, "spec")
		for _, version := range mapsAt(spec, "versions") {
			if served, _ := version["served"].(bool); served && manifest.IDOf(crd).GroupKind() == crdKind {
				apis = append(apis, path.Join(textAt(spec, "group"), textAt(version, "name"), textAt(mapAt(spec, "names"), "kind")))
			}
		}
	}
	return apis
}

func apiOf(q Question) string {
	return path.Join(q.APIVersion, q.Kind)
}

// Has is what templates call.
func (v apiVersions) Has(api string) bool {
	if cap(v) > len(v) && mayBeInstalled(api) {
		v[:cap(v)][cap(v)-1] += api + apiSeparator
	}
	return slices.Contains(v, api)
}

// mayBeInstalled is false for the APIs that follow from a cluster's version.
func mayBeInstalled(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	return strings.Contains(group, ".") && !builtIn().IsGroupRegistered(group) && group != "apiregistration.k8s.io"
}

// noteAPIs makes a question of each API that the chart asked for, and that the hub does not take for granted.
func (a *asker) noteAPIs(apis apiVersions, granted []string) {
	for api := range strings.SplitSeq(apis[:cap(apis)][cap(apis)-1], apiSeparator) {
		if api == "" || slices.Contains(granted, api) || a.in.Content.Unasked {
			continue
		}
		q := Question{APIVersion: api}
		if strings.Count(api, "/") == 2 {
			q = Question{APIVersion: path.Dir(api), Kind: path.Base(api)}
		}
		if isAPIVersion(q.APIVersion) && (q.Kind == "" || kindName.MatchString(q.Kind)) {
			a.questions = append(a.questions, q)
		} else {
			a.unanswerable = append(a.unanswerable, Unanswerable{fmt.Sprintf("the API %q", api),
				"no cluster can have that, so it is told no", "Have it ask for GROUP/VERSION or GROUP/VERSION/KIND."})
		}
	}
}

// has replaces sprig's, so that `has "API" .Capabilities.APIVersions` is a question too.
func has(needle, list any) bool {
	if apis, ok := list.(apiVersions); ok {
		api, _ := needle.(string)
		return apis.Has(api)
	}
	return sprigFuncs["has"].(func(any, any) bool)(needle, list)
}
