name: Release

# Builds the `portico` binary and its functions for a tag such as v1.2.0, and attaches them to a draft
# release.
on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"
  # `init` and `new` point a company's repository here.
  PORTICO_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

jobs:
  # With no demo and no config inside: a company's comes from `portico bundle`.
  functions:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      PORTICO_DEPLOY_CONFIG: ""
    steps:
      - uses: actions/checkout@v4
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: pip install cargo-lambda==1.9.2
      - run: cargo lambda build --release --locked --no-default-features --bin mcp --bin refresh --bin dashboard --bin logs --bin sandbox
      - run: mkdir built && for folder in target/lambda/*; do cp "$folder/bootstrap" "built/${folder##*/}"; done
      - uses: actions/upload-artifact@v4
        with:
          name: functions
          path: built

  build:
    needs: functions
    strategy:
      matrix:
        include:
          - {runner: ubuntu-latest, target: x86_64-unknown-linux-gnu}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu}
          - {runner: macos-latest, target: aarch64-apple-darwin}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # Linked by zig, so that it needs glibc 2.30 and not the runner's.
      - if: runner.os == 'Linux'
        run: pip install cargo-zigbuild && cargo zigbuild --release --locked --bin portico --target "$TARGET.2.30"
      - if: runner.os != 'Linux'
        run: cargo build --release --locked --bin portico --target "$TARGET"
      - uses: actions/download-artifact@v4
        with:
          name: functions
          path: archive
      - run: cp README.md LICENSE-APACHE LICENSE-MIT "target/$TARGET/release/portico" archive
      - name: Try the binary, and its functions
        working-directory: ${{ runner.temp }}
        run: |
          PATH=$GITHUB_WORKSPACE/archive:$PATH
          portico call hotel_searchHotels '{"destination":"Berlin","checkIn":"2026-06-01","checkOut":"2026-06-04","adults":2}'
          portico init
          portico bundle
      - run: cd archive && tar -czf "../portico-$TARGET.tar.gz" -- *
      - uses: actions/upload-artifact@v4
        with:
          name: portico-${{ matrix.target }}
          path: portico-${{ matrix.target }}.tar.gz

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: portico-*
          merge-multiple: true
      - run: sha256sum ./*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes --verify-tag ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
