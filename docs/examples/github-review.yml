# A review of each pull request. Make "review" the required check. docs/trust.md gives the reasons.
name: guardprobe review

on: pull_request

permissions: {}

jobs:
  # This job runs the change's code. It has no secret, and a token that can only read.
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # That file has one finding's id on each line, with a reason after it.
      - name: Read the approvals from the target branch
        id: approved
        run: |
          ids=$(git show "origin/$GITHUB_BASE_REF:.github/guardprobe/approved" | grep -oE '^[0-9a-f]{12}' | paste -sd, -) || true
          echo "ids=$ids" >>"$GITHUB_OUTPUT"
      - name: Install bubblewrap
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The sandbox has no network, so fetch the dependencies here, in a way that runs none of the change's code.
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go mod download
      - id: guardprobe
        uses: guardprobe/guardprobe/.github/actions/guardprobe@main # Pin a commit.
        with:
          # With agreed examples on a protected branch, add --acceptance=origin/agreed.
          args: |
            --sandbox
            --approve=${{ steps.approved.outputs.ids }}
      - if: ${{ !cancelled() && steps.guardprobe.outputs.folder }}
        uses: actions/upload-artifact@v4
        with:
          name: guardprobe-report
          path: ${{ steps.guardprobe.outputs.folder }}
          overwrite: true

  # This job may write. It runs nothing of the change's, and handles the report as data.
  publish:
    needs: review
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: guardprobe-report
          path: ${{ runner.temp }}/report
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/report/report.sarif
          category: guardprobe
