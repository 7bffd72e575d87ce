# Copy to .github/workflows/benchmarks.yml. It measures the runner's roof, gates
# the pull request against its base, and posts both as the job summary.
name: benchmarks
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      # The checkout is a merge whose first parent is the base, which may be newer than the event's base.sha.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - name: Install Ridgeline
        run: go install github.com/ridgeline-go/ridgeline/cmd/ridgeline@latest
      - name: Measure this runner's roof
        run: ridgeline run --quick -o "$RUNNER_TEMP/results/roof"
      - name: Gate
        run: >-
          ridgeline compare --gate --git HEAD^1 --max-time 10m --format markdown
          --save "$RUNNER_TEMP/results" ./... >> "$GITHUB_STEP_SUMMARY"
      - name: Add the roof, the CPU's features and the workloads to the summary
        if: ${{ !cancelled() }}
        working-directory: ${{ runner.temp }}/results
        run: |
          files=(roof/bench.txt)
          if [ -s head.txt ]; then files+=(head.txt); fi
          ridgeline report --format markdown "${files[@]}" >> "$GITHUB_STEP_SUMMARY"
