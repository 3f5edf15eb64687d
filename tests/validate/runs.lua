-- Running the program, and reading what it leaves.
local runs = {}

local program = ("'%s'"):format(os.getenv "BRINE_PROGRAM" or "brine")

-- Returns whether it succeeded, and all that it printed.
function runs.shell(command)
    local spelt = (" " .. command):gsub(" brine ", " " .. program .. " ")
    local pipe = assert(io.popen(("(%s) 2>&1"):format(spelt)))
    local output = pipe:read "a"
    return pipe:close() == true, output
end

function runs.must(command)
    local ok, output = runs.shell(command)
    return ok and output or error(command .. ": " .. output)
end

-- Returns its whole path, since a script's own are taken from where the script is.
function runs.write_file(name, text)
    local file <close> = assert(io.open(name, "w"))
    file:write(text)
    return runs.must "pwd":sub(1, -2) .. "/" .. name
end

-- In a new folder, within the current one.
function runs.write_graph(name, body)
    runs.must(("rm -rf %s && mkdir %s"):format(name, name))
    local file <close> = assert(io.open(name .. "/graph.lua", "w"))
    file:write('local b = require "brine"\n', body)
    return name .. "/graph.lua"
end

function runs.read_table(path)
    local rows, names = {}, nil
    for line in io.lines(path) do
        local row = {}
        for cell in (line .. ","):gmatch "([^,]*)," do
            row[#row + 1] = tonumber(cell) or cell ~= "" and cell
            row[names and names[#row] or #row] = row[#row]
        end
        names, rows[#rows + 1] = names or row, names and row
    end
    return rows
end

-- Of every frame's state, by its digest, and of all the stored points.
function runs.checksums(cache)
    return runs.must(("cd %s; { grep -h ^part */frame.*.txt | cut -d' ' -f2; "
        .. "find . -name '*.points*' | sort | xargs -r cat; } | cksum"):format(cache))
end

-- The same bytes from one run, and from two on other numbers of threads.
function runs.resumes(graph, last)
    local folder = graph:match "^[^/]+"
    local sim = "brine sim %s --cache %s/%s --frame %d --threads %d"
    runs.must(sim:format(graph, folder, "whole", last, 2))
    runs.must(sim:format(graph, folder, "broken", last // 2, 1))
    runs.must(sim:format(graph, folder, "broken", last, 3))
    return runs.checksums(folder .. "/whole") == runs.checksums(folder .. "/broken")
end

return runs
