#!/usr/bin/env bash
# Runs `portico check`, and `portico diff` against the published release. Exits with the worse code.
set -euo pipefail

fail() {
  echo "::error::$1"
  exit 2
}

server=()
while IFS= read -r header; do
  [[ -z $header ]] || server+=(--header "$header")
done <<<"${INPUT_HEADER:-}"

if [[ -n ${INPUT_TARGET:-} && -z ${INPUT_COMMAND:-} ]]; then
  server+=("$INPUT_TARGET")
elif [[ -n ${INPUT_COMMAND:-} && -z ${INPUT_TARGET:-} ]]; then
  server+=(-- bash -c "$INPUT_COMMAND")
else
  fail "Give either target or command."
fi
[[ -z ${INPUT_REMOTE:-} || -n ${INPUT_VERTICAL:-} ]] || fail "With remote, give vertical too."

check=("$PORTICO" check --rules "${INPUT_RULES:-openai@1}")
[[ -z ${INPUT_VERTICAL:-} ]] || check+=(--vertical "$INPUT_VERTICAL")

worst=0
run() {
  local code=0
  "$@" || code=$?
  ((code <= worst)) || worst=$code
}

run "${check[@]}" --format github "${server[@]}"
if [[ -n ${INPUT_SARIF:-} ]] && ((worst < 2)); then
  run "${check[@]}" --format sarif "${server[@]}" >"$INPUT_SARIF"
fi

if [[ -n ${INPUT_REMOTE:-} ]] && ((worst < 2)); then
  findings=$worst
  worst=0
  # A diff quotes the server's text, which must not pass for a workflow command.
  pause=portico-$RANDOM$RANDOM$RANDOM
  echo "::stop-commands::$pause"
  run "$PORTICO" diff --remote "$INPUT_REMOTE" "$INPUT_VERTICAL@published" "${server[@]}"
  echo "::$pause::"
  ((worst != 1)) || echo "::error::This breaks the published release of $INPUT_VERTICAL; the log says how."
  ((findings <= worst)) || worst=$findings
fi
exit "$worst"
