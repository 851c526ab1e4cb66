#!/usr/bin/env bash
# With a remote, runs `portico plan` there; without, `portico check`. Either goes in the job's summary.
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
summary=${GITHUB_STEP_SUMMARY:-/dev/null}

if [[ -n ${INPUT_REMOTE:-} ]]; then
  [[ -n ${INPUT_VERTICAL:-} ]] || fail "With remote, give vertical too."
  plan=("$PORTICO" plan --remote "$INPUT_REMOTE" --format github --summary "$summary")
  [[ -z ${INPUT_SARIF:-} ]] || plan+=(--sarif "$INPUT_SARIF")
  exec "${plan[@]}" "$INPUT_VERTICAL" "${server[@]}"
fi

check=("$PORTICO" check --rules "${INPUT_RULES:-openai@1}")
[[ -z ${INPUT_VERTICAL:-} ]] || check+=(--vertical "$INPUT_VERTICAL")

code=0
found=$("${check[@]}" --format github "${server[@]}") || code=$?
echo "$found"
((code < 2)) || exit "$code"

# Indented, a server's text is a block of code, whatever is in it.
printf '### Portico\n\n' >>"$summary"
sed -e 's/^::\([a-z]*\) .*title=\([A-Za-z_]*\)::/\1 \2: /' -e 's/%0A/ /g' -e 's/%25/%/g' \
  -e 's/^/    /' <<<"$found" >>"$summary"

if [[ -n ${INPUT_SARIF:-} ]]; then
  "${check[@]}" --format sarif "${server[@]}" >"$INPUT_SARIF" || code=$?
fi
exit "$code"
