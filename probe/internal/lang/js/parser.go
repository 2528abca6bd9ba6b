package js

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// babelVersion is what is installed for a project that has no parser of its own.
const babelVersion = "7.28.5"

// Outline returns the outlines of some files. In a project without tests of ours they have no syntax, so that a stray
// script needs no parser.
func (l *language) Outline(ctx context.Context, c *lang.Copy, tree lang.Tree, paths []string) ([]*model.File, error) {
	return source.NewIndex(tree).Outline(ctx, l.parser(c), paths, func(path string) (runner string, wanted bool) {
		if l.index.HoldsTests(path) {
			runner = string(l.setupOf(path).kind)
		}
		// A project without tests needs no parser, unless a command is tried against a defect in its code.
		return runner, l.Owns(path) && (len(l.testFiles()) > 0 || slices.ContainsFunc(c.Defect, l.isCode))
	})
}

// Rejects returns a syntax error in the defect's files. Without a parser it has no complaint.
func (l *language) Rejects(ctx context.Context, c *lang.Copy, _ lang.Scope) (string, error) {
	if !slices.ContainsFunc(c.Defect, l.isCode) {
		return "", nil
	}
	complaint, _ := l.parser(c).Rejects(ctx, l.Tree, c.Defect)
	return complaint, ctx.Err()
}

func (l *language) isCode(f inject.File) bool { return l.Owns(f.Path) && !f.Absent }

// parser returns a parser whose process runs in the copy, and loads none of the project's settings. It looks for its
// package only when it is first used.
func (l *language) parser(c *lang.Copy) js.Parser {
	return js.Parser{Exec: func(ctx context.Context, args []string, stdin []byte) ([]byte, error) {
		start, err := l.parsing.Get(true, func() (scratch.Command, error) { return l.parserCommand(ctx, c) })
		if err != nil {
			return nil, err
		}
		start.Args = slices.Concat(start.Args, args)
		return warm.Parse(ctx, c, "js", start, stdin)
	}}
}

func (l *language) parserCommand(ctx context.Context, c *lang.Copy) (command scratch.Command, err error) {
	node, noNode := l.program(kindNode, ".")
	bun, noBun := l.program(kindBun, ".")
	switch {
	case noNode == nil:
		command.Args = []string{node}
	case noBun == nil:
		command.Args = []string{bun, "--config=" + os.DevNull}
	default:
		return command, noNode
	}
	babel, err := l.findBabel(ctx, c)
	// To read more certificates would double the time that node takes to start.
	command.Env = []string{"NODE_OPTIONS=", "NODE_EXTRA_CA_CERTS=", "GUARDPROBE_BABEL=" + babel}
	return command, err
}

// findBabel takes the project's parser if it knows today's syntax and builds the trees that the scripts expect.
// Otherwise it installs one into guardprobe's cache, unless it is there already.
func (l *language) findBabel(ctx context.Context, c *lang.Copy) (string, error) {
	dirs := []string{"."}
	for _, file := range l.testFiles() {
		dirs = append(dirs, l.index.PackageOf(file))
	}
	for _, dir := range slices.Compact(dirs) {
		found := l.installed(dir, "@babel/parser")
		if found.atLeast("7.22") && !found.atLeast("8") {
			return found.pkg, nil
		}
	}
	// With --prefix, npm would not read the machine's npmrc, which may name the registry or its certificate.
	args := []string{"npm", "install", "--no-audit", "--no-fund", "--prefer-offline", "--workspaces=false"}
	args = append(args, "--fetch-retry-mintimeout=500", "--fetch-retry-maxtimeout=2000") // Offline, npm waits 70 s.
	_, noNpm := exec.LookPath("npm")
	if bun, err := exec.LookPath("bun"); err == nil && noNpm != nil {
		args = []string{bun, "add"}
	}
	args = append(args, "--ignore-scripts", "@babel/parser@"+babelVersion)
	install := scratch.Command{Args: args, Timeout: lang.ToolLimit}
	manifest := scratch.File{Path: "package.json", Data: []byte("{}")}
	home, err := c.InstallTool(ctx, "babel-parser-"+babelVersion, install, manifest)
	if err != nil {
		return "", fmt.Errorf("the project lacks it, and it could not be installed; "+
			"add it with `npm install --save-dev @babel/parser@7`: %w", err)
	}
	return filepath.Join(home, "node_modules", "@babel", "parser"), nil
}
