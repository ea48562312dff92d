name: promptwire audit
description: Fails a pull request that stops an instruction from reaching a coding agent.
inputs:
  base:
    description: The commit to compare with. The checkout needs its history.
    default: ${{ github.event.pull_request.base.sha }}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        BASE: ${{ inputs.base }}
      run: |
        python3 -m venv "$RUNNER_TEMP/promptwire"
        "$RUNNER_TEMP/promptwire/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        audit=("$RUNNER_TEMP/promptwire/bin/promptwire" audit --base "$BASE")
        "${audit[@]}" --format markdown >>"$GITHUB_STEP_SUMMARY" || [ $? = 1 ]
        "${audit[@]}" --format github
