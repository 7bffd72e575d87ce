# Copy to .github/workflows/benchmarks.yml. Four workers share the benchmarks. Make `verdict` the required check.
name: benchmarks
on: pull_request
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: ridgeline-go/ridgeline@main
        with:
          shard: ${{ matrix.shard }}/4

  verdict:
    needs: shard
    # GitHub counts a job that it skips as passed, so this one runs whatever became of the shards.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: ridgeline-go/ridgeline@main
        with:
          merge: true
