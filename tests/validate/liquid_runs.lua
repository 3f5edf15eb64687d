-- Runs of the program: partitions, mishaps, and what the cache does about them.
local cases = require "cases"
local runs = require "runs"

local pick = cases.pick
local shell, must, write_graph = runs.shell, runs.must, runs.write_graph
local read_table, checksums = runs.read_table, runs.checksums

local frames = pick(12, 48)
local splash = ([[
local ball = b.sphere { radius = 0.15 }
    :transform { keys = { { time = 0, translate = { 0.9, 0.5, 0.25 } },
        { time = 1, translate = { 0, -0.5, 0.25 } } } }
local water = b.liquid {
    initial = b.box { size = { 0.8, 1, 2 } },
        domain = b.box { size = { 1, 1, 0.5 }, center = { 0.5, 0.5, 0.25 } },
    collider = ball, voxel = %g, gravity = { 0, -b.param("g", 9.81), 0 }, tolerance = 1e-6,
    force = { 0, b.param("blast", 0) * b.greater(b.time(), 0.2), 0 },
}
return { surface = water:offset(b.param("offset", 0)), particles = water.particles,
         scene = { camera = { fov = b.param("fov", 50) } } }
]]):format(pick(1 / 24, 1 / 48))

local function sim(graph, cache, flags)
    return ("brine sim %s --cache %s --frame %d %s"):format(graph, cache, frames, flags or "")
end

cases.add("partitions", function()
    local graph = write_graph("partitions", splash)
    local tables = {}
    for count = 1, pick(2, 3) do
        must(sim(graph, "partitions/" .. count,
            ("--partitions %d --stats partitions/%d.csv"):format(count, count)))
        tables[count] = read_table(("partitions/%d.csv"):format(count))
    end
    for count = 2, #tables do
        local one, many, name = tables[1], tables[count], count .. "_partitions_"
        cases.check_share(name .. "kinetic_energy_at_frame_4", many[4].kinetic_energy, one[4].kinetic_energy,
            1e-4)
        cases.check_share(name .. "particles_at_frame_4", many[4].particles, one[4].particles, 1e-3)
        cases.check_share(name .. "final_volume", many[frames].volume, one[frames].volume, 0.01)
    end
    local values = {}
    for count = 1, 2 do
        local points = "seq -f '%g 0.2 0.25' 0.3 0.01 0.7"
        local output = must(("%s | brine sample %s --frame 4 --cache partitions/%d")
            :format(points, graph, count))
        values[count] = {}
        for value in output:gmatch "\n([-%d.e]+)" do
            table.insert(values[count], tonumber(value))
        end
    end
    local worst = #values[1] == 41 and 0 or math.huge
    for index, value in ipairs(values[1]) do
        worst = math.max(worst, math.abs(value - values[2][index]))
    end
    cases.check("2_partitions_surface_difference_m", worst, 0, 1e-4)
end)

cases.add("resume", function()
    local graph = write_graph("resume", splash)
    must(sim(graph, "resume/whole", "--threads 2"))
    local whole, kills = checksums "resume/whole", 0
    while not shell(("timeout --foreground -s KILL %g %s"):format(0.05 * 1.3 ^ kills,
        sim(graph, "resume/killed", "--threads 1"))) do
        kills = kills + 1
        assert(kills < 500)
    end
    cases.check_that("killed_runs_resume_to_the_same_bits", kills > 0 and checksums "resume/killed" == whole)

    must(("brine sim %s --cache resume/full --frame 3"):format(graph))
    local ok, output = shell("ulimit -f 64; " .. sim(graph, "resume/full"))
    cases.check_that("full_disk_stops_with_its_cause", not ok and output:find "frame 4: .*too large"
        and not must "ls resume/full/*":find "0004")
    must(sim(graph, "resume/full"))
    cases.check_that("full_disk_resumes_to_the_same_bits", checksums "resume/full" == whole)

    for _, file in ipairs { "0005.points", "0007.vdb", "0009.txt" } do
        must(("printf spoilt | dd of=$(ls resume/full/*/frame.%s) bs=1 seek=60 conv=notrunc"):format(file))
    end
    local _, warnings = must(sim(graph, "resume/full")):gsub("frame %d is damaged", "")
    cases.check("damaged_frames_noticed", warnings, 3, 0)
    cases.check_that("damaged_frames_mended_to_the_same_bits", checksums "resume/full" == whole)

    local one = sim(graph, "resume/shared", "--threads 1")
    must(("%s & %s && wait $!"):format(one, one))
    cases.check_that("two_processes_share_a_cache", checksums "resume/shared" == whole)
end)

cases.add("staleness", function()
    local graph = write_graph("staleness", splash)
    local function files_after(flags)
        must(("brine sim %s --frame 3 %s"):format(graph, flags))
        return must "stat -c '%n %i %y' staleness/cache/*/frame.*"
    end
    local first = files_after ""
    cases.check_that("a_look_change_simulates_nothing", files_after "--set offset=0.1 --set fov=30" == first)
    cases.check_that("an_input_change_simulates_again", #files_after "--set g=5" > 1.9 * #first)
end)

cases.add("divergence", function()
    local graph = write_graph("divergence", splash)
    local ok, output = shell(sim(graph, "divergence/cache", "--set blast=1e12 --stats divergence/stats.csv"))
    cases.check_that("divergence_names_its_frame_and_cause",
        not ok and output:find "frame 6: the solve has diverged: %a")
    cases.check("frames_kept_before_divergence", #read_table "divergence/stats.csv", 5, 0)
end)

-- It crosses over ten voxels in each substep, and hits a wall.
cases.add("fast_jet", function()
    local speed, radius, voxel = 12, 0.15, pick(0.05, 0.025)
    local graph = write_graph("fast_jet", ([[
        local nozzle = b.capsule { from = { -1, 1, 0 }, to = { 0.1, 1, 0 }, radius = %g }
        local tank = b.box { size = { 2, 2, 1 }, center = { 1, 1, 0 } }
        local water = b.liquid { emitter = nozzle:with_channel("velocity", { %g, 0, 0 }), domain = tank,
                                 voxel = %g, max_substeps = 1 }
        return { surface = water, outside = water.particles:cull { where = -tank:as_scalar() + 1e-3 } }
    ]]):format(radius, speed, voxel))
    local output = must(("brine sim %s --frame 25 --stats fast_jet/stats.csv"):format(graph))
    local rows = read_table "fast_jet/stats.csv"
    cases.check_that("fast_jet_warns", output:find "warning: .*max_substeps")
    cases.check_share("fast_jet_volume", rows[25].volume - rows[1].volume, math.pi * radius ^ 2 * speed, 0.03)
    must(("brine bake %s --frame 25 --output outside -o fast_jet/out.csv"):format(graph))
    output = must "wc -l < fast_jet/out.csv"
    cases.check("fast_jet_particles_outside_the_tank", tonumber(output:match "(%d+)%s*$") - 1, 0, 0)
end)
