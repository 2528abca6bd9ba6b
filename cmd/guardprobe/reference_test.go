package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The name -update is taken by gotest.tools.
var writePage = flag.Bool("write", false, "write docs/reference.md")

func TestReferencePageIsUpToDate(t *testing.T) {
	const file = "../../docs/reference.md"
	page := referencePage(t)
	if *writePage {
		if err := os.WriteFile(file, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(file); err != nil || string(stored) != page {
		t.Errorf("docs/reference.md is out of date (%v); run `go test ./cmd/guardprobe -run Reference -write`", err)
	}
}

// referencePage returns the tables of the commands, the report's words, both schemas and the Action.
func referencePage(t *testing.T) string {
	root := (&app{}).root()
	words := constants(t, "report/words.go")
	reasons := "Reason | What was seen | What to do"
	guardFile := readOrdered(t, "docs/schema/guardprobe.schema.json")
	report := readOrdered(t, "docs/schema/report.schema.json")
	action := readOrdered(t, ".github/actions/guardprobe/action.yml")
	parts := []string{
		"# Reference",
		"<!-- Made by `go test ./cmd/guardprobe -run Reference -write`, from the flags,\n" +
			"the comments in package report, the schemas and action.yml. -->",
		"## Commands", "`guardprobe COMMAND --help` says more about each.", table("Command | Does", commandRows(root)),
		"## Flags", table("Flag | For | Meaning", flagRows(root)),
		"## Exit codes", "The first that applies is used.",
		table("Code | Meaning", constants(t, "report/report.go")["The exit codes"]),
		"## Verdicts", table("Verdict | What was seen", words["The verdicts"]),
		"## Reasons",
		"### Proven", table("Reason | What was seen", words["The reasons for a proven guard"]),
		"### Blind", table(reasons, words["The reasons for a blind guard"]),
		"### Vacuous", table(reasons, words["The reasons for a vacuous guard"]),
		"### Inconclusive", table(reasons, words["The reasons for an inconclusive guard"]),
		"## Assertion statuses", table("Status | Meaning", words["The states of an assertion"]),
		"## Findings", "An error fails the run. A warning does only with `--strict` or `--fail-on`.",
		table("Kind | What was seen", words["The kinds of finding"]),
		"## Guard file keys", table("Key | Meaning", fieldRows(guardFile, "")),
		"### A guard", table("Key | Meaning", fieldRows(guardFile.at("$defs", "guard"), "")),
		"### A defect", table("Key | Meaning", fieldRows(guardFile.at("$defs", "defect"), "")),
		"## Report fields", table("Field | Holds", fieldRows(report, "")),
	}
	for _, name := range []string{"guard", "assertion", "trial", "defect", "finding", "tree"} {
		parts = append(parts, "### Each "+name, table("Field | Holds", fieldRows(report.at("$defs", name), "")))
	}
	parts = append(parts, "## The GitHub Action",
		table("Input | Meaning", actionRows(action.at("inputs"))),
		table("Output | Meaning", actionRows(action.at("outputs"))))
	return strings.Join(parts, "\n\n") + "\n"
}

// table sets the first cell of each row as code.
func table(header string, rows [][]string) string {
	text := "| " + header + " |\n" + strings.Repeat("|---", strings.Count(header, "|")+1) + "|"
	for _, row := range rows {
		text += fmt.Sprintf("\n| `%s` | %s |", row[0], strings.Join(row[1:], " | "))
	}
	return text
}

func commandRows(root *cobra.Command) (rows [][]string) {
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		rows = append(rows, []string{cmd.Use, cmd.Short})
	}
	return rows
}

// flagRows has one row for all the commands in which a flag means the same.
func flagRows(root *cobra.Command) (rows [][]string) {
	add := func(command string, flags *pflag.FlagSet) {
		flags.VisitAll(func(f *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(f)
			name := strings.TrimSpace("--" + f.Name + " " + value)
			if f.Shorthand != "" {
				name += ", -" + f.Shorthand
			}
			i := slices.IndexFunc(rows, func(row []string) bool { return row[0] == name && row[2] == usage })
			if i < 0 {
				rows = append(rows, []string{name, command, usage})
			} else {
				rows[i][1] += ", " + command
			}
		})
	}
	add("all", root.PersistentFlags())
	for _, cmd := range root.Commands() {
		add(cmd.Name(), cmd.LocalNonPersistentFlags())
	}
	slices.SortStableFunc(rows, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	return rows
}

// constants returns a file's groups of constants, by the first sentence of each group's comment. A row has the value
// and its comment, in which "Cure:" starts another cell.
func constants(t *testing.T, path string) map[string][][]string {
	file, err := parser.ParseFile(token.NewFileSet(), "../../"+path, nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	groups := map[string][][]string{}
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.CONST {
			continue
		}
		title, _, _ := strings.Cut(group.Doc.Text(), ".")
		for _, spec := range group.Specs {
			constant := spec.(*ast.ValueSpec)
			value := strings.Trim(constant.Values[0].(*ast.BasicLit).Value, `"`)
			comment := strings.Join(strings.Fields(constant.Doc.Text()+constant.Comment.Text()), " ")
			groups[title] = append(groups[title], append([]string{value}, strings.Split(comment, " Cure: ")...))
		}
	}
	return groups
}

// An object is a mapping of YAML or JSON, in the order of its file.
type object yaml.MapSlice

func readOrdered(t *testing.T, path string) object {
	data, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	var top yaml.MapSlice
	if err := yaml.UnmarshalWithOptions(data, &top, yaml.UseOrderedMap()); err != nil {
		t.Fatal(err)
	}
	return object(top)
}

func (o object) get(key any) any {
	return yaml.MapSlice(o).ToMap()[key]
}

// at returns the object under some keys, which is empty if there is none.
func (o object) at(keys ...any) object {
	for _, key := range keys {
		inner, _ := o.get(key).(yaml.MapSlice)
		o = object(inner)
	}
	return o
}

// fieldRows lists the properties of a schema that have a description or a choice of words, and those nested in them.
func fieldRows(schema object, prefix string) (rows [][]string) {
	for _, property := range schema.at("properties") {
		name := fmt.Sprint(prefix, property.Key)
		field := schema.at("properties", property.Key)
		meaning, _ := field.get("description").(string)
		if meaning = strings.TrimSpace(meaning + " " + choices(field)); meaning != "" {
			rows = append(rows, []string{name, meaning})
		}
		rows = append(rows, fieldRows(field, name+".")...)
		rows = append(rows, fieldRows(field.at("items"), name+"[].")...)
	}
	return rows
}

// choices returns a sentence on the words that a field may hold, or "". The long lists have tables of their own.
func choices(field object) string {
	values, _ := field.get("enum").([]any)
	var words []string
	for _, value := range values {
		word, ok := value.(string)
		if !ok {
			return ""
		}
		words = append(words, "`"+word+"`")
	}
	switch {
	case len(words) == 0:
		return ""
	case len(words) > 10:
		return "Its values are in the tables above."
	}
	return "It is one of " + strings.Join(words, ", ") + "."
}

func actionRows(fields object) (rows [][]string) {
	for _, field := range fields {
		meaning := fmt.Sprint(fields.at(field.Key).get("description"))
		if value, _ := fields.at(field.Key).get("default").(string); value != "" {
			meaning += " The default is `" + value + "`."
		}
		rows = append(rows, []string{fmt.Sprint(field.Key), meaning})
	}
	return rows
}
