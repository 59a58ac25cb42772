package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ReplicationDestination is the receiving end.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name="Last sync",type=string,format=date-time,JSONPath=.status.lastSyncTime
// +kubebuilder:printcolumn:name=Duration,type=string,JSONPath=.status.lastSyncDuration
// +kubebuilder:printcolumn:name="Next sync",type=string,format=date-time,JSONPath=.status.nextSyncTime
type ReplicationDestination struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Receive       `json:"spec"`
	Status            ReceiveStatus `json:"status"`
}

// Receive is the spec of a ReplicationDestination.
type Receive struct {
	Replication `json:",inline"`
	Rclone      ReceiveRclone `json:"rclone"`
	Restic      Restore       `json:"restic"`
	Rsync       ReceiveSSH    `json:"rsync"`
	RsyncTLS    ReceiveTLS    `json:"rsyncTLS"`
}

// Landing is the claim that receives the data.
type Landing struct {
	DestinationPVC string `json:"destinationPVC"`
	CleanupTempPVC bool   `json:"cleanupTempPVC"`
}

// Server holds what both rsync movers add at the receiving end.
type Server struct {
	Landing            `json:",inline"`
	ServiceAnnotations map[string]string `json:"serviceAnnotations"`
	VolumeMode         string            `json:"volumeMode"`
}

// ReceiveRclone is rclone at the receiving end.
type ReceiveRclone struct {
	Rclone  `json:",inline"`
	Landing `json:",inline"`
}

// Restore is restic at the receiving end.
type Restore struct {
	Restic             `json:",inline"`
	Landing            `json:",inline"`
	CleanupCachePVC    bool        `json:"cleanupCachePVC"`
	EnableFileDeletion bool        `json:"enableFileDeletion"`
	Previous           int32       `json:"previous"`
	RestoreAsOf        metav1.Time `json:"restoreAsOf"`
}

// ReceiveSSH is rsync over SSH at the receiving end.
type ReceiveSSH struct {
	Rsync  `json:",inline"`
	Server `json:",inline"`
}

// ReceiveTLS is rsync over TLS at the receiving end.
type ReceiveTLS struct {
	RsyncTLS    `json:",inline"`
	Server      `json:",inline"`
	ServiceType string `json:"serviceType"`
}

// ReceiveStatus is the status of a ReplicationDestination.
type ReceiveStatus struct {
	Progress    `json:",inline"`
	LatestImage corev1.TypedLocalObjectReference `json:"latestImage"`
	RsyncTLS    TLSListener                      `json:"rsyncTLS"`
}

// TLSListener is a Listener with its pre-shared key.
type TLSListener struct {
	Listener  `json:",inline"`
	SharedKey `json:",inline"`
}
