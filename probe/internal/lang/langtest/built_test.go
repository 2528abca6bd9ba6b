package langtest

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/guardprobe/guardprobe/report"
)

// builtHazards are changes to a workspace whose app imports its lib, and whether the app's test would miss them. Only
// JavaScript has packages that are imported through files which no runner builds.
var builtHazards = []struct {
	name    string
	base    files
	changed string // By default the lib's source.
	isStale bool
}{
	{name: "the package offers dist", isStale: true},
	{name: "it offers its source", base: offering(`"./src/index.ts"`)},
	{name: "it offers another folder", base: offering(`"./lib/index.js"`), isStale: true},
	{name: "only its types are source", base: offering(`{"types": "./src/index.ts", "default": "./dist/index.js"}`), isStale: true},
	{name: "the app imports a part", base: importing("import { fee } from '@shop/lib/index';"), isStale: true},
	{name: "the app imports only types", base: importing("import type { fee } from '@shop/lib';")},
	{name: "the app extends settings", base: files{"app/tsconfig.json": `{"extends": "@shop/base"}`}, isStale: true},
	{
		name: "the app has a path to the source",
		base: files{"app/tsconfig.json": `{"compilerOptions": {"paths": {"@shop/lib": ["../lib/src/index.ts"]}}}`},
	},
	{name: "the file is no part of the build", changed: "lib/scripts/release.ts"},
}

func offering(exports string) files {
	return files{"lib/package.json": `{"name": "@shop/lib", "exports": ` + exports + `}`}
}

func importing(statement string) files { return files{"app/app.ts": statement + "\n"} }

func TestAReviewDoesNotTrustAnEarlierBuild(t *testing.T) {
	t.Parallel()
	for _, h := range builtHazards {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			base := files{
				"lib/src/index.ts": "export const fee = 1;\n",
				"app/package.json": `{"scripts": {"test": "bun test"}}`,
				"app/app.test.ts":  "import { test } from 'bun:test';\nimport './app';\n\ntest('it', () => {});\n",
			}
			for _, more := range []files{offering(`"./dist/index.js"`), importing("import { fee } from '@shop/lib';"), h.base} {
				maps.Copy(base, more)
			}
			repo := dialects[2].quick().repo(t, base)
			link(t, "../../lib", filepath.Join(string(repo), "node_modules", "@shop", "lib"))
			repo.Commit(t, files{cmp.Or(h.changed, "lib/src/index.ts"): "export const fee = 2;\n"})
			r, err := review(t.Context(), briefly(repo))
			if err != nil {
				t.Fatal(err)
			}
			if slices.ContainsFunc(r.Notes, saysStale) != h.isStale || h.isStale && r.Exit != report.ExitNotVerified {
				t.Errorf("it exits %d, with the notes %q", r.Exit, r.Notes)
			}
		})
	}
}
