package outline

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Diff is a change to one language's test side. Both indexes have the changed code loaded, and Now the tests too.
type Diff struct {
	Base, Now *Index
	Code      []string         // The changed files that the language can outline.
	Data      []string         // The other changed files of the test side.
	Stored    lang.Snapshotter // Nil if the language keeps no snapshots.
}

// A Touch is a test that a change added or edited.
type Touch struct {
	model.Test
	Indirect bool // Only something that it shares with all tests around it changed, such as a hook.

	distance distance
}

// A distance says how far from a test the change lies.
type distance int

const (
	wholeTest distance = iota // It is new.
	inBody
	outOfBody
)

// Touched returns those of the tests whose code, helpers, tables, hooks, data or snapshots changed. Moving a test or a
// helper to another file touches nothing.
func (d Diff) Touched(tests []model.Test) (touched []Touch) {
	isNew, unnamed, replaced := d.newPieces(), d.unnamedData(tests), d.replaced()
	for _, test := range tests {
		c := d.Now.closure(test)
		unreadable := len(c.bodies) == 0 && slices.Contains(d.Code, test.File)
		hasNewData := len(d.dataNamed(test, c)) > 0 || len(d.holders(test, c, unnamed)) > 0
		switch {
		case unreadable, slices.ContainsFunc(c.used, isNew), hasNewData, d.snapshotChanged(test), c.callsAny(replaced):
			touched = append(touched, Touch{Test: test, distance: d.distance(c, isNew)})
		case slices.ContainsFunc(c.shared, isNew), d.mayComputeName(test):
			touched = append(touched, Touch{Test: test, Indirect: true, distance: outOfBody})
		}
	}
	return touched
}

func (d Diff) distance(c closure, isNew func(*model.Node) bool) distance {
	if !slices.ContainsFunc(c.bodies, isNew) {
		return outOfBody
	}
	body := c.bodies[0]
	isNamesake := func(n *model.Node) bool { return n.Kind == body.Kind && n.Text == body.Text }
	if d.Base.File(body.File.Path).Root.Holds(isNamesake) {
		return inBody
	}
	return wholeTest
}

// Chosen leaves out the tests that are touched only indirectly, wherever their group has one that is touched directly:
// a hook is mostly changed for the sake of that one. New tests come first, then those with an edit of their own.
func Chosen(touched []Touch) (tests []model.Test) {
	byDistance := func(a, b Touch) int { return cmp.Compare(a.distance, b.distance) }
	touched = slices.SortedStableFunc(slices.Values(touched), byDistance)
	direct := map[string]bool{}
	for _, touch := range touched {
		direct[touch.Group] = direct[touch.Group] || !touch.Indirect
	}
	for _, touch := range touched {
		if !touch.Indirect || !direct[touch.Group] {
			tests = append(tests, touch.Test)
		}
	}
	return tests
}

// newPieces returns what tells a piece that the base has neither in the same file, nor in one that has lost it.
// A new file may repeat the imports and helpers of another, but a test that it repeats is one more test.
func (d Diff) newPieces() func(*model.Node) bool {
	before, after := d.Base.digests(d.Code), d.Now.digests(d.Code)
	return func(piece *model.Node) bool {
		file, key := piece.File.Path, digest(piece)
		if !slices.Contains(d.Code, file) || before[file][key] {
			return false
		}
		repeats := d.Base.File(file).Root == nil && !piece.Is(model.IsTest)
		return !slices.ContainsFunc(d.Code, func(other string) bool {
			return before[other][key] && (repeats || !after[other][key])
		})
	}
}

// digests returns, for each file, the digests of all that could be a piece.
func (x *Index) digests(files []string) map[string]map[string]bool {
	all := map[string]map[string]bool{}
	for _, file := range files {
		all[file] = map[string]bool{}
		x.File(file).Root.Walk(func(n *model.Node) bool {
			all[file][digest(n)] = true
			return n.Parent == nil || n.Kind == model.Block || n.Kind == model.Class || holdsTest(n) || n.Kind == model.List ||
				n.Kind == model.Pair || n.Kind == model.Assign
		})
		x.File(file).Root.Walk(func(n *model.Node) bool {
			// What gives a variable its value may stand deep in a helper.
			if n.Parent.Has(model.Block) || n.Parent.Has(model.Loop) && n.Role == model.Value {
				all[file][digest(n)] = true
			}
			return true
		})
	}
	return all
}

func (d Diff) snapshotChanged(test model.Test) bool {
	return d.Stored != nil && len(d.Data) > 0 &&
		d.Stored.Snapshots(d.Base.tree, test) != d.Stored.Snapshots(d.Now.tree, test)
}

// mayComputeName reports whether changed data lies in the folder that is kept for the data of the test's package.
func (d Diff) mayComputeName(test model.Test) bool { return len(d.DataBeside(test)) > 0 }

// DataBeside returns the changed files in that folder.
func (d Diff) DataBeside(test model.Test) []string {
	return lang.Where(d.Data, func(file string) bool {
		return strings.HasPrefix(file, path.Join(path.Dir(test.File), "testdata")+"/")
	})
}

// dataNamed returns the changed files of which a test spells the name, a pattern or the folder. A folder counts unless
// the test picks another file from it.
func (d Diff) dataNamed(test model.Test, c closure) []string {
	if len(d.Data) == 0 {
		return nil
	}
	_, texts := mentions(c.all()...)
	texts = append(texts, d.holders(test, c, d.Data)...)
	home := path.Dir(test.File)
	names := func(file string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return spells(text, file, home) })
	}
	return slices.DeleteFunc(slices.Clone(d.Data), func(file string) bool {
		if d.Stored != nil && strings.HasPrefix(path.Base(file), path.Base(test.File)+".") {
			return true // It holds the file's snapshots, which are compared one by one.
		}
		for entry := file; !strings.HasPrefix(home+"/", entry+"/") && entry != "."; entry = path.Dir(entry) {
			if names(entry) {
				return entry != file && slices.ContainsFunc(lang.Below(d.Now.tree.Paths(), entry), names)
			}
		}
		return true
	})
}

// holders returns what a test imports that is one of some files, or the nearest folder with code above one.
// Such a package may hand out all its data, as a suite of embedded cases does.
func (d Diff) holders(test model.Test, c closure, data []string) (homes []string) {
	hasCode := func(dir string) bool {
		return slices.ContainsFunc(lang.Below(d.Now.tree.Paths(), dir), func(file string) bool {
			return path.Dir(file) == dir && path.Ext(file) == path.Ext(test.File)
		})
	}
	for _, piece := range c.all() {
		if piece.Kind != model.Import || slices.Contains(lang.Upward(test.File), piece.Home) {
			continue
		}
		holds := func(file string) bool {
			above := lang.Upward(file)
			depth := slices.Index(above, piece.Home)
			return depth >= 0 && !slices.ContainsFunc(above[:depth], hasCode)
		}
		if slices.ContainsFunc(data, holds) {
			homes = append(homes, piece.Home)
		}
	}
	return homes
}

// unnamedData returns the changed files that none of the tests names.
func (d Diff) unnamedData(tests []model.Test) []string {
	data := slices.Clone(d.Data)
	for i := 0; i < len(tests) && len(data) > 0; i++ {
		named := d.dataNamed(tests[i], d.Now.closure(tests[i]))
		data = slices.DeleteFunc(data, func(file string) bool { return slices.Contains(named, file) })
	}
	return data
}

var formatVerbs = strings.NewReplacer("%s", "*", "%v", "*", "%d", "*")

// spells reports whether a text in a test of the folder home names a file or folder: by the end of its path, by a
// pattern with more than an extension in it, or, away from the test's own folder, by its name without the extension.
func spells(text, file, home string) bool {
	const longestPath = 200
	pattern := strings.TrimLeft(path.Clean("/"+formatVerbs.Replace(text)), "/")
	if len(text) > longestPath || strings.Trim(pattern, "./*") == "" || strings.HasPrefix(pattern, "*.") {
		return false
	}
	parts := strings.Split(file, "/")
	end := strings.Join(parts[max(0, len(parts)-1-strings.Count(pattern, "/")):], "/")
	stem, _, _ := strings.Cut(path.Base(file), ".")
	matches, _ := path.Match(pattern, end)
	return matches || pattern == end || pattern == stem && path.Dir(file) != home
}

// OnlyGrew reports whether the change can only have added to what an old test does: each piece that the test had is
// still there, at most with more rows, and nothing new acts on it. Whether it reads the data beside it, only a run shows.
func (d Diff) OnlyGrew(old, now model.Test) bool {
	before, after := d.Base.closure(old), d.Now.closure(now)
	kept := func(piece *model.Node) bool {
		return slices.ContainsFunc(after.all(), func(other *model.Node) bool { return grewInto(piece, other) })
	}
	actsAnew := func(piece *model.Node) bool {
		acts := piece.Is(model.Hook) || piece.Kind == model.Call
		return acts && !slices.ContainsFunc(before.all(), func(other *model.Node) bool { return grewInto(other, piece) })
	}
	hasNewData := len(d.dataNamed(now, after)) > 0 || len(d.holders(now, after, d.Data)) > 0
	// No run of the old form shows whether it would read the data of another folder.
	hasNewData = hasNewData || path.Dir(old.File) != path.Dir(now.File) && d.mayComputeName(now)
	return len(before.bodies) > 0 && !hasNewData && !d.snapshotChanged(now) && !d.LostPart(old, now) &&
		!slices.ContainsFunc(before.all(), func(piece *model.Node) bool { return !kept(piece) }) &&
		!slices.ContainsFunc(after.all(), actsAnew) && !after.callsAny(d.replaced())
}

// HooksChanged reports whether a file holds no test, and what acts in it without being named has changed.
func (d Diff) HooksChanged(file string) bool {
	before, after := d.Base.File(file).Root, d.Now.File(file).Root
	same := func(a, b *model.Node) bool { return digest(a) == digest(b) }
	return !holdsTest(before) && !holdsTest(after) && !slices.EqualFunc(effects(before), effects(after), same)
}

// LostPart reports whether a test had a hook, or ran another test, that it has no longer. Nothing names such a part, so
// it can go with no other edit. One whose file has other directives now may be left out of the build.
func (d Diff) LostPart(old, now model.Test) bool {
	return slices.ContainsFunc([]model.Fact{model.Hook, model.IsTest}, func(fact model.Fact) bool {
		left := d.Now.partsByDirectives(now, fact)
		for directives, count := range d.Base.partsByDirectives(old, fact) {
			if count > left[directives] {
				return true
			}
		}
		return false
	})
}

// partsByDirectives counts the pieces of a test that have some fact, by the directives of their files.
func (x *Index) partsByDirectives(test model.Test, fact model.Fact) map[string]int {
	counts := map[string]int{}
	for _, piece := range x.closure(test).all() {
		if piece.Is(fact) {
			counts[piece.File.Root.Text]++
		}
	}
	return counts
}

// mayPassOver matches what code says to have a test passed over, or to ask where it runs.
var mayPassOver = regexp.MustCompile(`(?i)^(skip(f|now|if|test|unless)?|importorskip|xfail|runIf|short|ci)$`)

// GainsSkip reports whether an edit seems to give a test one more way to be passed over. Only a run can tell.
func (d Diff) GainsSkip(old, now model.Test) bool {
	return len(d.Now.skips(now)) > len(d.Base.skips(old))
}

// KeepsSkips reports whether a test has some ways to be passed over, and an edit leaves them and their conditions alone.
func (d Diff) KeepsSkips(old, now model.Test) bool {
	before, after := d.Base.skips(old), d.Now.skips(now)
	return len(before) > 0 && slices.Equal(sortedDigests(before), sortedDigests(after))
}

// OnlyInImports reports whether an edit leaves a test and all that it depends on alone, but for imports.
func (d Diff) OnlyInImports(old, now model.Test) bool {
	digests := func(x *Index, test model.Test) []string {
		return sortedDigests(lang.Where(x.closure(test).all(), func(piece *model.Node) bool {
			return piece.Kind != model.Import
		}))
	}
	return slices.Equal(digests(d.Base, old), digests(d.Now, now))
}

// skips returns, for each way in which a test may be passed over, the branch or else the call that decides on it.
func (x *Index) skips(test model.Test) []*model.Node {
	found := collect(x.closure(test).all(), func(n *model.Node) bool {
		return n.Is(model.Skips) || n.Kind != model.Import && mayPassOver.MatchString(n.Text)
	})
	for i, n := range found {
		found[i] = cmp.Or(n.Around(model.If), n.Around(model.Call), n)
	}
	return found
}

// grewInto reports whether two nodes differ at most by rows that were added to lists of rows, and by statements that
// were added at the end of a test.
func grewInto(old, now *model.Node) bool {
	if old.Kind != now.Kind || old.Text != now.Text {
		return false
	}
	rest := old.Kids
	for _, kid := range now.Kids {
		isRow := now.Kind == model.List && (kid.Kind == model.List || now.Is(model.Rows) || isNamedRow(kid))
		if len(rest) > 0 && grewInto(rest[0], kid) {
			rest = rest[1:]
		} else if !isRow && (len(rest) > 0 || !endsTest(kid)) {
			return false
		}
	}
	return len(rest) == 0
}

// isNamedRow reports an entry that holds a record, in a map that a loop goes through.
func isNamedRow(entry *model.Node) bool {
	if entry.Kind != model.Pair || !entry.Kid(model.Value).Has(model.List) {
		return false
	}
	isTable := func(n *model.Node) bool { return n.Resolved() == entry.Parent }
	return entry.File.Root.Holds(func(n *model.Node) bool { return n.Kind == model.Loop && n.Kid(model.Value).Holds(isTable) })
}

// endsTest reports whether a statement stands in a test's own body, where it cannot act on those before it.
func endsTest(statement *model.Node) bool {
	function := statement.Parent.Parent
	isOwn := function.Has(model.Function) && (function.Is(model.IsTest) || function.Parent.Is(model.IsTest))
	return isOwn && statement.Parent.Kind == model.Block && statement.Kind != model.Function && !statement.Is(model.Hook)
}
