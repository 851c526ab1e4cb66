# Shows what the bundle would change for hosts, and then deploys it to one stack.
name: Portico deploy

on:
  workflow_call:
    inputs:
      environment: {type: string, required: true}
      config-env: {type: string, required: true}
      stack: {type: string, required: true}
      region: {type: string, required: true}

defaults:
  run:
    shell: bash

env:
  STACK: ${{ inputs.stack }}

jobs:
  rehearse:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: bundle}
      - run: tar -xf bundle.tar
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: ${{ inputs.region }}
      - name: Show what hosts would see change
        run: |
          if aws lambda get-function --function-name "$STACK-refresh" >/dev/null; then
            bin/portico rehearse --stack "$STACK" | sed 's/^/    /' | tee "$GITHUB_STEP_SUMMARY"
          fi

  deploy:
    needs: rehearse
    runs-on: ubuntu-latest
    environment: ${{ inputs.environment }}
    steps:
      - uses: actions/download-artifact@v4
        with: {name: bundle}
      - run: tar -xf bundle.tar
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: ${{ inputs.region }}
      - run: sam deploy --template dist/template.yaml --config-env "$CONFIG_ENV"
        env:
          CONFIG_ENV: ${{ inputs.config-env }}
      - run: bin/portico doctor --stack "$STACK"
