#!/bin/sh
# Runs the given guardprobe on a copy of the example. Exits 0 only if run finds the blind guard, and audit the
# assertion that cannot fail.
set -eu
guardprobe=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/demo" "$work/demo"

# show ARG... runs guardprobe, which must exit 1.
show() {
	echo "\$ guardprobe $*"
	code=0
	GUARDPROBE_CACHE=$work/cache "$guardprobe" "$@" -C "$work/demo" > "$work/output" || code=$?
	cat "$work/output"
	echo
	[ "$code" = 1 ] || { echo "The demo expected exit code 1, and it was $code." >&2; exit 1; }
}

expect() {
	grep -q "$1" "$work/output" || { echo "The demo expected a line that matches: $1" >&2; exit 1; }
}

show run -v
expect '^proven .*(heavy-rate)$'
expect '^blind (survived) .*(one-kilo-is-heavy)$'
expect '^2 guards: 1 proven, 1 blind\.'
echo 'As intended: both tests are green, and only one of them catches its defect.'
echo

show audit
expect 'an assertion of TestLightRate cannot fail: it compares got with itself'
expect '^3 tests: 3 proven\. Weak: 1 of the proven\. 3 of 4 assertions fired\.'
echo 'As intended: with no set-up, the audit finds the one assertion of four that cannot fail.'
