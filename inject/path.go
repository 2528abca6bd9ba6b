package inject

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// ErrOutside marks a path that leaves the repository, directly or through a link, or that enters .git.
var ErrOutside = errors.New("the path leaves the repository")

// maxLinks is how many links one path may pass through, as on Linux.
const maxLinks = 40

// escapes matches a path that is absolute, climbs or enters .git, with the separators of any system.
var escapes = regexp.MustCompile(`(?i)^[/\\]|^[a-z]:[/\\]|(^|[/\\])(\.\.|\.git)([/\\]|$)`)

func outside(name, how string) error {
	return fmt.Errorf("%s: %w%s; name a file below the repository's root and outside .git", name, ErrOutside, how)
}

// resolve returns the path of the file that name leads to, through links to folders and, if followLast, to files.
func resolve(tree Tree, name string, followLast bool) (string, error) {
	if escapes.MatchString(path.Clean(name)) {
		return "", outside(name, "")
	}
	done, todo, links, how := ".", strings.Split(path.Clean(name), "/"), 0, ""
	for len(todo) > 0 {
		next := path.Join(done, todo[0])
		todo = todo[1:]
		if escapes.MatchString(next) {
			return "", outside(name, how)
		}
		if mode, ok := tree.Mode(next); !ok || mode&fs.ModeSymlink == 0 || len(todo) == 0 && !followLast {
			done = next
			continue
		}
		target, err := tree.ReadFile(next)
		if err != nil {
			return "", err
		}
		how = " through the link " + next
		if path.IsAbs(string(target)) {
			return "", outside(name, how)
		}
		links++
		if links > maxLinks {
			return "", fmt.Errorf("%s: its links form a loop; name the real file", name)
		}
		todo = append(strings.Split(string(target), "/"), todo...)
	}
	if mode, _ := tree.Mode(done); done == "." || mode.IsDir() || strings.ContainsRune(done, 0) {
		return "", fmt.Errorf("%q is not the path of a file; name one file, from the repository's root", name)
	}
	return done, nil
}

// open returns the state of the file that name leads to.
func open(tree Tree, name string, followLast bool) (File, error) {
	resolved, err := resolve(tree, name, followLast)
	if err != nil {
		return File{}, err
	}
	return Read(tree, resolved)
}

// openExisting is open for a file that must be there.
func openExisting(tree Tree, name string, followLast bool) (File, error) {
	f, err := open(tree, name, followLast)
	if err == nil && f.Absent {
		err = fmt.Errorf("%s: there is no such file; give its present path, from the repository's root", name)
	}
	return f, err
}

// checkFolders refuses a path that needs a folder where the tree has a file or a link.
func checkFolders(tree Tree, name string) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if mode, ok := tree.Mode(dir); ok && !mode.IsDir() {
			return fmt.Errorf("%s: %s is a file, not a folder; choose another path", name, dir)
		}
	}
	return nil
}
