name: tests
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # Linux, macOS and Windows, each on x86-64 and on arm64.
        runner: [ubuntu-latest, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - name: Run the command
        run: |
          go install ./cmd/ridgeline
          ridgeline topology
          ridgeline run --quick -o "$RUNNER_TEMP/host"
          ridgeline bench --bench ByCutting --count 6 -o "$RUNNER_TEMP/mine.txt" ./examples/totals
          ridgeline report -o "$RUNNER_TEMP/report.html" "$RUNNER_TEMP/host/bench.txt" "$RUNNER_TEMP/mine.txt"
          ridgeline compare "before=$RUNNER_TEMP/mine.txt" "after=$RUNNER_TEMP/mine.txt"
      - name: Test
        run: go test -timeout 30m ./...
