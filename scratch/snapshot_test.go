//go:build unix

package scratch_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/guardprobe/guardprobe/scratch"
)

const twoCommits = `git init -q; mkdir -p src/deep; echo old >src/a; echo b >src/deep/b; echo c >src.c
	echo '*.gen' >.gitignore
save first; echo new >src/a; save second
`

func TestTheTreeIsWhatGitWouldWrite(t *testing.T) {
	for name, script := range map[string]string{
		"clean":  "echo x >a.gen",
		"edited": "echo 3 >src/a; rm src.c; chmod +x src/deep/b",
		"untracked": `mkdir -p n/e; echo 1 >n/e/w; echo 2 >n.e; echo 3 >'"a b'; echo 4 >"$(printf 'x\ny')"
			chmod +x n.e; ln -s src link`,
		"staged then undone": "echo 3 >src/a; git add src/a; echo new >src/a",
		"staged":             "git mv src.c moved; echo x >f.gen; git add -f f.gen",
		"intent to add":      "echo 1 >n; git add -N n; git rm -q --cached src.c",
		"types swapped": "rm -r src.c src/deep src/a; mkdir src.c; echo 1 >src.c/f; echo 2 >src/deep; " +
			"ln -s x src/a",
		"folder now a link": "mv src other; ln -s other src",
		"modes not trusted": "git config core.filemode false; echo 3 >src/a; echo 1 >n; chmod +x n src/a src.c",
		"line ends":         `git config core.autocrlf true; printf 'x\r\n' >src/a; printf 'y\r\n' >n`,
		"committed CRLF":    `printf 'x\r\n' >w; save; git config core.autocrlf true; printf 'x\r\ny\r\n' >w`,
		"conflict":          "git checkout -qb side HEAD~; echo side >src/a; save; git merge -q main || true",
		"global excludes": `echo secret >../ignore
			git config --file "$GIT_CONFIG_GLOBAL" core.excludesFile "$PWD/../ignore"; echo 1 >secret`,
		"split index": "git update-index --split-index; echo 3 >src/a",
		"sparse index": "mkdir keep; echo 1 >keep/k; save; git sparse-checkout set --sparse-index keep; " +
			"echo 2 >keep/k",
		"nested repository": "mkdir inner; cd inner; git init -q; echo 1 >f; save",
		"unignored packages": "mkdir -p node_modules/p __pycache__; echo 1 >node_modules/p/i.js; " +
			"echo 2 >__pycache__/a.pyc",
		"assumed unchanged": "git update-index --assume-unchanged src/a; echo local >src/a",
	} {
		t.Run(name, func(t *testing.T) {
			dir := project(t, twoCommits+script)
			before := contents(t, dir)
			s := working(t, open(t, dir))
			equal(t, "the checkout", contents(t, dir), before)
			want := sh(t, dir, "git add -A; git write-tree")
			equal(t, "Tree", s.Tree, want)
			equal(t, "Dirty", s.Dirty, want != sh(t, dir, "git rev-parse 'HEAD^{tree}'"))
			equal(t, "Commit", s.Commit, sh(t, dir, "git rev-parse HEAD"))
		})
	}
}

func TestEveryKindOfRepositoryIsReadAndCopied(t *testing.T) {
	for name, script := range map[string]string{
		"packed":   twoCommits + "git gc -q; git clone -q . work",
		"sha256":   "mkdir work; cd work; export GIT_DEFAULT_HASH=sha256; " + twoCommits,
		"reftable": "mkdir work; cd work; export GIT_DEFAULT_REF_FORMAT=reftable; " + twoCommits,
		"shared":   twoCommits + "git clone -q --shared . work",
		"partial": twoCommits + `git config uploadpack.allowFilter true
			git clone -q --filter=blob:none "file://$PWD" work`,
		"linked worktree": twoCommits + "git config core.repositoryFormatVersion 1; " +
			"git config extensions.worktreeConfig true; git worktree add -q work",
	} {
		t.Run(name, func(t *testing.T) {
			top := project(t, script)
			dir := filepath.Join(top, "work")
			repo := open(t, filepath.Join(dir, "src"))
			equal(t, "Root", repo.Root, dir)
			now := working(t, repo)
			old := must(repo.Parent(t.Context(), now))(t)
			equal(t, "old content", read(t, old, "src/a"), "old\n")
			equal(t, "Changed", scratch.Changed(old, now), []string{"src/a"})

			before := contents(t, top)
			c := copyOf(t, repo, now)
			equal(
				t,
				"history",
				in(t, c, "git status -s; git log --format=%s; echo x >n; git add n; git commit -qm third"),
				"second\nfirst",
			)
			ok(t, c.Reset(t.Context(), old))
			equal(t, "old history", in(t, c, "git status -s; git log --format=%s; cat src/a"), "first\nold")
			equal(t, "the checkout", contents(t, top), before)
			sh(t, dir, "echo x >n")
			equal(t, "Tree", working(t, repo).Tree, sh(t, dir, "git add -A; git write-tree"))
		})
	}
}

func TestAHooksVariablesRedirectNothing(t *testing.T) {
	dir := project(t, twoCommits+"mkdir ../other; cd ../other; git init -q; echo 1 >f; save elsewhere")
	other := filepath.Join(dir, "../other")
	before := contents(t, other)
	t.Setenv("GIT_DIR", other+"/.git")
	t.Setenv("GIT_INDEX_FILE", other+"/.git/index")
	c, s := copied(t, dir)
	equal(t, "Dirty", s.Dirty, false)
	equal(t, "history", in(t, c, "echo 1 >n; git add n; git log -1 --format=%s"), "second")
	equal(t, "the other repository", contents(t, other), before)
}

func TestNeitherHooksNorMonitorsRunAndTheIndexIsNotRefreshed(t *testing.T) {
	dir := project(
		t,
		twoCommits+`mkdir ../hooks; printf '#!/bin/sh\ntouch %s/ran\n' "$PWD" >../hooks/pre-commit; chmod +x ../hooks/*
		git config --file "$GIT_CONFIG_GLOBAL" core.hooksPath "$PWD/../hooks"
		git config --file "$GIT_CONFIG_GLOBAL" core.fsmonitor "$PWD/../hooks/pre-commit"; touch -t 202001010000 src/a`,
	)
	before := contents(t, dir)
	c, _ := copied(t, dir)
	in(t, c, "git commit -q --allow-empty -m more")
	equal(t, "the checkout", contents(t, dir), before)
}

func TestErrorsNameTheCauseAndTheCure(t *testing.T) {
	dir := project(
		t,
		twoCommits+`git clone -q --depth 1 "file://$PWD" ../cut; mkdir ../plain; git init -q ../new; echo 1 >../new/f`,
	)
	fails := func(folder, rev string) error {
		_, err := open(t, filepath.Join(dir, folder)).Revision(t.Context(), rev)
		return err
	}
	parentFails := func(repo *scratch.Repo, s *scratch.Snapshot) error {
		_, err := repo.Parent(t.Context(), s)
		return err
	}
	for _, rev := range []string{"nothing", "", "--all", "HEAD:src/a", "HEAD~..HEAD", "^HEAD"} {
		says(t, fails(".", rev), "unknown revision", "git log")
	}
	says(t, fails("../cut", "HEAD~"), "shallow", "--unshallow")
	says(t, fails("../plain", "HEAD"), "not in a git repository", "git init")
	says(t, fails("../new", "HEAD"), "no commits")
	repo, cut, fresh := open(t, dir), open(t, dir+"/../cut"), open(t, dir+"/../new")
	says(t, parentFails(repo, revision(t, repo, ":/first")), "no parent")
	says(t, parentFails(cut, working(t, cut)), "shallow", "--unshallow")
	says(t, parentFails(fresh, working(t, fresh)), "no commits")
	equal(
		t,
		"the tree before the first commit",
		working(t, fresh).Tree,
		sh(t, fresh.Root, "git add -A; git write-tree"),
	)
	_, err := scratch.Open(t.Context(), dir+"/missing")
	says(t, err, "missing", "name a folder")
}

func TestWithoutGitTheRootIsTheNearestProject(t *testing.T) {
	dir := project(t, "mkdir -p a/b/c ../loose; touch a/b/go.mod; ln -s a/b/c link")
	equal(t, "by manifest", open(t, dir+"/link").Root, dir+"/a/b")
	sh(t, dir, "touch a/guardprobe.yml")
	equal(t, "by guard file", open(t, dir+"/link").Root, dir+"/a")
	s := working(t, open(t, dir+"/a"))
	equal(t, "Paths", s.Paths(), []string{"b/go.mod", "guardprobe.yml"})
	equal(t, "ids", s.Commit+s.Tree, "")
}

func TestARevisionIsWhatACheckoutWouldGive(t *testing.T) {
	dir := project(
		t,
		`git init -q; git config filter.loud.clean 'tr A-Z a-z'; git config filter.loud.smudge 'tr a-z A-Z'
		printf '*.txt text eol=crlf\n*.big filter=loud\ndata export-ignore\n' >.gitattributes; echo '*.gen' >.gitignore
		printf 'a\r\n' >same.txt; printf 'old\r\n' >a.txt; echo OLD >a.big; echo Same >same.big; echo 1 >data
		echo 1 >tool; ln -s data link
		save; git tag -am one v1; printf 'new\r\n' >a.txt; echo NEW >a.big; rm link data; chmod +x tool; save
		echo made >x.gen`,
	)
	repo := open(t, dir)
	old := revision(t, repo, "v1")
	for path, want := range map[string]string{
		"a.txt": "old\r\n", "a.big": "OLD\n", "same.big": "Same\n", "data": "1\n", "link": "data", "x.gen": "made\n",
	} {
		equal(t, path, read(t, old, path), want)
	}
	equal(t, "Changed", scratch.Changed(old, working(t, repo)), []string{"a.big", "a.txt", "data", "link", "tool"})
	equal(t, "Ignored", []bool{old.Ignored("x.gen"), old.Ignored("data")}, []bool{true, false})
	mode, _ := old.Mode("link")
	equal(t, "a link's mode", mode, fs.ModeSymlink|0o777)
	if _, err := old.ReadFile("none"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestPathsOutsideASparseConeAreNoChange(t *testing.T) {
	repo := open(
		t,
		project(t, twoCommits+"mkdir keep; echo 1 >keep/k; rm src/deep/b; save; git sparse-checkout set keep"),
	)
	now := working(t, repo)
	equal(t, "Changed", scratch.Changed(revision(t, repo, "HEAD~2"), now), []string{"keep/k"})
	equal(t, "status in the copy", in(t, copyOf(t, repo, now), "git status -s"), "")
}

func TestSubmodulesComeAtTheirRecordedCommits(t *testing.T) {
	dir := project(t, `(mkdir ../lib; cd ../lib; git init -q; echo 1 >v; echo w >w; save one)
		git init -q; git submodule -q add ../lib lib; save; (cd lib; echo 2 >v; save two); save`)
	repo := open(t, dir)
	equal(t, "clean", working(t, repo).Dirty, false)
	sh(t, dir, "echo edited >lib/w")
	now, old := working(t, repo), revision(t, repo, "HEAD~")
	equal(t, "Dirty", now.Dirty, true)
	equal(t, "Changed", scratch.Changed(old, now), []string{"lib/v", "lib/w"})
	equal(t, "the copy", in(t, copyOf(t, repo, old), "git status -s; cat lib/v; git -C lib log --format=%s"), "1\none")
	sh(t, dir, "git -C lib commit -qam three")
	equal(t, "Tree", working(t, repo).Tree, sh(t, dir, "git add -A; git write-tree"))
}

func TestAnEditDuringTheRunNeverShows(t *testing.T) {
	dir := project(t, twoCommits+"echo dirty >src.c; echo made >x.gen; head -c 2000000 /dev/zero | tee big >seen")
	settle()
	repo := open(t, dir)
	s := working(t, repo)
	seen := read(t, s, "seen")
	sh(t, dir, "for f in src/a src.c x.gen big seen; do echo NEW >$f; done; rm src/deep/b")
	for path, want := range map[string]string{
		"src/a": "new\n", "src/deep/b": "b\n", "src.c": "dirty\n", "x.gen": "made\n", "seen": seen,
	} {
		equal(t, path, read(t, s, path) == want, true)
	}
	_, err := s.ReadFile("big")
	says(t, err, "big changed while", "run it again")
	c := must(repo.NewCopy(t.Context()))(t)
	defer c.Close()
	says(t, c.Reset(t.Context(), s), "big changed while")
}

func TestRenamesAreFollowedCommitByCommit(t *testing.T) {
	dir := project(t, `git init -q; seq 1 30 >moved; seq 40 70 >deleted; save first; git tag first
		git mv moved middle; git rm -q deleted; save
		git mv middle last; seq 80 99 >moved; seq 40 70 >twin; save
		git mv moved other; save`)
	repo := open(t, dir)
	names := must(repo.RenamedSince(t.Context(), revision(t, repo, "first")))(t)
	equal(t, "the renames", names, map[string]string{"moved": "last"})
}
