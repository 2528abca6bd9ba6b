package guardfile

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"
)

// A reader checks one value and stores it. Key is the name under which the value stands, for messages.
type reader func(key string, n *node) error

// fields names the keys that a mapping may have.
type fields map[string]reader

// object returns the reader of a mapping with these fields, of which the required ones must be present.
func object(known fields, required ...string) reader {
	return func(key string, n *node) error {
		names := slices.Sorted(maps.Keys(known))
		if n.kind != mapping && !n.empty() {
			return n.errorf(
				"%s must be a mapping, but this is %s; write it with keys from: %s",
				key,
				n.kind,
				strings.Join(names, ", "),
			)
		}
		for _, e := range n.entries {
			if known[e.key.text] == nil {
				return unknownKey(key, n, e, names)
			}
		}
		for _, e := range n.entries {
			if err := known[e.key.text](e.key.text, e.value); err != nil {
				return err
			}
		}
		for _, name := range required {
			if n.get(name) == nil {
				return n.errorf("%s lacks the key %q; give it all of: %s", key, name, strings.Join(required, ", "))
			}
		}
		return nil
	}
}

func unknownKey(within string, n *node, e entry, names []string) error {
	typed := strings.ToLower(e.key.text[:min(len(e.key.text), 100)])
	nearest := slices.MinFunc(names, func(a, b string) int {
		return levenshtein.ComputeDistance(typed, a) - levenshtein.ComputeDistance(typed, b)
	})
	hint := ""
	if n.flow && e.value.kind == nothing {
		hint = "; if a comma cut a value short, quote it"
	}
	return e.key.errorf(
		"unknown key %.100q in %s; the nearest is %q (of %s)%s",
		e.key.text,
		within,
		nearest,
		strings.Join(names, ", "),
		hint,
	)
}

// listOf returns the reader of a list whose items read reads. A lone text counts as a list of one.
func listOf[T any](into *[]T, read func(*T) reader) reader {
	return func(key string, n *node) error {
		items := n.items
		switch {
		case n.kind == mapping:
			return n.errorf("%s must be a list, but this is a mapping; start each item with \"- \"", key)
		case n.kind == scalar && !n.null:
			items = []*node{n}
		}
		for _, item := range items {
			var value T
			if err := read(&value)("an item of "+key, item); err != nil {
				return err
			}
			*into = append(*into, value)
		}
		return nil
	}
}

// anyText reads text that may be empty or left out.
func anyText(into *string) reader {
	return func(key string, n *node) error {
		if n.kind > scalar {
			return n.errorf("%s must be text, but YAML reads this as %s; quote it", key, n.kind)
		}
		*into = n.text
		return nil
	}
}

// typedText reads text that may be empty only if it is typed as "".
func typedText(into *string) reader {
	return func(key string, n *node) error {
		if n.kind == nothing {
			return n.errorf("%s has no value; give one, and quote it if it is empty or starts with #", key)
		}
		return anyText(into)(key, n)
	}
}

// someText reads text that is not empty.
func someText(into *string) reader {
	return checked(into, func(key string, n *node) error {
		if n.text == "" {
			return n.errorf("%s is empty; give it a value", key)
		}
		return nil
	})
}

// word reads a name or a command, which is neither blank nor holds a NUL.
func word(into *string) reader {
	return checked(into, func(key string, n *node) error {
		*into = strings.TrimSpace(n.text)
		if *into == "" || strings.ContainsRune(n.text, 0) {
			return n.errorf("%s is empty or holds a NUL; give it a value", key)
		}
		return nil
	})
}

// checked reads text and then runs check on its node.
func checked(into *string, check reader) reader {
	return func(key string, n *node) error {
		if err := typedText(into)(key, n); err != nil {
			return err
		}
		return check(key, n)
	}
}

var (
	absolute = regexp.MustCompile(`^(/|~/|[A-Za-z]:/)`)
	gitDir   = regexp.MustCompile(`(?i)(^|/)\.git(/|$)`)
)

func checkInside(n *node, clean string) error {
	switch {
	case absolute.MatchString(clean):
		return n.errorf("%q is an absolute path; write it from the repository's root", n.text)
	case clean == ".." || strings.HasPrefix(clean, "../"):
		return n.errorf("%q leaves the repository; name something below its root", n.text)
	case gitDir.MatchString(clean):
		return n.errorf("%q enters .git; name something in the working tree", n.text)
	case strings.ContainsFunc(clean, func(r rune) bool { return r < ' ' }):
		return n.errorf("%q holds a control character; write it on one line, with / between folders", n.text)
	case clean == ".":
		return n.errorf("%q names no file; write a path from the repository's root", n.text)
	}
	return nil
}

// filePath reads a path inside the repository. Backslashes separate folders too.
func filePath(into *string) reader {
	return checked(into, func(_ string, n *node) error {
		*into = path.Clean(strings.ReplaceAll(n.text, `\`, "/"))
		return checkInside(n, *into)
	})
}

// glob reads a pattern of paths inside the repository. One that ends in a slash means all below that folder.
func glob(into *string) reader {
	return checked(into, func(_ string, n *node) error {
		*into = path.Clean(n.text)
		if strings.HasSuffix(n.text, "/") && !strings.HasSuffix(*into, "**") {
			*into += "/**"
		}
		if !doublestar.ValidatePattern(*into) {
			return n.errorf("%q is not a valid glob; close its brackets and braces, or put a backslash before them", n.text)
		}
		return checkInside(n, path.Clean(n.text))
	})
}

func pattern(into **regexp.Regexp) reader {
	return checked(new(string), func(key string, n *node) (err error) {
		switch *into, err = regexp.Compile(n.text); {
		case err != nil:
			return n.errorf("%s: %v; put a backslash before punctuation that stands for itself, all in single quotes", key, err)
		case n.text == "":
			return n.errorf("%s is empty, so any output would match; give a pattern or remove the key", key)
		case strings.Contains(n.text, "\b"):
			return n.errorf("%s holds a backspace, which is what \\b means in double quotes; use single quotes", key)
		}
		return nil
	})
}

func truth(into *bool) reader {
	return checked(new(string), func(key string, n *node) error {
		*into = strings.EqualFold(n.text, "true")
		if !*into && !strings.EqualFold(n.text, "false") {
			return n.errorf("%s is %.100q; write true or false", key, n.text)
		}
		return nil
	})
}

func count(into *int) reader {
	const most = 100_000
	return checked(new(string), func(key string, n *node) (err error) {
		*into, err = strconv.Atoi(n.text)
		if err != nil || *into < 1 || *into > most {
			return n.errorf("%s must be a whole number from 1 to %d, and %.100q is not; write it as 100", key, most, n.text)
		}
		return nil
	})
}

func environment(into *[]string) reader {
	return func(key string, n *node) error {
		if n.kind != mapping && !n.empty() {
			return n.errorf("%s must be a mapping, but this is %s; write it as {NAME: value}", key, n.kind)
		}
		for _, e := range n.entries {
			var value string
			if err := typedText(&value)(e.key.text, e.value); err != nil && !strings.Contains(e.key.text, "=") {
				return err
			}
			if e.key.text == "" || strings.Contains(e.key.text, "=") || strings.ContainsRune(e.key.text+value, 0) {
				return e.key.errorf("%q can't be set in the environment; write it as NAME: value", e.key.text)
			}
			*into = append(*into, e.key.text+"="+value)
		}
		slices.Sort(*into)
		return nil
	}
}
