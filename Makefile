GUARDPROBE := bin/guardprobe

.PHONY: build test lint api demo prove audit bench dist

build:
	go build -o $(GUARDPROBE) ./cmd/guardprobe

test:
	go test -timeout 60m ./...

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

dist:
	.ci/dist

bench:
	go test -run '^$$' -bench . -benchtime 1x -timeout 60m ./cmd/guardprobe
