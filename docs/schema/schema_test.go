package schema_test

import (
	"bytes"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/guardprobe/guardprobe/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func reportSchema() *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile("report.schema.json")
}

func TestTheSchemaHasExactlyTheModelsFieldsAndWords(t *testing.T) {
	words := map[string][]string{"Reason": {""}}
	for _, m := range regexp.MustCompile(`(\w+) = "(.+)"`).FindAllStringSubmatch(string(must(os.ReadFile("../../report/words.go"))), -1) {
		words[m[1]] = append(words[m[1]], m[2])
	}
	compare(t, "report", reflect.TypeFor[report.Report](), reportSchema(), words)
}

var jsonTypes = map[reflect.Kind]string{
	reflect.String: "string", reflect.Int: "integer", reflect.Float64: "number", reflect.Bool: "boolean",
	reflect.Slice: "array", reflect.Map: "object", reflect.Struct: "object",
}

func compare(t *testing.T, path string, model reflect.Type, s *jsonschema.Schema, words map[string][]string) {
	for s.Ref != nil {
		s = s.Ref
	}
	if model.Kind() == reflect.Pointer {
		model = model.Elem()
	}
	switch {
	case words[model.Name()] != nil:
		var listed []string
		for _, value := range s.Enum.Values {
			listed = append(listed, value.(string))
		}
		same(t, path+": words", words[model.Name()], listed)
	case s.Enum != nil || s.Const != nil:
	case !slices.Equal(s.Types.ToStrings(), []string{jsonTypes[model.Kind()]}):
		t.Errorf("%s is %s in the model and %s in the schema", path, model, s.Types)
	case model.Kind() == reflect.Slice:
		compare(t, path+"[]", model.Elem(), s.Items2020, words)
	case model.Kind() == reflect.Struct:
		var names, required []string
		for field := range model.Fields() {
			name, optional, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
			if optional == "" {
				required = append(required, name)
			}
			if s.Properties[name] != nil {
				compare(t, path+"."+name, field.Type, s.Properties[name], words)
			}
		}
		same(t, path+": fields", names, slices.Collect(maps.Keys(s.Properties)))
		same(t, path+": required fields", required, s.Required)
	}
}

func same(t *testing.T, what string, model, schema []string) {
	if diff := cmp.Diff(slices.Sorted(slices.Values(model)), slices.Sorted(slices.Values(schema))); diff != "" {
		t.Errorf("%s (-model +schema):\n%s", what, diff)
	}
}

func TestReportsOfVersionOneAreValidAndADamagedOneIsNot(t *testing.T) {
	validate := func(data []byte) error {
		return reportSchema().Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(data))))
	}
	for _, path := range []string{"../../testdata/v1/run.json", "../../testdata/v1/fix.json"} {
		data := must(os.ReadFile(path))
		if err := validate(data); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		if validate(bytes.ReplaceAll(data, []byte(`"verdict": "`), []byte(`"verdict": "un`))) == nil {
			t.Errorf("%s is valid with a verdict that does not exist", path)
		}
	}
}
