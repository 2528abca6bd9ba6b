package guardfile

import (
	"regexp"
	"strconv"
	"strings"
)

// plain matches text that needs no quotes, in a block or in brackets.
var plain = regexp.MustCompile(`^[A-Za-z_][\w./-]*$`)

// quote returns text as a YAML scalar. Go's escapes are a subset of YAML's.
func quote(text string) string {
	if plain.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// pair returns the defect as a key and its value, on one line.
func (d Defect) pair() string {
	file := quote(d.File)
	switch d.Kind {
	case "edit":
		return "edit: {file: " + file + ", find: " + quote(d.Find) + ", replace: " + quote(d.Replace) + "}"
	case "append", "create":
		return d.Kind + ": {file: " + file + ", text: " + quote(d.Text) + "}"
	case "gut":
		return "gut: {file: " + file + ", func: " + quote(d.Func) + "}"
	case "revert":
		return "revert: " + quote(d.Rev)
	}
	return quote(d.Kind) + ": " + file
}

// pairs returns the guard's keys with their values, all but the defects.
func (g Guard) pairs() []string {
	var pairs, env []string
	add := func(key, value string) {
		if value != "" {
			pairs = append(pairs, key+": "+quote(value))
		}
	}
	add("name", g.Name)
	add("test", g.Test)
	add("run", g.Run)
	if g.Expect != nil {
		add("expect", g.Expect.String())
	}
	if g.Repeat > 0 {
		pairs = append(pairs, "repeat: "+strconv.Itoa(g.Repeat))
	}
	for _, variable := range g.Env {
		key, value, _ := strings.Cut(variable, "=")
		env = append(env, quote(key)+": "+quote(value))
	}
	if env != nil {
		pairs = append(pairs, "env: {"+strings.Join(env, ", ")+"}")
	}
	return pairs
}

// blockItems returns the guards as the items of a list whose dashes follow indent.
func blockItems(guards []Guard, indent string) string {
	var out strings.Builder
	for _, g := range guards {
		out.WriteString(indent + "- " + strings.Join(append(g.pairs(), "defects:"), "\n"+indent+"  ") + "\n")
		for _, d := range g.Defects {
			out.WriteString(indent + "    - " + d.pair() + "\n")
		}
	}
	return out.String()
}

// flowItems returns the guards as the items of a list in brackets.
func flowItems(guards []Guard) string {
	items := make([]string, len(guards))
	for i, g := range guards {
		defects := make([]string, len(g.Defects))
		for j, d := range g.Defects {
			defects[j] = "{" + d.pair() + "}"
		}
		items[i] = "{" + strings.Join(append(g.pairs(), "defects: ["+strings.Join(defects, ", ")+"]"), ", ") + "}"
	}
	return strings.Join(items, ", ")
}
