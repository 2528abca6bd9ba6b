package python

import (
	"context"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// Gut returns the defect that makes a function or Class.method return the zero value of its annotated type, or None.
func Gut(ctx context.Context, run Interpreter, tree inject.Tree, file, name string) (inject.Defect, error) {
	return run.language(ctx).GutNamed(tree, file, name)
}

// Mark adds markers to a defect. Loading a changed file creates a file named loaded-* in dir, and running a changed
// statement creates one named reached. complete is false if some change has no statement to mark.
func Mark(
	ctx context.Context, run Interpreter, tree inject.Tree, d inject.Defect, dir string,
) (marked inject.Defect, complete bool, err error) {
	before, files, err := plan.Applied(tree, d)
	if err != nil {
		return marked, false, err
	}
	var result struct {
		Files    map[string][]byte
		Complete bool
	}
	args := arguments{"before": sources(before), "after": sources(files), "folder": dir}
	if err := run.call(ctx, "mark.mark", args, &result); err != nil {
		return marked, false, err
	}
	complete = result.Complete
	for i, f := range files {
		complete = complete && (!f.Absent || !isCode(f.Path))
		if data, ok := result.Files[f.Path]; ok {
			files[i].Data = data
		}
	}
	marked, err = plan.Rewrite(d.Kind, tree, files)
	return marked, complete, err
}

// Rejects returns the compiler's complaint about the first of the Python files that does not compile, or "".
func Rejects(ctx context.Context, run Interpreter, files []inject.File) (complaint string, err error) {
	if code := sources(files); len(code) > 0 {
		err = run.call(ctx, "text.rejects", arguments{"sources": code}, &complaint)
	}
	return complaint, err
}

// SameCode reports whether two sources differ only in layout, comments and docstrings.
func SameCode(ctx context.Context, run Interpreter, before, after []byte) (same bool, err error) {
	var digests []string
	both := [][]byte{append([]byte{}, before...), append([]byte{}, after...)}
	err = run.call(ctx, "text.digests", arguments{"sources": both, "imports": true}, &digests)
	return err == nil && digests[0] != "" && digests[0] == digests[1], err
}

// sources returns the contents of those files that are Python code.
func sources(files []inject.File) map[string][]byte {
	code := map[string][]byte{}
	for _, f := range files {
		if isCodeFile(f) {
			code[f.Path] = append([]byte{}, f.Data...)
		}
	}
	return code
}
