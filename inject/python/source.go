package python

import (
	"cmp"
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
	return run.language(ctx).Mark(tree, d, func(before, after []inject.File) ([]plan.Marking, error) {
		option := map[string]any{"before": before, "folder": dir}
		return Each[plan.Marking](ctx, run, "guardprobe_inject.mark.mark", after, option)
	})
}

// Rejects returns the compiler's complaint about the first of the Python files that does not compile, or "".
func Rejects(ctx context.Context, run Interpreter, files []inject.File) (complaint string, err error) {
	answers, err := Each[struct{ Error string }](ctx, run, "guardprobe_inject.text.compiles", codeOf(files), nil)
	for _, answer := range answers {
		complaint = cmp.Or(complaint, answer.Error)
	}
	return complaint, err
}

// SameCode reports whether two sources differ only in layout, comments and docstrings.
func SameCode(ctx context.Context, run Interpreter, before, after []byte) (same bool, err error) {
	digests, err := run.digests(ctx, []inject.File{{Data: before}, {Data: after}}, true)
	return err == nil && digests[0] != "" && digests[0] == digests[1], err
}
