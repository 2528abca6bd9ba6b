name: guardprobe
description: Prove that tests can fail. Findings become annotations and a job summary.

inputs:
  command:
    description: One of review, audit, run, fix and merge.
    default: review
  args:
    description: More arguments, one to a line, such as --base=origin/main. No shell reads them.
    default: ""
  shard:
    description: For audit and run, the share I/N to take. The step then fails only if it has no complete report, and merge gives the verdict.
    default: ""
  reports:
    description: For merge, the folder that holds the JSON report of each shard.
    default: ""
  archive:
    description: The path of a .tar.gz from `make dist` for the runner's platform, to use instead of building with Go.
    default: ""
  working-directory:
    description: A folder of the repository to examine.
    default: .

outputs:
  exit-code:
    description: 0 verified, 1 a finding, 2 could not run, 3 not verified.
    value: ${{ steps.run.outputs.exit-code }}
  report:
    description: The JSON report's path.
    value: ${{ steps.run.outputs.report }}
  folder:
    description: The folder, outside the checkout, with report.json, report.sarif, report.xml, report.md and report.html. A shard writes only shard-I.json.
    value: ${{ steps.run.outputs.folder }}

runs:
  using: composite
  steps:
    - name: Build guardprobe
      shell: bash
      env:
        ACTION_REF: ${{ github.action_ref }}
        INPUT_ARCHIVE: ${{ inputs.archive }}
      run: bash "$GITHUB_ACTION_PATH/build.sh"
    - name: Run guardprobe
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_REPORTS: ${{ inputs.reports }}
      run: PATH="$RUNNER_TEMP/guardprobe-bin:$PATH" bash "$GITHUB_ACTION_PATH/run.sh"
