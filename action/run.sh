#!/usr/bin/env bash
# The action's main step: it gates a change, judges shards, or adds to a branch's history.
set -euo pipefail
export PATH=$RUNNER_TEMP/ridgeline-bin:$PATH

: "${RESULTS:?} ${PACKAGES=} ${FLAGS=}"

# Each line of an input is one argument, as it stands.
flags=() packages=()
while read -r line; do [[ -z $line ]] || flags+=("$line"); done <<<"${FLAGS//$'\r'/}"
while read -r line; do [[ -z $line ]] || packages+=("$line"); done <<<"${PACKAGES//$'\r'/}"

fail() {
	echo "$1" >&2
	exit 2
}

has_commit() { git cat-file -e "$1^{commit}" 2>/dev/null; }

unshallow() {
	[[ $(git rev-parse --is-shallow-repository) == false ]] || git fetch -q --no-tags --unshallow origin "$(git rev-parse HEAD)"
}

# fetch prints the hash of a commit, a branch or a tag. A clone that is whole stays so.
fetch() {
	git rev-parse -q --verify --end-of-options "$1^{commit}" && return
	local depth=--depth=1
	[[ $(git rev-parse --is-shallow-repository) == true ]] || depth=--quiet
	git fetch -q --no-tags "$depth" -- origin "${1#origin/}" || fail "The base $1 cannot be fetched."
	git rev-parse 'FETCH_HEAD^{commit}'
}

find_base() {
	if [[ -n $BASE$QUEUE_BASE ]]; then
		fetch "${BASE:-$QUEUE_BASE}"
		return
	fi
	[[ -n $PULL_HEAD ]] || fail "A $GITHUB_EVENT_NAME event has no base. Give the action one."
	# A shallow clone hides a commit's parents from every other command.
	local parents base
	parents=$(git cat-file commit HEAD | sed -n -e '/^$/q' -e 's/^parent //p')
	if [[ $parents == *$'\n'$PULL_HEAD ]]; then
		# It is GitHub's trial merge, whose first parent can be newer than the event's base.
		fetch "${parents%%$'\n'*}"
		return
	fi
	unshallow
	git merge-base --is-ancestor "$PULL_HEAD" HEAD 2>/dev/null || fail "The checkout does not have the pull request's commits."
	base=$(fetch "$PULL_BASE") || exit
	git merge-base HEAD "$base"
}

# on_packages runs a command of Ridgeline's with the inputs. A settings file has its own default for the packages.
on_packages() {
	local top arguments=("$@" ${flags[@]+"${flags[@]}"} -- ${packages[@]+"${packages[@]}"})
	top=$(git rev-parse --show-toplevel)
	[[ ${#packages[@]} != 0 || -e $top/.ridgeline.yml || -e $top/.ridgeline.yaml ]] || arguments+=(./...)
	ridgeline "${arguments[@]}"
}

gate() {
	local base
	base=$(find_base) || exit 2
	on_packages compare --gate --git "$base" ${SHARD:+--shard "$SHARD"} \
		--save "$RESULTS" -o "$RESULTS/summary.md" --annotations "$RESULTS/annotations.txt"
}

merge() {
	local shards=("$RESULTS"/shards/*/)
	# A lone artifact is unpacked without a folder of its own.
	[[ ! -e $RESULTS/shards/base.txt ]] || shards=("$RESULTS/shards")
	[[ -d ${shards[0]} ]] || fail "No shard has saved its results."
	ridgeline compare --gate --merge -o "$RESULTS/summary.md" ${flags[@]+"${flags[@]}"} -- "${shards[@]}"
}

# The history is a git note on each commit. Jobs may add theirs in any order and at the same time, so none has to wait or be cancelled.
notes=refs/notes/$NAME

fetch_notes() {
	if git ls-remote --exit-code origin "$notes" >/dev/null; then git fetch -q --no-tags origin "+$notes:$notes"; fi
}

keep() {
	local commit=$1 text attempt
	text=$(git hash-object -w "$2")
	for attempt in 1 2 3 4 5 6; do
		fetch_notes
		git -c user.name=ridgeline -c user.email=ridgeline@localhost notes --ref "$notes" add -f -C "$text" "$commit"
		if git push -q origin "$notes"; then return; fi
		sleep "$((RANDOM % attempt))"
	done
	fail "The history cannot be pushed to $notes. The job needs the permission contents: write."
}

history() {
	local head commit commits status=0 runs=()
	head=$(git rev-parse HEAD)
	unshallow
	fetch_notes
	commits=$head
	if has_commit "$BEFORE" && git merge-base --is-ancestor "$BEFORE" "$head"; then
		commits=$(git rev-list --first-parent --reverse "$BEFORE..$head")
	fi
	for commit in $commits; do
		if git notes --ref "$notes" list "$commit" >/dev/null 2>&1; then continue; fi
		[[ $commit == "$(git rev-parse HEAD)" ]] || git checkout -q --detach "$commit"
		rm -f "$RESULTS/bench.txt"
		on_packages bench -o "$RESULTS/bench.txt" || status=$?
		[[ ! -s $RESULTS/bench.txt ]] || keep "$commit" "$RESULTS/bench.txt"
	done
	[[ $head == "$(git rev-parse HEAD)" ]] || git checkout -q --detach "$head"
	mkdir -p "$RESULTS/history"
	for commit in $(git rev-list --first-parent --reverse --max-count=200 "$head"); do
		if text=$(git notes --ref "$notes" list "$commit" 2>/dev/null); then
			git cat-file blob "$text" >"$RESULTS/history/$commit.txt"
			runs+=("${commit:0:9}=$RESULTS/history/$commit.txt")
		fi
	done
	((${#runs[@]})) || fail "There is no run to draw a trend from."
	ridgeline compare --trend -o "$RESULTS/summary.md" "${runs[@]}"
	ridgeline compare --trend -o "$RESULTS/trend.html" "${runs[@]}"
	return "$status"
}

# The log quotes the benchmarks, and nothing in it may be taken for a command.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
set +e
(
	set -e
	if [[ $MERGE == true ]]; then
		merge
	elif [[ $GITHUB_EVENT_NAME == push && -z $BASE ]]; then
		history
	else
		gate
	fi
) 2>&1 | tee "$RESULTS/log.txt"
status=${PIPESTATUS[0]}
set -e
printf '\n::%s::\n' "$token"

[[ ! -e $RESULTS/annotations.txt ]] || cat "$RESULTS/annotations.txt"
{
	if ((status > 1)); then
		printf 'Ridgeline could not answer. Its log ends:\n\n'
		tail -n 20 "$RESULTS/log.txt" | tr '\r' ' ' | sed 's/^/    /'
		echo
	fi
	# GitHub drops a summary of over 1 MiB. The artifact has all of it.
	[[ ! -e $RESULTS/summary.md ]] || LC_ALL=C awk '(bytes += length + 1) < 900000' "$RESULTS/summary.md"
} >>"$GITHUB_STEP_SUMMARY"
exit "$status"
