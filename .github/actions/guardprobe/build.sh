#!/usr/bin/env bash
# Unpacks guardprobe, or builds it from the Action's own checkout, and puts it on the PATH of later steps.
set -euo pipefail

bin=$RUNNER_TEMP/guardprobe-bin
if [[ -n ${INPUT_ARCHIVE:-} ]]; then
	mkdir -p "$bin"
	if ! tar -xzf - -C "$bin" guardprobe <"$INPUT_ARCHIVE" || ! "$bin/guardprobe" --version; then
		echo "::error::the input \"archive\" has no guardprobe that runs here; name the .tar.gz of make dist for this runner"
		exit 2
	fi
	echo "$bin" >>"$GITHUB_PATH"
	exit 0
fi

if ! command -v go >/dev/null; then
	echo "::error::guardprobe is built with Go, which this runner lacks; add actions/setup-go before this step, or give an archive"
	exit 2
fi

version=${ACTION_REF:-}
[[ $version =~ ^[A-Za-z0-9./+_-]*$ ]] || version=
cd "$GITHUB_ACTION_PATH/../../.."

# The job's Go settings are meant for its own project. Go fetches a newer toolchain for this build if it needs one,
# and the project's tests still run with the job's.
unset GOOS GOARCH
export GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-mod=readonly CGO_ENABLED=0
go build -buildvcs=false -ldflags "-X $(go list -m)/probe.version=$version" -o "$bin/guardprobe" ./cmd/guardprobe
echo "$bin" >>"$GITHUB_PATH"
