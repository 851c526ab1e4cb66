#!/bin/sh
# A stdio MCP server for the tests. DISCOVER says how it takes `server/discover`.

reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\r\n' "$id" "$1"; }
refuse() { printf '{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no"}}\n' "$id"; }

printf 'Starting \377 ...\n\n{"level":"info","id":1}\n'
while read -r line; do
  id=${line#*\"id\":}
  id=${id%%,*}
  case ${DISCOVER:-refuse}$line in
  refuse*server/discover*) refuse ;;
  accept*server/discover*) reply '{"supportedVersions":["2026-07-28"]}' ;;
  exit*server/discover*) exit 1 ;;
  *'"initialize"'*) reply '{"protocolVersion":"2025-06-18","serverInfo":{"name":"sh"}}' ;;
  *'"echo"'*) reply "{\"pid\":$$,\"request\":$line}" ;;
  *'"hold"'*) held=$id ;;
  *'"release"'*) reply '{"first":true}' && id=$held && reply '{"first":false}' ;;
  *notifications/cancelled*) cancelled=$line ;;
  *'"cancelled"'*) reply "${cancelled:-null}" ;;
  *'"env"'*) reply "{\"given\":\"$GIVEN\",\"ours\":\"$CARGO_MANIFEST_DIR\"}" ;;
  *'"big"'*) reply "{\"text\":\"$(printf '%5000s' x)\"}" ;;
  *'"chatty"'*) printf '{"error":{"code":11000,"message":"retrying"}}\nWorking...' && reply '{"ok":true}' ;;
  *'"ping"'*) reply '{}' ;;
  *'"block"'*) sleep 600 ;;
  *'"crash"'*) exit 3 ;;
  *'"spawn"'*)
    (trap '' TERM && exec sleep 600) &
    reply "{\"pid\":$!}"
    ;;
  esac
done
