package stored_test

import (
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/internal/stored"
)

var _ = Describe("Pack", func() {
	It("gives the same text whatever it packed before, since a backup is known by its hash", func() {
		record := strings.Repeat("kind: Secret, ", 50)
		first := stored.Pack([]byte(strconv.Quote(record)))
		for n := range 20 {
			stored.Pack([]byte(strconv.Quote(strings.Repeat(record+strconv.Itoa(n), n))))
			Expect(stored.Pack([]byte(strconv.Quote(record)))).To(Equal(first))
		}
		Expect(stored.Unpack[string](first, 1<<10)).To(Equal(record))
	})
})
