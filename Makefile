GUARDPROBE := bin/guardprobe

.PHONY: build test lint api demo prove audit bench dist

# Builds bin/guardprobe.
build:
	go build -o $(GUARDPROBE) ./cmd/guardprobe

# Runs the unit tests, the hazards of each language and the CLI scripts. Vetting is left to lint. Go's cache of results is
# off: it can't see the runners that the tests start, and to fill it takes half a minute.
test:
	go test -vet=off -count=1 -timeout 60m ./...

# Runs golangci-lint, which must be on PATH, and ruff and mypy on the embedded Python.
lint:
	golangci-lint run ./... ./testdata/gitrepo ./testdata/jstools ./testdata/pytools
	.ci/lint-python

# Compares the exported API with the released one.
api:
	.ci/api

# Proves one guard of a bundled example, flags another, and audits its tests.
demo: build
	@sh testdata/demo.sh $(GUARDPROBE)

# Switches off each of guardprobe's own controls, and expects a test to notice.
prove: build
	$(GUARDPROBE) run --strict -v

# Audits guardprobe's own fast packages.
audit: build
	.ci/audit $(GUARDPROBE)

# Writes the release archives and checksums.txt to dist/. The version is $VERSION, or else what git describes.
dist:
	.ci/dist

# Measures the figures of docs/performance.md.
bench:
	go test -run '^$$' -bench . -benchtime 1x -timeout 60m ./cmd/guardprobe
