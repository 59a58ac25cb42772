package revision

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A revision is one Secret with its record, and one for each piece of its archive. Values may be secret.
const (
	// AddonLabel is on each record, and holds the addon's name.
	AddonLabel = "berth.dev/revision-of"
	// pieceLabel is on each piece, and holds the revision's key.
	pieceLabel = "berth.dev/piece-of"
	// backupLabel puts a Secret into ACM's backups, so that a restore upgrades nothing.
	backupLabel = "cluster.open-cluster-management.io/backup"

	secretType = corev1.SecretType("berth.dev/revision.v1")
	dataKey    = "data"
	// pieceSize is within the limit of 1 MiB for a Secret.
	pieceSize = 900 << 10
)

func (r Revision) key() string {
	return fmt.Sprintf("%.10x", sha256.Sum256([]byte(r.Definition+"/"+r.Hash)))
}

// SecretName is the name of the Secret with the record.
func (r Revision) SecretName() string {
	return "berth.revision." + r.Addon + "." + r.key()
}

// pieceName has the digest, since a manager that was killed may have left pieces of another version in the range.
func (r Revision) pieceName(i int) string {
	return fmt.Sprintf("%s.%.12s.%d", r.SecretName(), strings.TrimPrefix(r.Digest, "sha256:"), i)
}

func secretOf(name, label, value string, data []byte) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{label: value, backupLabel: "berth"}},
		Type:       secretType, Immutable: new(true), Data: map[string][]byte{dataKey: data},
	}
}

// FromSecret reads a record. It reports false for any other Secret.
func FromSecret(secret *corev1.Secret) (Revision, bool) {
	var r Revision
	if secret.Type != secretType || json.Unmarshal(secret.Data[dataKey], &r) != nil || r.SecretName() != secret.Name {
		return Revision{}, false
	}
	return r, true
}
