//go:build unix

package scratch_test

import "testing"

const forked = `git init -q; echo 1 >f; save; git tag fork; echo 2 >f; save; git switch -qc topic fork; echo 3 >f
	save; echo 4 >f; save`

func TestTheMergeBaseIsWhereTheBranchesPart(t *testing.T) {
	dir := project(t, forked)
	repo := open(t, dir)
	base := must(repo.MergeBase(t.Context(), working(t, repo), "main"))(t)
	equal(t, "commit", base.Commit, sh(t, dir, "git rev-parse fork"))
	equal(t, "content", read(t, base, "f"), "1\n")
}

func TestAMissingMergeBaseGetsItsCauseAndCure(t *testing.T) {
	dir := project(t, forked+`; git branch stranger $(git commit-tree -m other HEAD^{tree})
		git clone -q --depth 1 --no-single-branch "file://$PWD" ../shallow`)
	for _, test := range []struct{ dir, rev, cause, cure string }{
		{dir, "mian", "unknown revision", "fetch"},
		{dir, "stranger", "no history in common", "--base"},
		{dir + "/../shallow", "origin/main", "shallow clone", "--unshallow"},
	} {
		repo := open(t, test.dir)
		_, err := repo.MergeBase(t.Context(), working(t, repo), test.rev)
		says(t, err, test.rev, test.cause, test.cure)
	}
}

func TestTheDefaultBranchIsTheRemotesBeforeALocalOne(t *testing.T) {
	dir := project(t, `git init -qb topic; echo 1 >f; save; git config init.defaultBranch line`)
	_, err := open(t, dir).DefaultBranch(t.Context())
	says(t, err, "--base")
	for _, step := range [][2]string{
		{"git branch line", "line"},
		{"git branch trunk", "trunk"},
		{"git branch master; git tag main", "master"},
		{"git branch main", "heads/main"},
		{"git update-ref refs/remotes/origin/master HEAD", "origin/master"},
		{"git update-ref refs/remotes/origin/main HEAD", "origin/main"},
		{"git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev", "origin/main"},
		{"git update-ref refs/remotes/origin/dev HEAD", "origin/dev"},
	} {
		sh(t, dir, step[0])
		equal(t, "after "+step[0], must(open(t, dir).DefaultBranch(t.Context()))(t), step[1])
	}
}
