// Package v1alpha1 gives controller-gen the shape of VolSync 0.16's API. Nothing imports it.
//
// The API server prunes a field that is missing here from users' stored objects, so only ever add.
//
// +groupName=volsync.backube
// +kubebuilder:validation:Optional
package v1alpha1

//go:generate go tool controller-gen crd:maxDescLen=0 paths=. output:crd:dir=../../../manifests/volsync/chart/generated
