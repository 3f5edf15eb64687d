-- Solvers across MPI ranks. See cases.lua for how to run it. Without MPI, the ranks are threads.
local cases = require "cases"
local runs = require "runs"

local pick, must = cases.pick, runs.must
local has_mpi = runs.shell "command -v mpirun" and runs.shell "brine --version | grep -q MPI"
local mpirun = "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
    .. "mpirun --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader -n %d "

local function command(graph, count, cache, flags)
    local folder = graph:match "^[^/]+"
    local launcher = has_mpi and count > 1 and mpirun:format(count) or ""
    return ("%sbrine sim %s --threads 1 --partitions %d --cache %s/%s --stats %s/%s.csv %s")
        :format(launcher, graph, has_mpi and 1 or count, folder, cache, folder, cache, flags)
end

-- Returns the statistics, and what it printed.
local function simulate(graph, count, last, cache)
    cache = cache or count
    local output = must(command(graph, count, cache, "--frame " .. last))
    return runs.read_table(("%s/%s.csv"):format(graph:match "^[^/]+", cache)), output
end

local function total(rows, name)
    local sum = 0
    for _, row in ipairs(rows) do
        sum = sum + (row[name] or 0)
    end
    return sum
end

local function points_of(graph, count, output, number)
    local folder = graph:match "^[^/]+"
    must(("brine bake %s --cache %s/%s --output %s --frame %d -o %s/points.csv")
        :format(graph, folder, count, output, number, folder))
    return runs.read_table(folder .. "/points.csv")
end

local function doubled(points)
    local seen, count = {}, 0
    for _, point in ipairs(points) do
        count, seen[point.id] = count + (seen[point.id] and 1 or 0), true
    end
    return count
end

local function front(points)
    local along = {}
    for index, point in ipairs(points) do
        along[index] = point.x
    end
    table.sort(along)
    return along[#along * 99 // 100]
end

-- Along the tank, at several heights, so that it crosses every cut within the surface's band.
local function surface_of(graph, count, number)
    local points = "for y in 0.03 0.1 0.2 0.3 0.4 0.5 0.6; do seq -f \"%g $y 0.125\" 0.01 0.007 2; done"
    local values = {}
    for value in must(("%s | brine sample %s --frame %d --cache dam/%d"):format(points, graph, number, count))
        :gmatch "\n([-%d.e]+)" do
        values[#values + 1] = tonumber(value)
    end
    return values
end

local function dam(voxel)
    return runs.write_graph("dam", ([[
return b.liquid { domain = b.box { size = { 4, 1, 0.25 }, center = { 2, 0.5, 0.125 } },
                  initial = b.box { size = { 2, 1.2, 1 } }, voxel = %g }
]]):format(voxel))
end

cases.add("dam_break", function()
    local voxel, last = pick(1 / 32, 1 / 64), pick(12, 20)
    local graph = dam(voxel)
    local one = simulate(graph, 1, last)
    local reached, surface = front(points_of(graph, 1, "surface.particles", last)), surface_of(graph, 1, 5)
    for _, count in ipairs(pick({ 4 }, { 2, 4 })) do
        local many, name = simulate(graph, count, last), count .. "_ranks_"
        local particles, worst = points_of(graph, count, "surface.particles", last), 0
        for index, value in ipairs(surface_of(graph, count, 5)) do
            worst = math.max(worst, math.abs(value - surface[index]))
        end
        cases.check_share(name .. "kinetic_energy_at_frame_4", many[4].kinetic_energy, one[4].kinetic_energy,
            1e-4)
        cases.check(name .. "worst_seam_in_voxels", #surface > 1000 and worst / voxel or 1, 0, 0.01)
        cases.check_share(name .. "final_volume", many[last].volume, one[last].volume, 0.005)
        cases.check(name .. "front", front(particles), reached, voxel)
        cases.check(name .. "particles_read_back", #particles, many[last].particles, 0)
        cases.check(name .. "particles_doubled", doubled(particles), 0, 0)
        cases.check_that(name .. "rebalanced", total(many, "rebalanced") > 0)
    end
end)

-- Nothing here depends on rounding, so every particle must be where it is on one rank.
cases.add("migration", function()
    local graph = runs.write_graph("sparks", [[
return b.particle_solver { emission = 2e3 * b.sphere {}:mask {}, voxel = 0.05,
                           velocity = { 30 * b.random {} - 8, 0, 0 }, force = { -20, 1, 0 } }
]])
    simulate(graph, 1, 12)
    local rows, expected, strays = simulate(graph, 4, 12), {}, 0
    local first, found = points_of(graph, 1, "surface", 12), points_of(graph, 4, "surface", 12)
    for _, point in ipairs(first) do
        expected[point.id] = point.x
    end
    for _, point in ipairs(found) do
        strays = strays + (expected[point.id] == point.x and 0 or 1)
    end
    cases.check("particles_on_4_ranks", #found, #first, 0)
    cases.check("particles_doubled_or_astray", doubled(found) + strays, 0, 0)
    cases.check_that("they_were_rebalanced", total(rows, "rebalanced") > 0)
end)

cases.add("states", function()
    local graph, last = runs.write_graph("splash", [[
local sea = b.ocean { wind_speed = 3, min_wavelength = 1 }
local drop = b.sphere { center = { 1, 0.7, 0 }, radius = 0.45 }:with_channel("velocity", { -3, -8, 0 })
return b.liquid {
    initial = sea | drop, guide = sea, domain = b.box { size = { 6, 5, 2.5 } }, voxel = 0.1, depth = 0.5,
        edge = 0.4,
    states = { b.spray_state {}, b.mist_state {}, b.air_state { wind = { 2, 0, 0 } },
               b.whitewater { feature_size = 0.01 } },
}
]]), pick(5, 24)
    local one = simulate(graph, 1, last)
    for _, count in ipairs(pick({ 2 }, { 2, 4 })) do
        local many, name = simulate(graph, count, last), count .. "_ranks_"
        cases.check_share(name .. "energy_of_a_splash_at_frame_3", many[3].kinetic_energy,
            one[3].kinetic_energy, 1e-3)
        cases.check_share(name .. "volume_over_the_run", total(many, "volume"), total(one, "volume"), 0.005)
        for _, state in ipairs { "spray_volume", "mist_volume", "bubbles", "foam" } do
            cases.check_share(name .. state .. "_over_the_run", total(many, state), total(one, state), 0.02)
        end
    end
end)

cases.add("viscous", function()
    local graph = runs.write_graph("honey", [[
return b.liquid { initial = b.sphere { radius = 0.3 }, collider = b.plane { center = { 0, -0.2, 0 } },
    voxel = 0.04,
                  viscosity = 0.05, surface_tension = 1, reference = b.position() }
]])
    cases.check_share("3_ranks_energy_of_honey", simulate(graph, 3, 4)[4].kinetic_energy,
        simulate(graph, 1, 4)[4].kinetic_energy, 1e-4)
end)

cases.add("second_pass", function()
    local graph = runs.write_graph("second", [[
local water = b.liquid { initial = b.box { size = { 1.6, 2, 2 } }, voxel = 1 / 16,
                         domain = b.box { size = { 3, 1.5, 0.5 }, center = { 1.5, 0.75, 0.25 } } }
return { white = b.whitewater { water, foam = 0.2, feature_size = 0.01, label = "white" },
         cork = b.buoyancy { b.sphere { radius = 0.1 }, water, density = 300, voxel = 0.05 } }
]])
    local function foam(rows)
        for index = #rows, 1, -1 do
            if rows[index].solver == "white" then
                return rows[index].foam
            end
        end
    end
    local many, output = simulate(graph, 2, 6)
    cases.check_share("foam_of_a_second_pass", foam(many), foam(simulate(graph, 1, 6)), 0.02)
    cases.check("notes_that_one_is_not_distributed", select(2, output:gsub("not distributed", "")), 1, 0)
end)

-- A tank that is long along each axis in turn must be cut across that one.
cases.add("any_axis", function()
    for axis, name in ipairs { "x", "y", "z" } do
        local graph = runs.write_graph("long", ([[
local size = { 0.5, 0.5, 0.5 }
size[%d] = 6
return b.liquid { initial = b.plane { normal = { 0.5, 0.5,
    0.5 } }:union { b.box { size = size }:offset(-0.1) },
                  domain = b.box { size = size }, voxel = 1 / 16, gravity = { -1, -1, -1 }, tolerance = 1e-6 }
]]):format(axis))
        local one, many = simulate(graph, 1, 4), simulate(graph, 3, 4)
        cases.check_share("energy_on_3_ranks_along_" .. name, many[4].kinetic_energy, one[4].kinetic_energy,
            1e-4)
        local cut = must "od -An -tu1 -j15 -N1 long/3/*/frame.0004.part1.state" -- as checkpoint.c has it
        cases.check("axis_of_the_cuts_along_" .. name, tonumber(cut), axis - 1, 0)
    end
end)

cases.add("resume", function()
    local graph, last = dam(1 / 24), 10
    local whole = simulate(graph, 3, last)
    simulate(graph, 3, 5, "broken")
    must "cp -r dam/broken dam/other"
    simulate(graph, 3, last, "broken")
    cases.check_that("resumed_to_the_same_bits", runs.checksums "dam/3" == runs.checksums "dam/broken")
    cases.check_share("resumed_on_2_ranks", simulate(graph, 2, last, "other")[7].kinetic_energy,
        whole[7].kinetic_energy, 1e-4)
    must "rm dam/3/*/frame.0010.part2.vdb"
    local _, output = simulate(graph, 3, last)
    cases.check_that("a_frame_without_a_part_is_made_again",
        output:find "frame 10 is damaged" and runs.checksums "dam/3" == runs.checksums "dam/broken")
    must "rm dam/3/*/frame.0010.txt"
    simulate(graph, 1, last, 3)
    cases.check("files_of_a_frame_made_again_on_1_rank", tonumber(must "ls dam/3/*/frame.0010.* | wc -l"), 3,
        0)
end)

-- A folder stands where the last rank must write.
cases.add("failure", function()
    local graph = dam(1 / 16)
    simulate(graph, 3, 1)
    must "cd dam/3/liquid-* && mkdir -p frame.0004.part3.vdb/taken"
    local ok, output = runs.shell("timeout 20 " .. command(graph, 3, 3, "--frame 9"))
    cases.check_that("one_ranks_fault_fails_the_job", not ok and not output:find "another rank")
    cases.check("times_that_its_cause_is_told", select(2, output:gsub("frame 4: [^\n]*part3", "")), 1, 0)
    cases.check("frames_kept", #runs.read_table "dam/3.csv", 3, 0)
    ok, output = runs.shell(command(runs.write_graph("far", [[
return b.liquid { initial = b.sphere {}, voxel = 0.2, force = b.state "velocity":transform { translate = 2 } }
]]), 2, 2, "--frame 2"))
    cases.check_that("state_from_afar_is_refused", not ok and output:find "through a transform")
end)

cases.add("killed", function()
    local graph, last = dam(1 / 32), 40
    local output = must(([[timeout 60 %s & job=$!
        until ls dam/killed/*/frame.0004.txt >/dev/null 2>&1; do sleep 0.02; done
        victim=$(pgrep -P $job); kill -KILL $(pgrep -n -P $victim || echo $victim)
        start=$(date +%%s.%%N); wait $job; echo "ended $? $start $(date +%%s.%%N)"]])
        :format(command(graph, 2, "killed", "--frame " .. last)))
    local status, start, finish = output:match "ended (%d+) (%S+) (%S+)"
    local kept = tonumber(must "ls dam/killed/*/frame.*.txt | wc -l")
    cases.check_that("a_killed_rank_fails_the_job", status ~= "0" and kept < last)
    cases.check("seconds_until_it_ends", finish - start, 0, 10)
    output = select(2, simulate(graph, 2, kept + 2, "killed"))
    simulate(graph, 2, kept + 2, "whole")
    must(("rm -f dam/killed/*/frame.%04d.*"):format(kept + 3))
    cases.check_that("its_frames_are_whole_and_it_resumes",
        not output:find "damaged" and runs.checksums "dam/killed" == runs.checksums "dam/whole")
end)

cases.add("little_upstream", function()
    local graph = runs.write_graph("little", [[
local column = b.box { size = { 0.4, 7, 0.4 }, center = { 0, 3.5, 0 } }
return b.particle_solver { emission = 999 * column:mask {}, drag = 20,
                           flow = b.liquid { initial = column, voxel = 0.08 }.velocity }
]])
    local function peak(count)
        return table.remove((simulate(graph, count, 3))).peak_bytes
    end
    cases.check("memory_of_a_small_second_pass_on_2_ranks_over_1", peak(2) / peak(1), 1, 0.5)
end)

-- Each rank's peak, less that of a rank with next to nothing to hold.
if has_mpi and not cases.quick then
    cases.add("memory_of_a_second_pass", function()
        local graph = runs.write_graph("reach", [[
local water = b.liquid { domain = b.box { size = { 2, 2, 16 } }, voxel = b.param("voxel", 1),
                         initial = b.plane { normal = { 0, 1, 0.02 } } }
return b.particle_solver { emission = 99 * b.box { size = { 1, 1, 15 } }:mask {}, flow = water.velocity,
    drag = 1,
                           voxel = 0.02 }
]])
        local held = {}
        for _, voxel in ipairs { 1 / 4, 1 / 64 } do
            local flags = ("--frame 3 --set voxel=%g --solver "):format(voxel)
            must(command(graph, 1, "cache", flags .. "liquid"))
            for _, count in ipairs { 1, 4 } do
                must("rm -rf reach/cache/particle_solver-*; " .. command(graph, count, "cache", flags .. "2"))
                held[count] = table.remove(runs.read_table "reach/cache.csv").peak_bytes - (held[count] or 0)
            end
        end
        cases.check("memory_of_a_second_pass_on_4_ranks_over_1", held[4] / held[1], 0.25, 0.15)
    end)

    cases.add("memory", function()
        local graph = runs.write_graph("pool", [[
return b.liquid { domain = b.box { size = { 8, 2, 1 }, center = { 4, 1, 0.5 } }, voxel = b.param("voxel", 1),
                  initial = b.plane { center = { 4, 0.75, 0 }, normal = { 0.02, 1, 0 } },
                  narrow_band = b.option("narrow", false) }
]])
        for _, narrow in ipairs { "false", "true" } do
            local held = {}
            for _, count in ipairs { 1, 2, 4 } do
                local rows = {}
                for index, voxel in ipairs { 1 / 4, 1 / 64 } do
                    must(command(graph, count, "cache", ("--frame 3 --set voxel=%g --set narrow=%s")
                        :format(voxel, narrow)))
                    rows[index] = table.remove(runs.read_table "pool/cache.csv")
                    must "rm -r pool/cache"
                end
                held[count] = rows[2].peak_bytes - rows[1].peak_bytes
                io.stderr:write(("%d ranks: %d particles, %.0f MB; a substep: %.1f MB, %.0f exchanges\n")
                    :format(count, rows[2].particles, held[count] / 1e6,
                        (rows[2].sent_bytes or 0) / 1e6 / rows[2].substeps,
                            (rows[2].exchanges or 0) / rows[2].substeps))
            end
            cases.check("memory_on_4_ranks_over_1_with_narrow_band_" .. narrow, held[4] / held[1], 0.25, 0.15)
        end
    end)
end

cases.run()
