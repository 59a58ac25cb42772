package addon_test

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

var compiledSchema = sync.OnceValue(func() *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile("definition.schema.json")
})

func validateBySchema(text string) error {
	return compiledSchema().Validate(must(manifest.Documents([]byte(text)))[0].Value)
}

var jsonTypes = map[reflect.Kind]string{
	reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array", reflect.String: "string", reflect.Bool: "boolean",
}

func expectInStep(schema *jsonschema.Schema, t reflect.Type) {
	if schema.Ref != nil {
		schema = schema.Ref
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	Expect(schema.Types.ToStrings()).To(ConsistOf(jsonTypes[t.Kind()]), schema.Location)
	if t.Kind() == reflect.Slice {
		expectInStep(schema.Items2020, t.Elem())
	}
	if t.Kind() != reflect.Struct {
		return
	}
	Expect(schema.AdditionalProperties).To(BeFalse(), schema.Location)
	Expect(schema.Properties).To(HaveLen(t.NumField()), schema.Location)
	for field := range t.Fields() {
		key, _, optional := strings.Cut(field.Tag.Get("json"), ",")
		Expect(schema.Properties).To(HaveKey(key))
		Expect(schema.Properties[key].Description).NotTo(BeEmpty(), key)
		Expect(slices.Contains(schema.Required, key)).To(Equal(!optional), key)
		expectInStep(schema.Properties[key], field.Type)
	}
}

var _ = It("has a schema with exactly the fields of Definition", func() {
	expectInStep(compiledSchema(), reflect.TypeFor[addon.Definition]())
})
