package js

import (
	"path"
	"slices"
	"strings"
)

// A flagTable names some flags by how many values each takes. A name may be a pattern.
type flagTable struct {
	none, one, many string
}

// carried are the flags that say how code is loaded and run, which files hold tests, and what counts as a failure.
// Those that select tests by name, report, watch, update, shuffle or stop early are left behind.
var carried = map[kind]flagTable{
	kindNode: {
		none: `--expose-gc --no-* --experimental-* --harmony* --throw-deprecation --max-old-space-size
			--test-force-exit --test-only`,
		one: `-r -C --import --require --loader --experimental-loader --conditions --env-file*
			--experimental-default-type --unhandled-rejections --disable-warning --test-timeout`,
	},
	kindBun: {
		none: `--todo --concurrent --globals`,
		one: `--preload --conditions --env-file --define --tsconfig-override --environment
			--timeout --retry`,
	},
	kindJest: {
		none: `--clearMocks --resetMocks --restoreMocks --resetModules --automock --injectGlobals
			--errorOnDeprecated --waitForUnhandledRejections`,
		one: `-c --config --env --testEnvironment* --rootDir --preset --testRunner
			--testTimeout --testFailureExitCode`,
		many: `--setupFiles* --projects --selectProjects --ignoreProjects --roots
			--testMatch --testRegex --testPathIgnorePatterns`,
	},
	kindVitest: {
		none: `--globals --dom --isolate --no-isolate --browser* --poolOptions.* --sequence.concurrent
			--dangerouslyIgnoreUnhandledErrors --expect.requireAssertions`,
		one: `-c -r --config --configLoader --workspace --root --dir --project --exclude --mode
			--environment --pool --execArgv --sequence.hooks --testTimeout --hookTimeout --retry --retry.*`,
	},
}

// wholeSuite are those of node's experimental flags that make no sense for one file.
const wholeSuite = "--experimental-test-coverage --experimental-test-isolation"

// carry returns the flags among the words that are carried over, with their values.
func carry(k kind, words []string) (flags []string) {
	table, values := carried[k], 0
	for _, word := range words {
		name, _, joined := strings.Cut(word, "=")
		switch {
		case !strings.HasPrefix(word, "-") && values > 0:
			values--
		case covers(table.many, name):
			values = len(words)
		case covers(table.one, name) && !joined:
			values = 1
		case covers(table.one, name), covers(table.none, name) && !covers(wholeSuite, name):
			values = 0
		default:
			values = 0
			continue
		}
		flags = append(flags, word)
	}
	return flags
}

// covers reports whether a list has a pattern for a flag.
func covers(list, flag string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(pattern string) bool {
		matches, _ := path.Match(pattern, flag)
		return matches
	})
}
