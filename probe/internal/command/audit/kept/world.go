package kept

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// errUnknown is for an input of which it cannot be told whether it has changed.
var errUnknown = errors.New("it cannot be summed up")

// A World is a project and the machine around it, as tests would find them now.
type World struct {
	lang.Project
	answers   lang.Memo[model.Input, string]
	installed lang.Memo[string, string]
	mentions  lang.Memo[string, []model.Input] // The fleeting variables that each file names.
}

// Digest sums up what some inputs give, and some more text. It is "" if that cannot be told for one of them.
func (w *World) Digest(inputs []model.Input, more ...string) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q\n", more)
	for _, input := range inputs {
		answer, err := w.answers.Get(input, func() (string, error) { return w.answer(input) })
		if err != nil {
			return ""
		}
		fmt.Fprintf(hash, "%q %q\n", input, answer)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Unknown returns the name of the first of some inputs of which it cannot be told whether it has changed.
func (w *World) Unknown(inputs []model.Input) string {
	for _, input := range inputs {
		if w.Digest([]model.Input{input}) == "" {
			return input.Name
		}
	}
	return ""
}

// Sorted returns some inputs in order, each once.
func Sorted(inputs []model.Input) []model.Input {
	return slices.Compact(slices.SortedFunc(slices.Values(inputs), func(a, b model.Input) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	}))
}

// Contents returns the inputs that stand for the whole of some files.
func Contents(files ...string) (inputs []model.Input) {
	for _, file := range files {
		inputs = append(inputs, model.Input{Kind: model.Content, Name: file})
	}
	return inputs
}

func (w *World) answer(input model.Input) (string, error) {
	switch {
	case input.Kind == model.Variable:
		value, isSet := os.LookupEnv(input.Name)
		return fmt.Sprint(isSet, value), nil
	case input.Kind == environment:
		return fmt.Sprintf("%q", variables(input.Name)), nil
	case filepath.IsAbs(input.Name):
		return onDisk(input)
	}
	return w.inTree(input)
}

// inTree goes by the snapshot, which the copy was made from. It cannot tell what lies behind a link, nor in a folder
// that the snapshot leaves out, such as .git.
func (w *World) inTree(input model.Input) (string, error) {
	mode, exists := w.Tree.Mode(input.Name)
	below := lang.Below(w.Tree.Paths(), input.Name)
	switch {
	case exists && mode.IsRegular():
		data, err := w.Tree.ReadFile(input.Name)
		return fmt.Sprintf("%o %d %x", mode, w.SideOf(input.Name), sha256.Sum256(data)), err
	case len(below) > 0 && input.Kind == model.Metadata:
		return "folder", nil
	case len(below) > 0:
		var names []string
		for _, file := range below {
			name, _, isFolder := strings.Cut(strings.TrimPrefix(file, input.Name+"/"), "/")
			names = append(names, fmt.Sprint(isFolder, name))
		}
		return fmt.Sprintf("%q", slices.Compact(names)), nil
	case exists, session.Exists(filepath.Join(w.Checkout, input.Name)):
		return "", errUnknown
	}
	return "missing", nil
}

// onDisk cannot tell the state of the system, but for the version and the settings of the kernel, which libraries read.
func onDisk(input model.Input) (string, error) {
	info, err := os.Stat(input.Name)
	switch {
	case under("/proc", input.Name) && !under("/proc/sys", input.Name) && input.Name != "/proc/version", under("/sys", input.Name):
		return "", errUnknown
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return "missing", nil
	case err != nil:
		return "", err
	case info.Mode()&fs.ModeCharDevice != 0, info.IsDir() && input.Kind == model.Metadata:
		return info.Mode().Type().String(), nil
	case input.Kind == model.Metadata:
		return fmt.Sprint(info.Mode(), info.Size()), nil
	case info.IsDir():
		entries, err := os.ReadDir(input.Name)
		return fmt.Sprint(entries), err
	case !info.Mode().IsRegular():
		return "", errUnknown
	}
	file, err := os.Open(input.Name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%v %x", info.Mode(), hash.Sum(nil)), err
}
