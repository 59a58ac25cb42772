package look_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/pkg/work"
)

var _ = DescribeTable("SchemaDetail counts the fields of an array", func(items, counts string) {
	crd := `{"spec":{"versions":[{"name":"v1","served":true,"schema":{"openAPIV3Schema":{"properties":{"list":{"type":"array","items":` + items + `}}}}}]}}`

	detail := look.SchemaDetail(work.Item{Raw: []byte(crd)})

	Expect(detail.Conditions).To(ContainElement(And(HaveField("Condition", look.NewerCondition), HaveField("MessageExpression", ContainSubstring(counts)))))
},
	Entry("with one schema for its items", `{"properties":{"name":{"type":"string"}}}`, `{"v1":2}`),
	Entry("with a list of schemas, which is for the cluster to refuse", `[{"type":"string"}]`, `{"v1":1}`),
)
