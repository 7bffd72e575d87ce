# Short aliases for plain go commands.

BASE ?= HEAD
RIDGELINE = go run ./cmd/ridgeline

.PHONY: bench test generate ci bench-peers examples gate bench-gate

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
	go run ./internal/peers

examples: ## the example workloads on this machine's roofline, declared and surveyed
	$(RIDGELINE) run -o out/host >/dev/null
	go test -run='^$$' -bench=. -count=6 -benchtime=200ms ./examples/workloads >out/declared.txt
	$(RIDGELINE) survey -o out/surveyed.txt ./examples/workloads
	$(RIDGELINE) report -o out/examples.html out/host/bench.txt out/declared.txt out/surveyed.txt
	$(RIDGELINE) report out/host/bench.txt out/declared.txt out/surveyed.txt

gate: ## the kernels of the working tree against those of BASE
	$(RIDGELINE) compare --gate --git $(BASE) --bench 'Compute//single|Memory/L[12]/single' --save out/gate .

bench-gate: ## how often the gate is wrong on this machine
	go run ./internal/gaterates
