// Package js makes defects in JavaScript, TypeScript and JSX: source in, edits out.
// It reads code with @babel/parser, in a process that the caller starts.
package js

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

//go:embed scripts/prelude.js
var prelude string

// bootstrap takes the scripts from standard input, since an argument could not hold one. Each job gets its script's
// variables anew.
const bootstrap = `const compiled = new Map();
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { script, babel, request } = JSON.parse(line);
  if (!compiled.has(script)) compiled.set(script, new Function("require", "babel", script + "\nreturn main;"));
  const main = compiled.get(script)(require, require(babel || process.env.GUARDPROBE_BABEL));
  process.stdout.write(JSON.stringify(main(request) ?? null) + "\n");
});`

// An Exec runs node or bun with these arguments, and returns its standard output. The program answers each line
// of its input with one line, so the process may be kept for the next call.
type Exec func(ctx context.Context, args []string, stdin []byte) (stdout []byte, err error)

// A Parser runs scripts that have @babel/parser at hand.
type Parser struct {
	Exec  Exec
	Babel string // The absolute path of the package's folder. If it is empty, Exec sets $GUARDPROBE_BABEL to that.
}

// Run evaluates a script that declares main(request), and decodes what that returns into reply.
// The functions of scripts/prelude.js are in the script's scope.
func (p Parser) Run(ctx context.Context, script string, request, reply any) error {
	job, err := json.Marshal(map[string]any{"script": prelude + "\n" + script, "babel": p.Babel, "request": request})
	if err != nil {
		return err
	}
	out, err := p.Exec(ctx, []string{"-e", bootstrap}, job)
	if err == nil {
		err = json.Unmarshal(out, reply)
	}
	if err != nil {
		return fmt.Errorf("reading JavaScript with @babel/parser: %w", err)
	}
	return nil
}

// A Source is a file as a script receives it.
type Source struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// NewSource replaces each byte that is not UTF-8 by one that is, so that offsets in the text hold for the file.
func NewSource(path string, data []byte) Source {
	text := slices.Clone(data)
	for i, r := range string(data) {
		if r == utf8.RuneError && !bytes.HasPrefix(data[i:], []byte("\uFFFD")) {
			text[i] = '_'
		}
	}
	return Source{path, string(text)}
}

var extensions = []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}

// IsCode reports whether a file's name is that of JavaScript or TypeScript.
func IsCode(file string) bool { return slices.Contains(extensions, path.Ext(file)) }

func isTypeScript(file string) bool { return strings.Contains(path.Ext(file), "t") }
