# Add to .gitlab-ci.yml. Four workers share a merge request's benchmarks, and `verdict` gates it.
.ridgeline:
  image: golang:1.26
  before_script:
    - go install github.com/ridgeline-go/ridgeline/cmd/ridgeline@latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"

shard:
  extends: .ridgeline
  parallel: 4
  script:
    # A pipeline of the merged result has the target's commit. Any other has the branch as it is.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git fetch --depth=1 origin "$base"
    - ridgeline compare --git "$base" --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --save "shards/$CI_NODE_INDEX" ./...
  artifacts:
    paths: [shards/]

verdict:
  extends: .ridgeline
  needs: [shard]
  script:
    - ridgeline compare --gate --merge shards/*
