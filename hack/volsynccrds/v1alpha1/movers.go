package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Copy describes the volume that a mover works on.
type Copy struct {
	// +kubebuilder:validation:MinItems=1
	AccessModes []string          `json:"accessModes"`
	Capacity    resource.Quantity `json:"capacity"`
	// +kubebuilder:validation:Enum=Direct;None;Clone;Snapshot
	CopyMethod              string `json:"copyMethod"`
	StorageClassName        string `json:"storageClassName"`
	VolumeSnapshotClassName string `json:"volumeSnapshotClassName"`
}

// BasicPod holds the Pod settings that every mover takes.
type BasicPod struct {
	Labels         map[string]string           `json:"moverPodLabels"`
	Resources      corev1.ResourceRequirements `json:"moverResources"`
	ServiceAccount string                      `json:"moverServiceAccount"`
}

// Pod holds the Pod settings of every mover but rsync over SSH.
type Pod struct {
	BasicPod        `json:",inline"`
	Affinity        corev1.Affinity           `json:"moverAffinity"`
	SecurityContext corev1.PodSecurityContext `json:"moverSecurityContext"`
	Mounts          []Mount                   `json:"moverVolumes"`
}

// Mount is a further volume of a mover.
type Mount struct {
	// +required
	Path string `json:"mountPath"`
	// +required
	Source MountSource `json:"volumeSource"`
}

// MountSource holds the volume types that a Mount allows.
type MountSource struct {
	NFS    corev1.NFSVolumeSource                   `json:"nfs"`
	Claim  corev1.PersistentVolumeClaimVolumeSource `json:"persistentVolumeClaim"`
	Secret corev1.SecretVolumeSource                `json:"secret"`
}

// CA says where a certificate authority is kept.
type CA struct {
	ConfigMapName string `json:"configMapName"`
	SecretName    string `json:"secretName"`
	Key           string `json:"key"`
}

// Dial is the peer that a mover connects to.
type Dial struct {
	Address string `json:"address"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`
}

// Rclone is the rclone mover at either end.
type Rclone struct {
	Copy     `json:",inline"`
	Pod      `json:",inline"`
	CA       CA     `json:"customCA"`
	Config   string `json:"rcloneConfig"`
	Section  string `json:"rcloneConfigSection"`
	DestPath string `json:"rcloneDestPath"`
}

// Restic is the restic mover at either end.
type Restic struct {
	Copy              `json:",inline"`
	Pod               `json:",inline"`
	CA                CA                `json:"customCA"`
	Repository        string            `json:"repository"`
	CacheAccessModes  []string          `json:"cacheAccessModes"`
	CacheCapacity     resource.Quantity `json:"cacheCapacity"`
	CacheStorageClass string            `json:"cacheStorageClassName"`
}

// Rsync is the mover for rsync over SSH at either end.
type Rsync struct {
	Copy        `json:",inline"`
	BasicPod    `json:",inline"`
	Dial        `json:",inline"`
	Path        string `json:"path"`
	ServiceType string `json:"serviceType"`
	SSHKeys     string `json:"sshKeys"`
	SSHUser     string `json:"sshUser"`
}

// RsyncTLS is the mover for rsync over TLS at either end.
type RsyncTLS struct {
	Copy      `json:",inline"`
	Pod       `json:",inline"`
	SharedKey `json:",inline"`
}
