package guardfile

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

func publishedSchema() *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile("../../../docs/schema/guardprobe.schema.json")
}

// The parser names the keys of a mapping when it meets an unknown one, so each mapping of the schema is given one.
func TestThePublishedSchemaHasExactlyTheParsersKeys(t *testing.T) {
	offered := regexp.MustCompile(`unknown key "\?".*\(of (.*)\)`)
	var visit func(s *jsonschema.Schema, before, after string)
	visit = func(s *jsonschema.Schema, before, after string) {
		for s.Ref != nil {
			s = s.Ref
		}
		if s.Items2020 != nil {
			visit(s.Items2020, before+"[", "]"+after)
			return
		}
		text := before + `{"?": 1}` + after
		_, err := Parse(Name, []byte(text))
		got := ""
		if err != nil && offered.MatchString(err.Error()) {
			got = offered.FindStringSubmatch(err.Error())[1]
		}
		want := strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", ")
		if got != want || want != "" && s.AdditionalProperties != false {
			t.Errorf("in %s the parser takes %q, and the schema %q (others: %v)", text, got, want, s.AdditionalProperties)
		}
		for key, property := range s.Properties {
			visit(property, before+"{"+key+": ", "}"+after)
		}
	}
	visit(publishedSchema(), "", "")
}

func TestThePublishedSchemaAndTheParserAgree(t *testing.T) {
	cases := map[string]bool{
		"guards:":       true,
		"tests: a/**":   true,
		"version: 2":    false,
		"build: ' '":    false,
		"tests: {a: b}": false,
		"js: {runner: vitest}\npython: {interpreter: python3}": true,
		"js: {runner: karma}":                                                        false,
		"runners: [{files: a, command: 'x {test} {junit}'}]":                         true,
		"runners: [{files: a, command: 'x {test}'}]":                                 false,
		"waive: [{test: T}]":                                                         true,
		"waive: [{reason: r}]":                                                       false,
		"guards: [{test: T, env: {N: 1}, defects: [{delete: a}]}]":                   true,
		"guards: [{test: T, run: x, name: g, defects: [{delete: a}]}]":               false,
		"guards: [{run: x, defects: [{delete: a}]}]":                                 false,
		"guards: [{test: T, defects: []}]":                                           false,
		"guards: [{test: T, defects: [{delete: a, patch: b}]}]":                      false,
		"guards: [{test: T, defects: [{delete: ../a}]}]":                             false,
		"guards: [{test: T, defects: [{edit: {file: a, find: 0.90}}]}]":              false,
		"guards: [{test: T, defects: [{edit: {file: a, find: 0.90, replace: ''}}]}]": true,
	}
	for _, path := range []string{"guardprobe.yaml", "testdata/v1/guardprobe.yaml", "testdata/demo/guardprobe.yaml"} {
		data, err := os.ReadFile("../../../" + path)
		if err != nil {
			t.Fatal(err)
		}
		cases[string(data)] = true
	}
	schema := publishedSchema()
	for text, valid := range cases {
		var value any
		data, err := yaml.YAMLToJSON([]byte(text))
		if err != nil || json.Unmarshal(data, &value) != nil {
			t.Fatalf("%s is not YAML: %v", text, err)
		}
		_, err = Parse(Name, []byte(text))
		if complaint := schema.Validate(value); (err == nil) != valid || (complaint == nil) != valid {
			t.Errorf("%s\nshould be valid: %t\nthe parser: %v\nthe schema: %v", text, valid, err, complaint)
		}
	}
}
