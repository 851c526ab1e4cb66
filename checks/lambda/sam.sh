# shellcheck shell=bash

# use_sam TEMPLATE
# Puts sam and cargo-lambda on PATH. Sets RIE to the Lambda runtime emulator that comes with sam,
# and TEMPLATE_JSON to the template as JSON.
use_sam() {
  make_venv sam aws-sam-cli==1.170.0 cargo-lambda==1.9.2
  PATH=$TOOLS/sam/bin:$PATH
  export RIE=$SCRATCH/aws-lambda-rie TEMPLATE_JSON=$SCRATCH/template.json
  install "$TOOLS"/sam/lib/python*/site-packages/samcli/local/rapid/aws-lambda-rie-x86_64 "$RIE"
  python -c 'import json, sys, samcli.yamlhelper as y; json.dump(y.yaml_parse(sys.stdin.read()), sys.stdout)' \
    <"$1" >"$TEMPLATE_JSON"
}
