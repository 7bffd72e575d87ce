#!/usr/bin/env bash
# Tells the action's later steps what the job has done so far.
set -euo pipefail

if [[ $GITHUB_EVENT_NAME == pull_request_target ]]; then
	echo "::error::Use pull_request. Under pull_request_target a stranger's benchmarks would run with your secrets."
	exit 2
fi
if [[ -n $SHARD && ! $SHARD =~ ^[0-9]+/[0-9]+$ ]]; then
	echo "::error::Give the shard as I/N, such as 2/4."
	exit 2
fi
is_empty=true
if git -C "$DIRECTORY" rev-parse --git-dir >/dev/null 2>&1; then is_empty=false; fi
{
	echo "is-empty=$is_empty"
	echo "suffix=${SHARD:+-shard-${SHARD%/*}}"
	echo "results=$(mktemp -d "$RUNNER_TEMP/ridgeline-results.XXXXXX")"
} >>"$GITHUB_OUTPUT"
