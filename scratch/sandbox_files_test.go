//go:build linux

package scratch_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"testing"

	"github.com/guardprobe/guardprobe/scratch"
)

func TestToolchainsInTheHomeFolderComeWithoutTheirCredentials(t *testing.T) {
	dir, home := homed(t, files+committed+`cd ~
		put .pyenv/shims/python .pyenv/versions/3/lib/os.py .pyenv/notes sdk/go/bin/go sdk/go/pkg/tool/compile \
			sdk/go/src/fmt.go \
			go/pkg/mod/m/m.go go/pkg/mod/cache/vcs/config go/src/private.go nvm/v22/bin/node nvm/v22/lib/npm.js \
				nvm/v22/etc/npmrc \
			.cargo/bin/cargo .cargo/registry/crate .cargo/credentials.toml .cargo/config.toml .rustup/toolchains/rustc \
			.m2/repository/a.jar .local/share/keyrings/login ../cache/guardprobe-v1/tools/parser.js \
				../cache/guardprobe-v1/last.json
		echo '<password>made-up</password>' >.m2/settings.xml
		mkdir .local/bin; ln -s ~/nvm/v22/bin/node ~/sdk/go/bin/go .local/bin`)
	t.Setenv("PATH", os.Getenv("PATH")+":"+home+"/.pyenv/shims:"+home+"/.local/bin")
	t.Setenv("RUSTUP_HOME", "")
	c, _ := sandboxed(t, dir)
	sees(
		t, c, true, home, ".pyenv/versions/3/lib/os.py", "sdk/go/src/fmt.go", "go/pkg/mod/m/m.go", ".local/bin/node",
		"nvm/v22/lib/npm.js", ".cargo/registry/crate", ".cargo/config.toml", ".rustup/toolchains/rustc",
		".m2/repository/a.jar", "../cache/guardprobe-v1/tools/parser.js",
	)
	sees(
		t, c, false, home, ".pyenv/notes", "go/pkg/mod/cache/vcs/config", "go/src/private.go", "nvm/v22/etc/npmrc",
		".cargo/credentials.toml", ".m2/settings.xml", ".local/share/keyrings/login",
		"../cache/guardprobe-v1/last.json",
	)
}

func TestDependencyLinksLeadOnToPackagesOnly(t *testing.T) {
	dir, home := homed(t, files+`git init -q; put src/shop.py; ln -s ~/chosen tracked; save
		put ~/store/node_modules/a/index.js ~/store/node_modules/b/index.js ~/linked/package.json ~/linked/.npmrc \
			~/package.json ~/top.py \
			~/papers/tax ~/chosen/package.json ~/chosen/lib.py ~/python/bin/python3 ~/python/lib/os.py ~/extra/lib.py \
				.venv/pip.conf
		mkdir -p node_modules .venv/lib/python3/site-packages
		ln -s ~/store/node_modules/a ~/linked ~/papers ~ ../tracked node_modules
		echo "home = $HOME/python/bin" >.venv/pyvenv.cfg
		printf '%s\n' ~/extra ~ ~/papers "$PWD/src" "$PWD/tracked" >.venv/lib/python3/site-packages/a.pth
		mkdir web; ln -s ~/papers web/node_modules`)
	c, _ := sandboxed(t, dir)
	sees(t, c, true, c.Root, "node_modules/a/index.js", "node_modules/linked/package.json", ".venv/pyvenv.cfg")
	sees(t, c, true, home, "store/node_modules/b/index.js", "python/lib/os.py", "extra/lib.py")
	sees(
		t, c, false, c.Root, "tracked/lib.py", "node_modules/tracked/lib.py", "node_modules/papers/tax",
		".venv/pip.conf",
	)
	sees(t, c, false, home, "top.py", "linked/.npmrc", "../shop/src/shop.py")
	equal(t, "taken for packages", in(t, c, "ls -A web/node_modules"), "")
	equal(t, "an editable install", in(t, c, "ls -A "+dir+"/src"), "")
}

func TestAFolderOnPathDoesNotShowACheckoutInsideIt(t *testing.T) {
	dir, home := homed(
		t,
		files+`put ~/tools/tool ~/tools/shop/f ~/tools/shop/node_modules/a/index.js; cd ~/tools/shop; git init -q`,
	)
	t.Setenv("PATH", os.Getenv("PATH")+":"+home+"/tools")
	c, _ := sandboxed(t, home+"/tools/shop")
	sees(t, c, false, dir, "../home/tools/shop/f", "../home/tools/shop/.git/config")
	sees(t, c, true, c.Root, "f", "node_modules/a/index.js")
}

func TestLinksAndPipesLeftInStoreAndTempAreRemoved(t *testing.T) {
	dir, home := homed(t, files+committed+"put ~/go/pkg/mod/toolchain/VERSION ~/secret")
	c, _ := sandboxed(t, dir)
	ok(t, os.Symlink(home+"/go/pkg/mod/toolchain", c.Store+"/goroot-ours"))
	in(
		t,
		c,
		fmt.Sprintf(
			`ln -s ~/secret "$TMPDIR/report"; ln -s "$PWD/f" "$TMPDIR/ours"; cd %q; mkdir shut; touch file; mkfifo pipe
		ln -s ~/secret reach; ln -s ~ goroot-theirs; ln -s ~/secret shut/link; chmod 100 shut`,
			c.Store,
		),
	)
	equal(
		t,
		"left",
		sh(t, c.Store, "find . -mindepth 1 | sort | xargs; ls "+c.Temp),
		"./file ./goroot-ours ./shut\nours",
	)
}

func TestReadFileAndWriteFileDoNotFollowALinkOutOfTheSandbox(t *testing.T) {
	dir, home := homed(t, files+committed+"put ~/secret ~/go/pkg/mod/m.go")
	c, _ := sandboxed(t, dir)
	before := contents(t, home)
	sh(t, c.Store, "ln -s ~/secret file; ln -s ~ folder; mkfifo pipe")
	for _, name := range []string{c.Store + "/file", c.Store + "/folder/secret", home + "/secret"} {
		if data, err := c.ReadFile(name); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: got %q, %v", name, data, err)
		}
	}
	_, err := c.ReadFile(c.Store + "/pipe")
	says(t, err, "not a regular file")
	must(c.ReadFile(home + "/go/pkg/mod/m.go"))(t)
	says(t, c.WriteFile(c.Store+"/folder/new", nil), "folder")
	ok(t, c.WriteFile(c.Store+"/file", []byte("ours")))
	equal(t, "read back", string(must(c.ReadFile(c.Store+"/file"))(t)), "ours")
	equal(t, "home", contents(t, home), before)
}

func TestAToolIsInstalledOnceOutsideTheSandboxAndReadInside(t *testing.T) {
	dir, _ := homed(
		t,
		files+committed+`put ~/registry; mkdir bin; printf '#!/bin/sh\necho theirs >tool\n' >bin/cp; chmod +x bin/cp`,
	)
	t.Setenv("PATH", dir+"/bin:"+os.Getenv("PATH"))
	c, _ := sandboxed(t, dir)
	_, err := c.InstallTool(t.Context(), "parser", shell("echo half >tool; echo no network; exit 3"))
	says(t, err, "exited with 3", "no network")
	_, err = c.InstallTool(t.Context(), "parser", scratch.Command{Args: []string{dir + "/bin/cp"}})
	says(t, err, "in the checkout")
	home := must(
		c.InstallTool(
			t.Context(),
			"parser",
			shell("cp ~/registry $(cat name)"),
			scratch.File{Path: "name", Data: []byte("tool")},
		),
	)(
		t,
	)
	equal(t, "again", must(c.InstallTool(t.Context(), "parser", shell("false")))(t), home)
	equal(t, "inside", in(t, c, "cd "+home+"; cut -c-7 tool; test ! -w tool"), "made up")
}
