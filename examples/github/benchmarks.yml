# Copy to .github/workflows/benchmarks.yml. It gates each pull request against its base, and
# keeps a run of each commit on main, from which it posts the trend. Both go to the job summary.
name: benchmarks
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  gate:
    if: github.event_name == 'pull_request'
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

  trend:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # One at a time, so that each starts from the history that the last one saved.
    concurrency: benchmark-history
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - name: Install Ridgeline
        run: go install github.com/ridgeline-go/ridgeline/cmd/ridgeline@latest
      # A cache cannot be changed, so each job restores the newest and saves a new one.
      # GitHub drops a cache that is unused for a week; the artifact below is the copy to restore from.
      - uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/history
          key: benchmark-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: benchmark-history-
      - name: Run this commit's benchmarks
        run: |
          mkdir -p "$RUNNER_TEMP/history"
          name=$(printf '%06d-%.9s.txt' "$GITHUB_RUN_NUMBER" "$GITHUB_SHA")
          ridgeline bench ./... | gzip > "$RUNNER_TEMP/history/$name.gz"
        shell: bash # which makes the pipe fail if ridgeline does
      - name: Post the trend
        working-directory: ${{ runner.temp }}/history
        run: |
          ridgeline compare --trend --format markdown -- *.txt.gz >> "$GITHUB_STEP_SUMMARY"
          ridgeline compare --trend -o trend.html -- *.txt.gz
      - uses: actions/upload-artifact@v4
        with:
          name: benchmark-history
          path: ${{ runner.temp }}/history
