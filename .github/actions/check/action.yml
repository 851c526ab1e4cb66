name: Portico check
description: Lints an MCP server, or says what Portico would do with it once it is deployed.

inputs:
  target:
    description: A saved tools/list, or the URL of a running server. Give this or `command`.
  command:
    description: The shell command that starts a stdio server.
  rules:
    description: The rule set, without `remote`. Pinned, a new rule cannot fail an unchanged server.
    default: openai@1
  vertical:
    description: The team's vertical. Names are then checked with its prefix.
  header:
    description: 'Headers for the server at `target`, one "Name: value" a line.'
  remote:
    description: The URL of the running Portico. With it, the job fails if a tool would newly be withheld, or a call that works today would not.
  token:
    description: The team's token for `remote`. One that may only read will do.
  sarif:
    description: A file to write the findings to, for code scanning.
  portico:
    description: A portico binary to use. Without one, it is built from this action's commit and cached.

runs:
  using: composite
  steps:
    - id: source
      if: inputs.portico == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh" key >>"$GITHUB_OUTPUT"'

    # Saved at once: actions/cache would save only after a check that passes.
    - id: cache
      if: inputs.portico == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/portico/bin
        key: portico-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}
    - if: inputs.portico == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh" build "$RUNNER_TEMP/portico"'
    - if: inputs.portico == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/portico/bin
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - shell: bash
      run: '"$GITHUB_ACTION_PATH/check.sh"'
      env:
        PORTICO: ${{ inputs.portico || format('{0}/portico/bin/portico', runner.temp) }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_VERTICAL: ${{ inputs.vertical }}
        INPUT_HEADER: ${{ inputs.header }}
        INPUT_REMOTE: ${{ inputs.remote }}
        INPUT_SARIF: ${{ inputs.sarif }}
        PORTICO_TOKEN: ${{ inputs.token }}
