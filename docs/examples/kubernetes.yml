# An audit in four shards, and the job that merges them. It needs Kubernetes 1.33, and a volume that several pods
# can write to. Fill in the ConfigMap, then:
#
#   kubectl apply -f kubernetes.yml
#   kubectl wait --for=condition=complete --timeout=1h job/guardprobe-shards
#   kubectl patch job/guardprobe-merge -p '{"spec": {"suspend": false}}'
#   kubectl logs -f --pod-running-timeout=5m job/guardprobe-merge    # That job fails unless the audit passes.
apiVersion: v1
kind: ConfigMap
metadata:
  name: guardprobe
data:
  REPOSITORY: https://example.com/team/project.git
  COMMIT: "0000000000000000000000000000000000000000" # Not a branch, which could move between two pods.
  GUARDPROBE_VERSION: main # Pin a tag or a commit.
  SHARDS: "4" # The same as completions.
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: guardprobe-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: guardprobe-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: shard
          image: golang:1.26 # It needs Go, git, and whatever the project's tests need.
          envFrom:
            - configMapRef: {name: guardprobe}
          command: [sh, -euc]
          # The index starts at 0 and shards at 1. Findings are a result, so they do not fail the pod.
          args:
            - |
              go install "github.com/guardprobe/guardprobe/cmd/guardprobe@$GUARDPROBE_VERSION"
              git clone -q -- "$REPOSITORY" /tmp/project
              cd /tmp/project
              git checkout -q --detach "$COMMIT"
              shard=$((JOB_COMPLETION_INDEX + 1))
              code=0
              guardprobe audit --shard "$shard/$SHARDS" --json "/reports/$COMMIT-$shard.json" || code=$?
              case $code in 0 | 1 | 3) ;; *) exit "$code" ;; esac
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 10Gi}
          volumeMounts:
            - {name: reports, mountPath: /reports}
      volumes:
        - name: reports
          persistentVolumeClaim: {claimName: guardprobe-reports}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: guardprobe-merge
spec:
  suspend: true # Resume it when the shards are complete.
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: merge
          image: golang:1.26
          envFrom:
            - configMapRef: {name: guardprobe}
          command: [sh, -euc]
          args:
            - |
              go install "github.com/guardprobe/guardprobe/cmd/guardprobe@$GUARDPROBE_VERSION"
              guardprobe merge "/reports/$COMMIT"-*.json --html "/reports/$COMMIT.html"
          volumeMounts:
            - {name: reports, mountPath: /reports}
      volumes:
        - name: reports
          persistentVolumeClaim: {claimName: guardprobe-reports}
