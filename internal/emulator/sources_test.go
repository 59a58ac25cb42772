package emulator_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/internal/emulator"
)

func TestAnEncryptedSecretIsRefusedOnlyIfItIsMeantForValues(t *testing.T) {
	g, files := NewWithT(t), &emulator.Files{}
	secret := func(labels string) []byte {
		return []byte("{apiVersion: v1, kind: Secret, metadata: {name: a, labels: " + labels + "}, data: {a: 'ENC[x]'}, sops: {}}")
	}
	g.Expect(files.Add("file", secret("{}"))).To(Succeed())
	g.Expect(files.Warnings).To(BeEmpty())
	g.Expect(files.Add("file", secret("{berth.dev/values: 'true'}"))).To(MatchError(ContainSubstring("base64")))
}
