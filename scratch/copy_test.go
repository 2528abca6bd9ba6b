//go:build unix

package scratch_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/scratch"
)

func TestTheCopyIsWhole(t *testing.T) {
	dir := project(
		t,
		twoCommits+`git tag v1; git remote add origin ../nowhere; echo 'echo ran' >tool; chmod +x tool
			ln -s nowhere dangling
		echo 7 >'größe 1'; save; mkdir empty; echo made >src/x.gen; echo loose >loose; mkfifo pipe.gen`,
	)
	c, _ := copied(t, dir)
	equal(t, "name", filepath.Base(c.Root), "shop")
	equal(
		t,
		"files",
		in(t, c, "./tool; readlink dangling; cat gr* src/x.gen loose; ls empty"),
		"ran\nnowhere\n7\nmade\nloose",
	)
	const ask = "git status -sb; git describe --tags; git remote get-url origin; git ls-files -s"
	equal(t, "git", in(t, c, ask), sh(t, dir, ask))
}

func TestResetUndoesWhateverATestDid(t *testing.T) {
	dir := project(t, twoCommits+"ln -s src/a link; mkdir ../outside; echo new >../outside/a")
	c, s := copied(t, dir)
	want, outside := contents(t, c.Root), contents(t, dir+"/../outside")
	for _, script := range []string{
		"echo NEW >src/a",
		"cp -p src/a $TMPDIR/was; echo NEW >src/a; touch -r $TMPDIR/was src/a",
		"mkdir -p stray/in; touch stray/in/f ../go.work; chmod 0 stray/in stray; chmod 500 src",
		"chmod +x src/a; rm src.c link; mkdir src.c; ln -s other link",
		"rm -r src; ln -s " + dir + "/../outside src",
		"rm src.c; ln -s " + dir + "/../outside/a src.c",
		"rm src.c; mkfifo src.c",
		"git tag more; git commit -q --allow-empty -m more",
		"rm -rf \"$TMPDIR\" \"$PWD\"",
	} {
		for _, wait := range []func(){func() {}, settle} {
			wait()
			ok(t, c.Reset(t.Context(), s))
			in(t, c, script)
			ok(t, c.Reset(t.Context(), s))
			equal(t, script, contents(t, c.Root), want)
			equal(t, "leftovers", in(t, c, "ls -A $TMPDIR; ls -A .."), "shop")
		}
	}
	equal(t, "the folder outside", contents(t, dir+"/../outside"), outside)
}

func TestResetTouchesOnlyWhatIsWrongAndDatesItNow(t *testing.T) {
	dir := project(t, twoCommits+"touch -t 202001010000 src/a")
	repo := open(t, dir)
	began := time.Now()
	c := copyOf(t, repo, working(t, repo))
	modified := func(path string) time.Time { return must(os.Stat(filepath.Join(c.Root, path)))(t).ModTime() }
	first := modified("src.c")
	equal(t, "a copied file is new", modified("src/a").Before(began), false)
	settle()
	began = time.Now()
	ok(t, c.Reset(t.Context(), revision(t, repo, "HEAD~")))
	equal(t, "an older version is new", modified("src/a").Before(began), false)

	for _, damage := range []string{"true", "rm manifest", "echo rubbish-rubbish >manifest"} {
		root := c.Root
		ok(t, c.Close())
		sh(t, filepath.Dir(c.Store), damage)
		sh(t, root, "echo bad >src/a")
		c, _ = copied(t, dir)
		equal(t, "the path", c.Root, root)
		equal(t, "the time of a right file", modified("src.c"), first)
		equal(t, "a wrong file", in(t, c, "cat src/a"), "new")
	}
}

func TestAnEditBetweenRunsReachesTheCopy(t *testing.T) {
	dir := project(t, twoCommits+"echo 1 >x.gen")
	settle()
	c, s := copied(t, dir)
	settle()
	ok(t, c.Reset(t.Context(), s))
	ok(t, c.Close())
	sh(t, dir, "echo 2 >x.gen; echo NEW >src/a; save")
	settle()
	c, _ = copied(t, dir)
	equal(t, "content", in(t, c, "cat x.gen src/a"), "2\nNEW")
}

func TestWipeMakesTheNextCopyNew(t *testing.T) {
	c, s := copied(t, project(t, twoCommits))
	want := contents(t, c.Root)
	sh(t, c.Root, "touch "+c.Temp+"/t "+c.Store+"/kept")
	ok(t, c.Wipe())
	equal(t, "what is left", sh(t, c.Root, "ls -A; ls -A "+c.Temp+"; ls "+c.Store), "kept")
	ok(t, c.Reset(t.Context(), s))
	equal(t, "the new copy", contents(t, c.Root), want)
}

func TestWritingThroughLinksNeverReachesTheCheckout(t *testing.T) {
	dir := project(t, twoCommits+`echo near >../sibling; ln -s shop ../alias
		ln -s "$PWD/src/a" absolute; ln -s "${PWD%/*}/alias/src.c" aliased; ln -s ../shop/src/deep around
		ln -s ../../sibling src/out`)
	before := contents(t, dir)
	c, _ := copied(t, dir)
	equal(
		t,
		"the copy",
		in(t, c, "echo 1 >absolute; echo 2 >aliased; echo 3 >around/b; cat src/a src.c src/deep/b src/out"),
		"1\n2\n3\nnear",
	)
	equal(t, "the checkout", contents(t, dir), before)
}

func TestWriteLandsHoldsAndIsUndone(t *testing.T) {
	c, s := copied(t, project(t, twoCommits+"ln -s src/deep/b link"))
	want := contents(t, c.Root)
	files := []scratch.File{
		{Path: "src/a", Data: []byte("NEW\n")},
		{Path: "link", Data: []byte("file\n"), Mode: 0o755},
		{Path: "src.c/inner", Data: []byte("../src/a"), Mode: fs.ModeSymlink | 0o777},
		{Path: "src.c", Absent: true},
		{Path: "new/deep/f", Data: []byte("f\n")},
	}
	for _, f := range files {
		equal(t, f.Path+" holds before", c.Holds(f), false)
	}
	ok(t, c.Write(files...))
	equal(t, "holds after", c.Holds(files...), true)
	equal(t, "a prefix holds", c.Holds(scratch.File{Path: "src/a", Data: []byte("NEW")}), false)
	equal(t, "content", in(t, c, "cat src.c/inner link src/deep/b new/deep/f"), "NEW\nfile\nb\nf")
	ok(t, c.Write(scratch.File{Path: "new/deep/f", Absent: true}, scratch.File{Path: "src/deep/b", Absent: true}))
	equal(t, "folders", in(t, c, "ls . src"), ".:\nlink\nsrc\nsrc.c\n\nsrc:\na\ndeep")
	ok(t, c.Reset(t.Context(), s))
	equal(t, "after a reset", contents(t, c.Root), want)
}

func TestWriteRefusesPathsThatLeaveTheCopy(t *testing.T) {
	dir := project(
		t,
		twoCommits+"mkdir ../outside; echo 1 >../outside/f; ln -s ../outside out; ln -s ../outside/missing dangling",
	)
	c, _ := copied(t, dir)
	before := contents(t, dir+"/../outside")
	for _, path := range []string{"../f", "", dir + "/../outside/f", "out/f", "out/new/f"} {
		says(t, c.Write(scratch.File{Path: path}), "repository")
		says(t, c.Write(scratch.File{Path: path, Absent: true}), "repository")
	}
	says(t, c.Write(scratch.File{Path: "dangling/f"}), "dangling")
	equal(t, "the folder outside", contents(t, dir+"/../outside"), before)
}

func TestCachesAndLargeIgnoredFilesStayBehindUnlessKept(t *testing.T) {
	repo := open(
		t,
		project(t, `git init -q; printf 'out\nassets\ntrees\n' >.gitignore; save; git worktree add -q trees/topic
		mkdir -p out/__pycache__ assets/icons .pytest_cache
		touch out/gen out/__pycache__/a.pyc .pytest_cache/v assets/icons/i
		dd if=/dev/null of=assets/film bs=1048576 seek=100`),
	)
	equal(t, "Paths", working(t, repo).Paths(), []string{".gitignore", "out/gen"})
	repo.Keep = []string{"assets/icons/**"}
	equal(t, "Paths with Keep", revision(t, repo, "HEAD").Paths(), []string{".gitignore", "assets/icons/i", "out/gen"})
	repo.Keep = []string{"["}
	_, err := repo.WorkingTree(t.Context())
	says(t, err, "glob")
}

func TestDependenciesAreLinkedAndWorkspacePackagesResolveIntoTheCopy(t *testing.T) {
	for name, setup := range map[string]string{
		"ignored":           `git init -q; printf 'node_modules\nenv\n' >.gitignore`,
		"ignored file-wise": `git init -q; printf '**/node_modules/**\nenv/*\n' >.gitignore`,
		"not ignored":       "git init -q; touch .gitignore",
		"no git":            "touch .gitignore",
	} {
		t.Run(name, func(t *testing.T) {
			dir := project(
				t,
				setup+`
					mkdir -p env/bin lib/node_modules/inner node_modules/dep node_modules/@s node_modules/.bin \
					node_modules/.vite
				touch env/pyvenv.cfg env/bin/python lib/cli lib/node_modules/inner/i; cd node_modules
				touch dep/cli .vite/v .package-lock.json
				ln -s ../../lib @s/lib; ln -s "${PWD%/*}/lib" lib; ln -s ../dep/cli .bin/dep
				ln -s ../lib/cli .bin/lib; ln -s ../lib/unbuilt .bin/later`,
			)
			before := contents(t, dir)
			c, s := copied(t, dir)
			equal(t, "Paths", s.Paths(), []string{".gitignore", "lib/cli"})
			in(t, c, "touch lib/unbuilt; cd node_modules; mkdir .vite @s/new .bin/new; echo x >.package-lock.json")
			for path, want := range map[string]string{
				"env": dir + "/env", "node_modules/dep": dir + "/node_modules/dep",
				"node_modules/.bin/dep":  dir + "/node_modules/dep/cli",
				"lib/node_modules/inner": dir + "/lib/node_modules/inner", "node_modules/lib": c.Root + "/lib",
				"node_modules/@s/lib":   c.Root + "/lib",
				"node_modules/.bin/lib": c.Root + "/lib/cli", "node_modules/.bin/later": c.Root + "/lib/unbuilt",
			} {
				equal(t, path, must(filepath.EvalSymlinks(filepath.Join(c.Root, path)))(t), want)
			}
			equal(t, "the checkout", contents(t, dir), before)
		})
	}
}

func TestWithoutGitTheCopyFindsNoEnclosingRepository(t *testing.T) {
	c, _ := copied(t, project(t, "git init -q ../cache; touch f"))
	equal(t, "git", in(t, c, "git rev-parse --git-dir 2>/dev/null || echo none"), "none")
	// Below the root of an enclosing repository, git would skip this patch and exit 0.
	const patch = `printf 'diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -0,0 +1 @@\n+patched\n' | git apply; cat f`
	equal(t, "a patched file", in(t, c, patch), "patched")
}

func TestACacheInTheCheckoutIsNeverPartOfIt(t *testing.T) {
	for _, script := range []string{"touch f", "git init -q; touch f; save"} {
		dir := project(t, script)
		t.Setenv("GUARDPROBE_CACHE", dir+"/cache")
		_, first := copied(t, dir)
		c, second := copied(t, dir)
		equal(t, "Paths", second.Paths(), []string{"f"})
		equal(t, "Tree", second.Tree, first.Tree)
		equal(t, "TMPDIR", in(t, c, "echo $TMPDIR"), c.Temp)
	}
}

func TestCleanSparesSlotsInUseAndOtherPeoplesFiles(t *testing.T) {
	dir := project(t, "echo content >f; mkdir -p ../cache/slots/thesis; touch ../cache/notes")
	busy, _ := copied(t, dir)
	idle, _ := copied(t, dir)
	ok(t, idle.Close())
	tool := filepath.Join(must(scratch.CacheDir())(t), "tool")
	ok(t, os.WriteFile(tool, make([]byte, 1000), 0o644))
	equal(t, "freed enough", must(scratch.Clean())(t) > 1000, true)
	for name, want := range map[string]bool{busy.Root + "/f": true, dir + "/../cache/slots/thesis": true,
		dir + "/../cache/notes": true,
		idle.Root:               false, idle.Temp: false, tool: false} {
		_, err := os.Stat(name)
		equal(t, name, err == nil, want)
	}
}

func TestAnUnusableCacheGivesTheCure(t *testing.T) {
	_, err := open(t, project(t, "touch ../cache")).NewCopy(t.Context())
	says(t, err, "cache cannot be written", "GUARDPROBE_CACHE")
}

func TestTheEnvironmentPointsIntoTheCopy(t *testing.T) {
	dir := project(
		t,
		`mkdir -p 'my shop/bin'; ln -s 'my shop' alias; cd 'my shop'; printf '#!/bin/sh\necho "$0"\n' >bin/tool
			chmod +x bin/tool`,
	)
	root := dir + "/my shop"
	t.Setenv("PATH", root+"/bin:"+os.Getenv("PATH"))
	t.Setenv("LIST", root+":"+root+"-2:/x"+root+":"+dir+"/alias/src/")
	t.Setenv("FLAGS", "-I"+root+"/h --file="+root+"/f")
	t.Setenv("GOMODCACHE", root+"/modules")
	t.Setenv("OLDPWD", root)
	t.Setenv("GIT_WORK_TREE", root)
	t.Setenv("GIT_AUTHOR_NAME", "test")
	c, _ := copied(t, root)
	env := c.Environ("A=1", "A=2", "HOME=/h")
	for name, want := range map[string][]string{
		"LIST": {c.Root + ":" + root + "-2:/x" + root + ":" + c.Root + "/src/"}, "FLAGS": {"-I" + c.Root + "/h " +
			"--file=" + c.Root + "/f"},
		"GOMODCACHE": {root + "/modules"}, "OLDPWD": nil, "GIT_WORK_TREE": nil, "GIT_AUTHOR_NAME": {"test"},
		"A": {"2"}, "HOME": {"/h"},
	} {
		var got []string
		for _, variable := range env {
			if value, ok := strings.CutPrefix(variable, name+"="); ok {
				got = append(got, value)
			}
		}
		equal(t, name, got, want)
	}
	equal(
		t,
		"the program",
		must(c.Run(t.Context(), scratch.Command{Args: []string{"tool"}}))(t).Output,
		c.Root+"/bin/tool\n",
	)
}
