-- For wrk: posts $BODY, and counts the replies that hold $EXPECTED and those that do not.
-- luacheck: globals wrk setup response done right wrong
wrk.method, wrk.body = "POST", os.getenv("BODY")
wrk.headers["Accept"] = "application/json, text/event-stream"
wrk.headers["Content-Type"] = "application/json"
wrk.headers["Authorization"] = os.getenv("AUTHORIZATION")
wrk.headers["MCP-Protocol-Version"] = "2025-11-25"

local expected, worker = os.getenv("EXPECTED"), nil
right, wrong = 0, 0

function setup(thread) worker = thread end

function response(status, _, body)
  if status == 200 and body:find(expected, 1, true) then right = right + 1 else wrong = wrong + 1 end
end

function done(summary, latency)
  local lost = summary.errors.connect + summary.errors.read + summary.errors.write + summary.errors.timeout
  local p50, p99 = latency:percentile(50), latency:percentile(99)
  print(worker:get("right"), worker:get("wrong") + lost, summary.duration, p50, p99)
end
