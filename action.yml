name: Ridgeline
description: Gate a pull request on its Go benchmarks, and keep the history of a branch.
inputs:
  packages:
    description: The packages, one on each line. The default is those of .ridgeline.yml, or else ./...
  flags:
    description: More flags for `ridgeline compare`, or on a push for `ridgeline bench`. Put one on each line, as --name=value.
  base:
    description: The commit to compare with. The default is the pull request's base.
  shard:
    description: This job's share of the work, as I/N.
  merge:
    description: Set it to true in the job that judges the shards.
    default: "false"
  name:
    description: The name of the results, for a workflow that has more than one gate.
    default: ridgeline
  working-directory:
    description: Where to run.
    default: .
  go-version:
    description: The Go to set up. The default is the stable one, or the job's own if it has checked the repository out.
outputs:
  results:
    description: The folder with the texts and the summary.
    value: ${{ steps.look.outputs.results }}
runs:
  using: composite
  # Every input goes through the environment, so that none is ever read as a command.
  steps:
    - id: look
      name: Look at the workspace
      shell: bash
      env:
        DIRECTORY: ${{ inputs.working-directory }}
        SHARD: ${{ inputs.shard }}
      run: bash "$GITHUB_ACTION_PATH/action/look.sh"
    - if: steps.look.outputs.is-empty == 'true' && inputs.merge != 'true'
      uses: actions/checkout@v6
      with:
        fetch-depth: 2
        # A pull request runs a stranger's code, and needs the token later only to fetch another base.
        persist-credentials: ${{ github.event_name != 'pull_request' || inputs.base != '' }}
    - if: steps.look.outputs.is-empty == 'true' || inputs.go-version != ''
      uses: actions/setup-go@v6
      with:
        go-version: ${{ inputs.go-version || 'stable' }}
        cache: false
    - id: caches
      name: Find Go's caches
      shell: bash
      run: printf 'build=%s\nmodules=%s\n' "$(go env GOCACHE)" "$(go env GOMODCACHE)" >>"$GITHUB_OUTPUT"
    - if: steps.look.outputs.is-empty == 'true'
      uses: actions/cache@v5
      with:
        path: |
          ${{ steps.caches.outputs.build }}
          ${{ steps.caches.outputs.modules }}
        key: ridgeline-${{ runner.os }}-${{ runner.arch }}-${{ inputs.merge }}-${{ github.sha }}
        restore-keys: ridgeline-${{ runner.os }}-${{ runner.arch }}-${{ inputs.merge }}-
    - name: Build Ridgeline
      shell: bash
      env:
        GOTOOLCHAIN: auto
        GOWORK: "off"
        GOFLAGS: -buildvcs=false
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/ridgeline-bin/" ./cmd/ridgeline
    - if: inputs.merge == 'true'
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ steps.look.outputs.results }}/shards
    - name: Run the benchmarks
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        RESULTS: ${{ steps.look.outputs.results }}
        PACKAGES: ${{ inputs.packages }}
        FLAGS: ${{ inputs.flags }}
        BASE: ${{ inputs.base }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
        NAME: ${{ inputs.name }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
    - if: ${{ !cancelled() && steps.look.outputs.results != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}${{ steps.look.outputs.suffix }}
        path: ${{ steps.look.outputs.results }}
        overwrite: true
        if-no-files-found: ignore
