package manifest

import (
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// kindTable lists each group's kinds. KIND=plural gives a plural that guessPlural would miss.
var kindTable = []struct{ group, namespaced, clusterScoped string }{
	{"", "Binding ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount",
		"ComponentStatus Namespace Node PersistentVolume"},
	{"admissionregistration.k8s.io", "", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration " +
		"ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration"},
	{"apiextensions.k8s.io", "", "CustomResourceDefinition"},
	{"apiregistration.k8s.io", "", "APIService"},
	{"apps", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""},
	{"authentication.k8s.io", "", "SelfSubjectReview TokenReview"},
	{"authorization.k8s.io", "LocalSubjectAccessReview", "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"},
	{"autoscaling", "HorizontalPodAutoscaler", ""},
	{"batch", "CronJob Job", ""},
	{"certificates.k8s.io", "PodCertificateRequest", "CertificateSigningRequest ClusterTrustBundle"},
	{"coordination.k8s.io", "Lease LeaseCandidate", ""},
	{"discovery.k8s.io", "EndpointSlice", ""},
	{"events.k8s.io", "Event", ""},
	{"extensions", "DaemonSet Deployment Ingress NetworkPolicy ReplicaSet", "PodSecurityPolicy"},
	{"flowcontrol.apiserver.k8s.io", "", "FlowSchema PriorityLevelConfiguration"},
	{"internal.apiserver.k8s.io", "", "StorageVersion"},
	{"lifecycle.k8s.io", "Eviction EvictionRequest", ""},
	{"networking.k8s.io", "Ingress NetworkPolicy", "IngressClass IPAddress ServiceCIDR"},
	{"node.k8s.io", "", "RuntimeClass"},
	{"policy", "PodDisruptionBudget", "PodSecurityPolicy"},
	{"rbac.authorization.k8s.io", "Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	{"resource.k8s.io", "ResourceClaim ResourceClaimTemplate", "DeviceClass DeviceTaintRule ResourcePoolStatusRequest ResourceSlice"},
	{"scheduling.k8s.io", "CompositePodGroup PodGroup Workload", "PriorityClass"},
	{"storage.k8s.io", "CSIStorageCapacity", "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass"},
	{"storagemigration.k8s.io", "", "StorageVersionMigration"},

	// Custom kinds that charts use without shipping their CRDs.
	{"addon.open-cluster-management.io", "AddOnDeploymentConfig ManagedClusterAddOn", "AddOnTemplate ClusterManagementAddOn"},
	{"apiextensions.crossplane.io", "", "CompositeResourceDefinition Composition"},
	{"autoscaling.k8s.io", "VerticalPodAutoscaler", ""},
	{"cert-manager.io", "Certificate CertificateRequest Issuer", "ClusterIssuer"},
	{"cilium.io", "CiliumNetworkPolicy", "CiliumClusterwideNetworkPolicy CiliumLoadBalancerIPPool"},
	{"cluster.open-cluster-management.io", "ManagedClusterSetBinding Placement PlacementDecision", "ClusterClaim ManagedCluster ManagedClusterSet"},
	{"console.openshift.io", "", "ConsoleCLIDownload ConsoleLink ConsoleNotification ConsolePlugin ConsoleQuickStart ConsoleYAMLSample"},
	{"external-secrets.io", "ExternalSecret PushSecret SecretStore", "ClusterExternalSecret ClusterSecretStore"},
	{"gateway.networking.k8s.io", "BackendTLSPolicy Gateway GRPCRoute HTTPRoute ReferenceGrant TCPRoute TLSRoute UDPRoute", "GatewayClass"},
	{"groupsnapshot.storage.k8s.io", "VolumeGroupSnapshot", "VolumeGroupSnapshotClass VolumeGroupSnapshotContent"},
	{"karpenter.sh", "", "NodeClaim NodePool"},
	{"keda.sh", "ScaledJob ScaledObject TriggerAuthentication", "ClusterTriggerAuthentication"},
	{"kyverno.io", "CleanupPolicy Policy PolicyException", "ClusterCleanupPolicy ClusterPolicy"},
	{"machineconfiguration.openshift.io", "", "KubeletConfig MachineConfig MachineConfigPool"},
	{"monitoring.coreos.com", "Alertmanager AlertmanagerConfig PodMonitor Probe Prometheus PrometheusRule ScrapeConfig ServiceMonitor ThanosRuler", ""},
	{"mutations.gatekeeper.sh", "", "Assign=assign AssignImage=assignimage AssignMetadata=assignmetadata ModifySet=modifyset"},
	{"networking.istio.io", "DestinationRule EnvoyFilter Gateway ServiceEntry Sidecar VirtualService", ""},
	{"nfd.k8s-sigs.io", "NodeFeature", "NodeFeatureRule"},
	{"olm.operatorframework.io", "", "ClusterCatalog ClusterExtension"},
	{"operator.open-cluster-management.io", "", "ClusterManager Klusterlet"},
	{"operators.coreos.com", "CatalogSource ClusterServiceVersion InstallPlan OperatorGroup Subscription", "OLMConfig Operator"},
	{"pkg.crossplane.io", "", "Configuration DeploymentRuntimeConfig Function Provider"},
	{"policy.cert-manager.io", "", "CertificateRequestPolicy"},
	{"policy.networking.k8s.io", "", "AdminNetworkPolicy BaselineAdminNetworkPolicy"},
	{"policy.open-cluster-management.io", "ConfigurationPolicy OperatorPolicy PlacementBinding Policy", ""},
	{"populator.storage.k8s.io", "", "VolumePopulator"},
	{"project.openshift.io", "", "Project"},
	{"route.openshift.io", "Route", ""},
	{"security.openshift.io", "", "SecurityContextConstraints"},
	{"snapshot.storage.k8s.io", "VolumeSnapshot", "VolumeSnapshotClass VolumeSnapshotContent"},
	{"templates.gatekeeper.sh", "", "ConstraintTemplate"},
	{"trust.cert-manager.io", "", "Bundle"},
	{"work.open-cluster-management.io", "ManifestWork ManifestWorkReplicaSet", "AppliedManifestWork"},
}

var knownKinds = sync.OnceValue(func() map[schema.GroupKind]kindInfo {
	kinds := map[schema.GroupKind]kindInfo{}
	add := func(group, entries string, namespaced bool) {
		for entry := range strings.FieldsSeq(entries) {
			kind, plural, given := strings.Cut(entry, "=")
			if !given {
				plural = guessPlural(kind)
			}
			kinds[schema.GroupKind{Group: group, Kind: kind}] = kindInfo{namespaced: namespaced, plural: plural}
		}
	}
	for _, row := range kindTable {
		add(row.group, row.namespaced, true)
		add(row.group, row.clusterScoped, false)
	}
	return kinds
})
