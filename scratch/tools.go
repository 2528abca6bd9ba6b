package scratch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/scratch/internal/cache"
	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/git"
	"github.com/guardprobe/guardprobe/scratch/internal/proc"
)

// InstallTool returns a folder of the cache that every copy can read. If there is none of that name yet, it runs
// the command in a new folder that holds only the files. Of the command it uses Args and Timeout.
//
// The command runs outside any sandbox, with the network and the user's settings,
// so nothing of the subject may choose it. With a sandbox, programs in the checkout are not used.
func (c *Copy) InstallTool(ctx context.Context, name string, cmd Command, files ...File) (string, error) {
	dir, err := cache.Dir(c.cache)
	if err != nil {
		return "", err
	}
	home := filepath.Join(dir, cache.ToolsFolder, name)
	if _, err := os.Stat(home); err == nil {
		return home, nil
	}
	if err := os.MkdirAll(filepath.Dir(home), 0o700); err != nil {
		return "", cache.Explain(err)
	}
	draft, err := os.MkdirTemp(dir, "draft-") // It is renamed when complete, so that no run sees half of it.
	if err != nil {
		return "", cache.Explain(err)
	}
	defer os.RemoveAll(draft)
	if err := c.install(ctx, draft, cmd, files); err != nil {
		return "", err
	}
	moved := os.Rename(draft, home)
	if _, err := os.Stat(home); err != nil { // Another run may have got there first.
		return "", errors.Join(moved, err)
	}
	return home, nil
}

func (c *Copy) install(ctx context.Context, dir string, cmd Command, files []File) error {
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(dir, f.Path), f.Data, 0o600); err != nil {
			return cache.Explain(err)
		}
	}
	search := filepath.SplitList(os.Getenv("PATH"))
	if c.Sandboxed() {
		if len(cmd.Args) > 0 && strings.Contains(cmd.Args[0], "/") && c.subjects(cmd.Args[0]) {
			return fmt.Errorf(
				"%s is in the checkout, so it may not run outside the sandbox; install it elsewhere",
				cmd.Args[0],
			)
		}
		search = slices.DeleteFunc(search, c.subjects)
	}
	env := override(
		git.Environ(),
		[]string{"PWD=" + dir, "PATH=" + strings.Join(search, string(filepath.ListSeparator))},
	)
	exit, err := c.children.Run(ctx, proc.Spec{Args: cmd.Args, Dir: dir, Env: env, Timeout: cmd.Timeout})
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("%s exited with %d: %s", filepath.Base(cmd.Args[0]), exit.Code, strings.TrimSpace(exit.Output))
	}
	return err
}

// subjects reports whether a path may lead to something of the subject's.
func (c *Copy) subjects(name string) bool {
	_, inCheckout := intoCheckout(c.checkout, name)
	_, inCopy := disk.Within(c.slot.Dir, name)
	return inCheckout || inCopy || !filepath.IsAbs(name)
}
