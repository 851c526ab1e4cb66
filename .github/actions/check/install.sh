#!/usr/bin/env bash
# `key` prints a cache key for the sources around this action; `build DIR` installs them in DIR/bin.
set -euo pipefail
cd "$(dirname "$0")/../../.."

case $1 in
key)
  # The runner unpacks an action without its .git, and a ref such as `main` moves.
  hash=$(find Cargo.toml Cargo.lock cli core functions -type f -print0 |
    LC_ALL=C sort -z | xargs -0 shasum -a 256 | shasum -a 256)
  echo "key=${hash%% *}"
  ;;
build)
  version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
  rustup toolchain install "$version" --profile minimal --no-self-update
  cargo "+$version" install --locked --path cli --root "$2"
  ;;
esac
