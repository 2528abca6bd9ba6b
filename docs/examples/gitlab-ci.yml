# An audit in four shards, for .gitlab-ci.yml. It reads its baseline from .guardprobe-baseline.json.
.guardprobe:
  image: golang:1.26 # It needs Go, and whatever the project's tests need.
  variables:
    GIT_DEPTH: "0"
    GUARDPROBE_CACHE: /tmp/guardprobe
    GUARDPROBE_VERSION: main # Pin a tag or a commit.
  before_script:
    - go install "github.com/guardprobe/guardprobe/cmd/guardprobe@$GUARDPROBE_VERSION"

guardprobe-shard:
  extends: .guardprobe
  parallel: 4
  # GitLab takes caches and artifacts only from the checkout, where they would change the tree that is measured.
  # So the witnesses move out before the run, and come back with the report after it.
  cache:
    key: guardprobe-$CI_NODE_INDEX-of-$CI_NODE_TOTAL
    paths: [.guardprobe-witnesses/]
  script:
    - |
      witnesses=$GUARDPROBE_CACHE/guardprobe-v1/witnesses
      mkdir -p .guardprobe-witnesses "${witnesses%/*}"
      rm -rf "$witnesses"
      mv .guardprobe-witnesses "$witnesses"
      report=$(mktemp -d)/shard-$CI_NODE_INDEX.json
      code=0
      guardprobe audit --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --baseline .guardprobe-baseline.json --json "$report" || code=$?
      case $code in 0 | 1 | 3) ;; *) exit "$code" ;; esac
      mv "$witnesses" .guardprobe-witnesses
      mkdir -p guardprobe-shards
      mv "$report" guardprobe-shards/
  artifacts:
    paths: [guardprobe-shards/]
    expire_in: 1 day

guardprobe:
  extends: .guardprobe
  needs: [guardprobe-shard]
  script:
    - guardprobe merge guardprobe-shards/*.json --junit guardprobe.xml --html guardprobe.html
  artifacts:
    when: always
    paths: [guardprobe.html]
    reports:
      junit: guardprobe.xml
