name: invcheck
description: Check Ansible inventories and everything that names a group
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: Inventories and playbooks to check, one a line. With none, the whole project.
  format:
    description: text, json, sarif, github, gitlab or junit.
    default: github
  output:
    description: A file for the report. The log then gets the text form.
  severity:
    description: The lowest severity shown (error, warning or note).
    default: warning
  fail-on:
    description: The lowest severity that fails the step.
    default: error
  baseline:
    description: A file made by --write-baseline. Its findings are not reported.
  whole-project:
    description: Set to true to report every finding on a pull request too, not only those that it brings.
    default: 'false'

runs:
  using: composite
  steps:
    # Inputs go through the environment, so that no shell reads them as code.
    - shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_SEVERITY: ${{ inputs.severity }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_WHOLE_PROJECT: ${{ inputs.whole-project }}
        BASE_SHA: ${{ github.event.pull_request.base.sha }}
      run: bash "$GITHUB_ACTION_PATH/.ci/action-step"
