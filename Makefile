# Short aliases for plain go commands.

BASE ?= HEAD
RIDGELINE = go run ./cmd/ridgeline

.PHONY: bench test generate ci bench-peers bench-ordinary bench-repeat examples gate bench-gate bench-repositories bench-causes dist

bench: ## the suite, and its profile
	go test -bench=. -count=12 | tee bench.txt
	$(RIDGELINE) report bench.txt

test:
	go test ./...

generate: ## the assembly kernels
	go generate ./...

ci:
	.ci/run

bench-peers: ## ratios against likwid-bench
	go run ./internal/dev/peers

bench-ordinary: ## the roofs against the memory routines of Go and the C library
	go run ./internal/dev/peers -ordinary -bench Memory//single

bench-repeat: ## how well the suite's figures, kernels and gate repeat, and its time
	go run ./internal/dev/repeat

examples: ## the example workloads on this machine's roofline, declared and surveyed
	$(RIDGELINE) run -o out/host >/dev/null
	go test -run='^$$' -bench=. -count=6 -benchtime=200ms ./examples/workloads >out/declared.txt
	$(RIDGELINE) survey -o out/surveyed.txt ./examples/workloads
	$(RIDGELINE) report -o out/examples.html out/host/bench.txt out/declared.txt out/surveyed.txt
	$(RIDGELINE) report out/host/bench.txt out/declared.txt out/surveyed.txt

gate: ## the kernels of the working tree against those of BASE
	$(RIDGELINE) compare --gate --git $(BASE) --bench 'Compute//single|Memory/L[12]/single' --save out/gate .

bench-gate: ## how often the gate is wrong on this machine
	go run ./internal/dev/gaterates

bench-repositories: ## the gate on whole repositories, whose clones REPOSITORIES names
	go run ./internal/dev/repogate $(REPOSITORIES)

bench-causes: ## how often the survey's verdicts are right on this machine
	go run ./internal/dev/causerates

TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
TRIM ?= -trimpath

dist: ## static binaries, archived, with checksums
	rm -rf dist
	set -e; for target in $(TARGETS); do \
		name=ridgeline_$${target%/*}_$${target#*/}; \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build $(TRIM) -ldflags='-s -w' -o dist/$$name/ ./cmd/ridgeline; \
		cp LICENSE README.md dist/$$name/; \
		tar -czf dist/$$name.tar.gz -C dist $$name; \
	done
	cd dist && shasum -a 256 *.tar.gz >SHA256SUMS
