# Copy to .github/workflows/benchmarks.yml. It gates each pull request against its base, and
# keeps a run of each commit on main, from which it posts the trend. Both go to the job summary.
name: benchmarks
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
jobs:
  gate:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: ridgeline-go/ridgeline@main

  history:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write # for refs/notes/ridgeline
    steps:
      - uses: ridgeline-go/ridgeline@main
