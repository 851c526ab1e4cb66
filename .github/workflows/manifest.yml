# Keeps version-manifest.json current. The next deploy builds it into the dashboard.
name: Version manifest

on:
  push:
    branches: [main]
    tags: ["*@v*"]
  delete:
  workflow_dispatch:

permissions:
  contents: write

concurrency: version-manifest

jobs:
  manifest:
    if: github.event_name != 'delete' || github.event.ref_type == 'tag'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # A tag is compared with the branch, not with its own commit.
          ref: main
          fetch-depth: 0
      - uses: Swatinem/rust-cache@v2
      - run: cargo run --locked --bin portico -- manifest
      # A push with the job's own token starts no workflow, so this cannot loop.
      - name: Commit it, if more than its time and commit changed
        run: |
          git add version-manifest.json
          if git diff --cached -I '"generatedAt"' -I '"gitCommit"' | grep '^@@' >/dev/null; then
            git config user.name "github-actions[bot]"
            git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
            git commit --message "Update the version manifest"
            git pull --rebase origin main
            git push origin HEAD:main
          fi
