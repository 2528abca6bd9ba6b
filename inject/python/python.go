// Package python makes defects in Python source. The project's own interpreter does the parsing, so whatever syntax
// the project can run is understood. None of the project's code is imported.
package python

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

//go:embed guardprobe_inject/*.py
var programs embed.FS

// An Interpreter runs Python 3.9 or later with some arguments and standard input, and returns its standard output.
type Interpreter func(ctx context.Context, args []string, stdin []byte) ([]byte, error)

// bootstrap imports the package from standard input, so that nothing has to be written to a disk.
const bootstrap = `
import importlib.util, json, sys
job = json.load(sys.stdin.buffer)
class Embedded:
    def find_spec(self, name, path=None, target=None):
        if name in job["modules"]:
            return importlib.util.spec_from_loader(name, self, is_package="." not in name)
    def create_module(self, spec): pass
    def exec_module(self, module):
        exec(compile(job["modules"][module.__name__], module.__name__, "exec"), vars(module))
sys.meta_path.insert(0, Embedded())
sys.setrecursionlimit(10_000)
module, name = job["function"].split(".")
function = getattr(importlib.import_module("guardprobe_inject." + module), name)
json.dump(function(**job["arguments"]), sys.stdout)
`

// arguments are those of a Python function, by name. A []byte travels as base64.
type arguments map[string]any

// call runs MODULE.FUNCTION of the embedded package.
func (run Interpreter) call(ctx context.Context, function string, args arguments, result any) error {
	modules := map[string]string{}
	files, err := fs.Glob(programs, "*/*.py")
	if err != nil {
		return err
	}
	for _, file := range files {
		text, err := programs.ReadFile(file)
		if err != nil {
			return err
		}
		name := strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
		modules[strings.ReplaceAll(name, "/", ".")] = string(text)
	}
	job, err := json.Marshal(arguments{"modules": modules, "function": function, "arguments": args})
	if err != nil {
		return err
	}
	out, err := run(ctx, []string{"-I", "-S", "-B", "-W", "ignore", "-c", bootstrap}, job)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(out, result); err != nil {
		const cure = "check python.interpreter in the guard file"
		return fmt.Errorf("the Python interpreter gave an answer that can't be read (%w); %s", err, cure)
	}
	return nil
}

// language returns the interpreter as the plan of a revert needs it.
func (run Interpreter) language(ctx context.Context) plan.Language {
	each := func(function string, files []inject.File, result any) error {
		var all [][]byte
		for _, f := range files {
			all = append(all, append([]byte{}, f.Data...))
		}
		return run.call(ctx, function, arguments{"sources": all}, result)
	}
	return plan.Language{
		IsCode: isCodeFile,
		Outline: func(files []inject.File, _ int) (outlines []*plan.File, err error) {
			err = each("outline.outlines", files, &outlines)
			return outlines, err
		},
		Digests: func(files []inject.File) (digests []string, err error) {
			err = each("text.digests", files, &digests)
			return digests, err
		},
	}
}

func isCodeFile(f inject.File) bool { return isCode(f.Path) && !f.Absent && f.Mode&fs.ModeSymlink == 0 }

func isCode(file string) bool { return strings.HasSuffix(file, ".py") }
