package load

import (
	"os"
	"path/filepath"
	"strings"
)

const vendorList = "modules.txt"

// shadow returns the root that the go command is to see. It reads vendor/modules.txt past any overlay,
// so where a state changes such a list, that is a tree in temp with the real file, and links to all the rest.
func (l *Loader) shadow(s state, temp string) (string, error) {
	if s.vendorLists == nil {
		return l.root, nil
	}
	temp, err := filepath.EvalSymlinks(temp)
	if err != nil {
		return "", err
	}
	root := filepath.Join(temp, "root")
	for _, name := range s.vendorLists {
		list := moved(name, l.root, root)
		if err := os.MkdirAll(filepath.Dir(list), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(list, s.overlay[name], 0o600); err != nil {
			return "", err
		}
	}
	return root, linkRest(l.root, root)
}

// moved returns what a name under one folder is called under another.
func moved(name, from, to string) string {
	if rest, ok := strings.CutPrefix(name, from); ok {
		return to + rest
	}
	return name
}

// linkRest links into shadow whatever it lacks of dir.
func linkRest(dir, shadow string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		from, to := filepath.Join(dir, entry.Name()), filepath.Join(shadow, entry.Name())
		info, err := os.Lstat(to)
		switch {
		case err != nil:
			err = os.Symlink(from, to)
		case info.IsDir():
			err = linkRest(from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
