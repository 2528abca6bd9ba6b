package js

import (
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// carried are the flags that say how code is loaded and run, which files hold tests, and what counts as a failure.
// Those that select tests by name, report, watch, update, shuffle or stop early are left behind.
var carried = map[kind]lang.FlagTable{
	kindNode: {
		None: `--expose-gc --no-* --experimental-* --harmony* --throw-deprecation --max-old-space-size
			--test-force-exit --test-only`,
		One: `-r -C --import --require --loader --experimental-loader --conditions --env-file*
			--experimental-default-type --unhandled-rejections --disable-warning --test-timeout`,
		But: `--experimental-test-coverage --experimental-test-isolation`, // They make no sense for one file.
	},
	kindBun: {
		None: `--todo --concurrent --globals`,
		One: `--preload --conditions --env-file --define --tsconfig-override --environment
			--timeout --retry`,
	},
	kindJest: {
		None: `--clearMocks --resetMocks --restoreMocks --resetModules --automock --injectGlobals
			--errorOnDeprecated --waitForUnhandledRejections`,
		One: `-c --config --env --testEnvironment* --rootDir --preset --testRunner
			--testTimeout --testFailureExitCode`,
		Many: `--setupFiles* --projects --selectProjects --ignoreProjects --roots
			--testMatch --testRegex --testPathIgnorePatterns`,
	},
	kindVitest: {
		None: `--globals --dom --isolate --no-isolate --browser* --poolOptions.* --sequence.concurrent
			--dangerouslyIgnoreUnhandledErrors --expect.requireAssertions`,
		One: `-c -r --config --configLoader --workspace --root --dir --project --exclude --mode
			--environment --pool --execArgv --sequence.hooks --testTimeout --hookTimeout --retry --retry.*`,
	},
}

// The flags of mocha that are left behind, by whether they take a value.
const (
	mochaSwitches = "-- -b --bail -i --invert -w --watch -p --parallel -G --growl --inspect --inspect-brk"
	mochaOptions  = `-g --grep -f --fgrep -R --reporter -O --reporter-option --reporter-options -j --jobs
		--watch-files --watch-ignore --watch-extensions`
)

// mochaArguments returns all other words, since mocha's arguments name its set-up files along with its tests.
func mochaArguments(words []string) (kept []string) {
	for i := 0; i < len(words); i++ {
		name, _, joined := strings.Cut(words[i], "=")
		switch {
		case strings.HasPrefix(strings.TrimLeft(name, "12&"), ">"):
			return kept
		case lang.Among(mochaOptions, name) && !joined:
			i++
		case !lang.Among(mochaOptions+" "+mochaSwitches, name) && !strings.HasPrefix(name, "$"):
			kept = append(kept, words[i])
		}
	}
	return kept
}
