-- Has wrk send a file's requests in turn. A line is a path, or a path, a tab and a JSON body.
-- luacheck: globals init request done wrk

local requests, place = {}, 0

function init(args)
  for line in io.lines(args[1]) do
    local path, body = line:match("([^\t]*)\t?(.*)")
    if body == "" then
      requests[#requests + 1] = wrk.format("GET", path)
    else
      requests[#requests + 1] = wrk.format("POST", path, { ["Content-Type"] = "application/json" }, body)
    end
  end
end

function request()
  place = place % #requests + 1
  return requests[place]
end

function done(summary, latency)
  local failures = summary.errors.status + summary.errors.timeout + summary.errors.connect
  print(summary.requests / summary.duration * 1e6 .. " " .. latency:percentile(99) .. " " .. failures)
end
