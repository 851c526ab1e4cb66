# Checks a pull request, and deploys main: first to staging, then to production.
#
# Set the repository's variable AWS_ROLE_ARN to a role that trusts its OIDC tokens. To approve each
# deploy after reading its rehearsal, give the environment `production` a required reviewer.
name: Portico

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: portico-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # Raise it to upgrade. Once there is a Cargo.toml, that decides instead.
  PORTICO_VERSION: "@VERSION@"
  PORTICO_REPOSITORY: @REPOSITORY@

jobs:
  bundle:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - name: Download Portico and its functions
        if: hashFiles('Cargo.toml') == ''
        run: |
          release=${PORTICO_REPOSITORY:?set this variable to the URL of the Portico repository}/releases/download/v$PORTICO_VERSION
          archive=portico-x86_64-unknown-linux-gnu.tar.gz
          curl --fail --silent --show-error --location --remote-name-all "$release/$archive" "$release/SHA256SUMS"
          sha256sum --check --ignore-missing SHA256SUMS
          mkdir bin
          tar -xzf "$archive" -C bin

      - if: hashFiles('Cargo.toml') != ''
        uses: Swatinem/rust-cache@v2
      - name: Test and build Portico with our verticals
        if: hashFiles('Cargo.toml') != ''
        run: |
          cargo test --locked
          pip install cargo-lambda
          cargo lambda build --release --locked
          mkdir bin
          for built in target/lambda/*; do cp "$built/bootstrap" "bin/${built##*/}"; done

      - run: bin/portico bundle
      - run: sam validate --lint --template dist/template.yaml
        env:
          AWS_REGION: eu-central-1
      # As an archive, since an artifact's files lose their permissions.
      - run: tar -cf bundle.tar bin/portico dist
      - uses: actions/upload-artifact@v4
        with:
          name: bundle
          path: bundle.tar

  # Each stack's name and region are also in samconfig.toml.
  staging:
    if: github.event_name == 'push'
    needs: bundle
    permissions: {contents: read, id-token: write}
    uses: ./.github/workflows/portico-deploy.yml
    with: {environment: staging, config-env: staging, stack: portico-staging, region: eu-central-1}

  production:
    needs: staging
    permissions: {contents: read, id-token: write}
    uses: ./.github/workflows/portico-deploy.yml
    with: {environment: production, config-env: default, stack: portico, region: eu-central-1}
