package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Replication is what the specs of both kinds have.
type Replication struct {
	Paused   bool     `json:"paused"`
	Trigger  Trigger  `json:"trigger"`
	External External `json:"external"`
}

// Trigger says when to synchronise.
type Trigger struct {
	Manual string `json:"manual"`
	// +kubebuilder:validation:Pattern=`^(@(annually|yearly|monthly|weekly|daily|hourly))|((((\d+,)*\d+|(\d+(\/|-)\d+)|\*(\/\d+)?)\s?){5})$`
	Schedule string `json:"schedule"`
}

// External hands the replication to another controller.
type External struct {
	Provider   string            `json:"provider"`
	Parameters map[string]string `json:"parameters"`
}

// Progress is what the statuses of both kinds have.
type Progress struct {
	Conditions        []metav1.Condition `json:"conditions"`
	External          map[string]string  `json:"external"`
	LastManualSync    string             `json:"lastManualSync"`
	LastSyncDuration  metav1.Duration    `json:"lastSyncDuration"`
	LastSyncStartTime metav1.Time        `json:"lastSyncStartTime"`
	LastSyncTime      metav1.Time        `json:"lastSyncTime"`
	NextSyncTime      metav1.Time        `json:"nextSyncTime"`
	LatestMoverStatus Outcome            `json:"latestMoverStatus"`
	Rsync             SSHListener        `json:"rsync"`
}

// Outcome is how a mover ended.
type Outcome struct {
	Result string `json:"result"`
	Logs   string `json:"logs"`
}

// Listener is where a peer can connect.
type Listener struct {
	Address string `json:"address"`
	Port    int32  `json:"port"`
}

// SSHListener is a Listener with the Secret of its SSH keys.
type SSHListener struct {
	Listener `json:",inline"`
	SSHKeys  string `json:"sshKeys"`
}

// SharedKey names the Secret of a TLS pre-shared key.
type SharedKey struct {
	KeySecret string `json:"keySecret"`
}
