package addon

import helmrelease "helm.sh/helm/v4/pkg/release/v1"

// Hook is an object that is created at set points of an install, an upgrade or an uninstall.
type Hook struct {
	Object
	Events []helmrelease.HookEvent
	// DeleteOnSuccess and DeleteOnFailure are Helm's delete policies hook-succeeded and hook-failed.
	DeleteOnSuccess, DeleteOnFailure bool
}
