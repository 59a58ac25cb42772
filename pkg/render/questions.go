package render

import (
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
)

// askedCapabilities is Helm's Capabilities, with APIVersions that remember what they were asked in vain.
type askedCapabilities struct {
	KubeVersion common.KubeVersion
	APIVersions apiVersions
	HelmVersion any
}

// apiVersions has to stay a list of strings, since charts also range over it and hand it to functions.
// So the APIs that it denied are kept in one more string, between its length and its capacity.
type apiVersions []string

func askable(caps *common.Capabilities) *askedCapabilities {
	apis := make(apiVersions, len(caps.APIVersions), len(caps.APIVersions)+1)
	copy(apis, caps.APIVersions)
	return &askedCapabilities{KubeVersion: caps.KubeVersion, APIVersions: apis, HelmVersion: caps.HelmVersion}
}

// Has is what templates call.
func (v apiVersions) Has(api string) bool {
	has := slices.Contains(v, api)
	if !has && cap(v) > len(v) && mayBeInstalled(api) {
		v[:cap(v)][cap(v)-1] += api + " "
	}
	return has
}

// unknown returns the APIs that were denied although the cluster may have them.
func (v apiVersions) unknown() []string {
	return slices.Compact(slices.Sorted(strings.FieldsSeq(v[:cap(v)][cap(v)-1])))
}

// mayBeInstalled is false for the APIs that follow from a cluster's version and vendor.
func mayBeInstalled(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	return strings.Contains(group, ".") && !builtIn().IsGroupRegistered(group) && group != "apiregistration.k8s.io" &&
		!slices.ContainsFunc(openShiftAPIs, func(known string) bool {
			return strings.HasSuffix(group, ".openshift.io") && strings.HasPrefix(known, group+"/")
		})
}

// has replaces sprig's, so that `has "API" .Capabilities.APIVersions` is a question too.
func has(needle, list any) bool {
	if apis, ok := list.(apiVersions); ok {
		api, _ := needle.(string)
		return apis.Has(api)
	}
	return sprigFuncs["has"].(func(any, any) bool)(needle, list)
}
