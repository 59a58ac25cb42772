package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ReplicationSource is the sending end.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Source,type=string,JSONPath=.spec.sourcePVC
// +kubebuilder:printcolumn:name="Last sync",type=string,format=date-time,JSONPath=.status.lastSyncTime
// +kubebuilder:printcolumn:name=Duration,type=string,JSONPath=.status.lastSyncDuration
// +kubebuilder:printcolumn:name="Next sync",type=string,format=date-time,JSONPath=.status.nextSyncTime
type ReplicationSource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Send       `json:"spec"`
	Status            SendStatus `json:"status"`
}

// Send is the spec of a ReplicationSource.
type Send struct {
	Replication `json:",inline"`
	SourcePVC   string    `json:"sourcePVC"`
	Rclone      Rclone    `json:"rclone"`
	Restic      Backup    `json:"restic"`
	Rsync       Rsync     `json:"rsync"`
	RsyncTLS    SendTLS   `json:"rsyncTLS"`
	Syncthing   Syncthing `json:"syncthing"`
}

// Backup is restic at the sending end.
type Backup struct {
	Restic            `json:",inline"`
	PruneIntervalDays int32  `json:"pruneIntervalDays"`
	Retain            Retain `json:"retain"`
	Unlock            string `json:"unlock"`
}

// Retain says which backups a prune keeps.
type Retain struct {
	Hourly  int32  `json:"hourly"`
	Daily   int32  `json:"daily"`
	Weekly  int32  `json:"weekly"`
	Monthly int32  `json:"monthly"`
	Yearly  int32  `json:"yearly"`
	Last    string `json:"last"`
	Within  string `json:"within"`
}

// SendTLS is rsync over TLS at the sending end.
type SendTLS struct {
	RsyncTLS `json:",inline"`
	Dial     `json:",inline"`
}

// Syncthing is the mover that has no receiving end.
type Syncthing struct {
	Pod                `json:",inline"`
	ConfigAccessModes  []string          `json:"configAccessModes"`
	ConfigCapacity     resource.Quantity `json:"configCapacity"`
	ConfigStorageClass string            `json:"configStorageClassName"`
	Peers              []WantedPeer      `json:"peers"`
	ServiceType        string            `json:"serviceType"`
}

// Peer is another Syncthing device.
type Peer struct {
	// +required
	ID string `json:"ID"`
	// +required
	Address string `json:"address"`
}

// WantedPeer is a Peer in the spec.
type WantedPeer struct {
	Peer `json:",inline"`
	// +required
	Introducer bool `json:"introducer"`
}

// SeenPeer is a Peer in the status.
type SeenPeer struct {
	Peer `json:",inline"`
	// +required
	Connected    bool   `json:"connected"`
	IntroducedBy string `json:"introducedBy"`
	Name         string `json:"name"`
}

// SendStatus is the status of a ReplicationSource.
type SendStatus struct {
	Progress  `json:",inline"`
	Restic    Upkeep    `json:"restic"`
	RsyncTLS  SharedKey `json:"rsyncTLS"`
	Syncthing Device    `json:"syncthing"`
}

// Upkeep records the maintenance of a restic repository.
type Upkeep struct {
	LastPruned   metav1.Time `json:"lastPruned"`
	LastUnlocked string      `json:"lastUnlocked"`
}

// Device is the local Syncthing device.
type Device struct {
	ID      string     `json:"ID"`
	Address string     `json:"address"`
	Peers   []SeenPeer `json:"peers"`
}
