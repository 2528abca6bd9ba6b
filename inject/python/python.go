// Package python makes defects in Python source. The project's own interpreter does the parsing, so whatever syntax
// the project can run is understood. None of the project's code is imported.
package python

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// Programs holds the Python package guardprobe_inject, for programs that build on it.
//
//go:embed guardprobe_inject/*.py
var Programs embed.FS

// An Interpreter runs Python 3.9 or later with some arguments and standard input, and returns its standard output.
// The program answers each line of its input with one line, so the process may be kept for the next call.
type Interpreter func(ctx context.Context, args []string, stdin []byte) ([]byte, error)

// bootstrap imports packages from standard input, so that nothing has to be written to a disk.
const bootstrap = `
import binascii, importlib.util, json, sys
class Embedded:
    def find_spec(self, name, path=None, target=None):
        if name in job["modules"]:
            return importlib.util.spec_from_loader(name, self, is_package="." not in name)
    def create_module(self, spec): pass
    def exec_module(self, module):
        exec(compile(binascii.a2b_base64(job["modules"][module.__name__]), module.__name__, "exec"), vars(module))
sys.meta_path.insert(0, Embedded())
sys.setrecursionlimit(10_000)
for line in sys.stdin.buffer:
    job = json.loads(line)
    from guardprobe_inject.text import answer
    module, _, name = job["function"].rpartition(".")
    function = getattr(importlib.import_module(module), name)
    print(json.dumps([answer(function, file, job["option"]) for file in job["files"]]), flush=True)
`

// Each calls PACKAGE.MODULE.FUNCTION with each file as a guardprobe_inject.text.Source, and with one option. The
// package is a top-level folder of [Programs], or of one of more. For a file that does not parse, the answer has only
// a field named Error.
func Each[T any](
	ctx context.Context, run Interpreter, function string, files []inject.File, option any, more ...fs.FS,
) (answers []T, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	modules := map[string][]byte{}
	for _, programs := range append(more, Programs) {
		names, _ := fs.Glob(programs, "*/*.py") // Only a bad pattern is an error.
		for _, name := range names {
			if modules[moduleOf(name)[1:]], err = fs.ReadFile(programs, name); err != nil {
				return nil, err
			}
		}
	}
	job, err := json.Marshal(map[string]any{"modules": modules, "function": function, "files": files, "option": option})
	if err != nil {
		return nil, err
	}
	out, err := run(ctx, []string{"-I", "-S", "-B", "-W", "ignore", "-c", bootstrap}, job)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out, &answers); err != nil {
		const cure = "check python.interpreter in the guard file"
		return nil, fmt.Errorf("the Python interpreter gave an answer that can't be read (%w); %s", err, cure)
	}
	return answers, nil
}

// language returns the interpreter as the plan of a revert needs it.
func (run Interpreter) language(ctx context.Context) plan.Language {
	return plan.Language{
		IsCode: isCodeFile,
		Outline: func(files []inject.File, _ int) ([]*plan.File, error) {
			return Each[*plan.File](ctx, run, "guardprobe_inject.outline.outline", files, nil)
		},
		Digests: func(files []inject.File) ([]string, error) { return run.digests(ctx, files, false) },
	}
}

// digests returns the digest of each file, with or without its imports, or "" for one that does not parse.
func (run Interpreter) digests(ctx context.Context, files []inject.File, imports bool) (digests []string, err error) {
	answers, err := Each[struct{ Digest string }](ctx, run, "guardprobe_inject.outline.file_digest", files, imports)
	for _, answer := range answers {
		digests = append(digests, answer.Digest)
	}
	return digests, err
}

// codeOf returns those of some files that are Python code.
func codeOf(files []inject.File) []inject.File {
	return slices.DeleteFunc(slices.Clone(files), func(f inject.File) bool { return !isCodeFile(f) })
}

func isCodeFile(f inject.File) bool { return isCode(f.Path) && !f.Absent && f.Mode&fs.ModeSymlink == 0 }

func isCode(file string) bool { return strings.HasSuffix(file, ".py") }
