package js

import "github.com/guardprobe/guardprobe/probe/internal/lang"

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
