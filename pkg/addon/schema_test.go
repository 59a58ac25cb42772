package addon_test

import (
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/berth-addon/berth/pkg/manifest"
)

var compiledSchema = sync.OnceValue(func() *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile("definition.schema.json")
})

func validateBySchema(text string) error {
	return compiledSchema().Validate(must(manifest.Documents([]byte(text)))[0].Value)
}

func expectDescribed(schema *jsonschema.Schema) {
	for _, field := range schema.Properties {
		Expect(field.Description).NotTo(BeEmpty(), "the field at %s needs a comment", field.Location)
		expectDescribed(field)
	}
	if schema.Items2020 != nil {
		expectDescribed(schema.Items2020)
	}
}

var _ = It("describes every field in the schema", func() {
	Expect(compiledSchema().Properties).To(HaveKey("source"))
	expectDescribed(compiledSchema())
})
