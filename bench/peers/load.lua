-- For wrk with one thread: posts the lines of the file BODIES in turn, and counts the statuses.
-- With PAUSE, each connection waits about that many milliseconds between its requests.
local requests, sent, thread = {}, 0, nil
local pause = tonumber(os.getenv("PAUSE"))
statuses = {}

function setup(own) thread = own end

function init()
  for body in io.lines(os.getenv("BODIES")) do
    requests[#requests + 1] = wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

if pause > 0 then
  function delay() return math.random(0, 2 * pause) end
end

function response(status)
  statuses[tostring(status)] = (statuses[tostring(status)] or 0) + 1
end

function done(summary)
  local counts, errors = {}, summary.errors
  for status, count in pairs(thread:get("statuses")) do
    counts[#counts + 1] = string.format('"%s":%d', status, count)
  end
  print(string.format('{"seconds":%f,"lost":%d,"statuses":{%s}}', summary.duration / 1e6,
    errors.connect + errors.read + errors.write + errors.timeout, table.concat(counts, ",")))
end
