-- Fluid textures. See cases.lua for how to run it.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local p, pick = b.position(), cases.pick

local function distance(a, c)
    return tools.length { a[1] - c[1], a[2] - c[2], a[3] - c[3] }
end

-- By id, the particles within half a voxel of the surface, with the texture that is `seen` where they are.
local function skin_of(liquid, voxel, keeps)
    local seen = liquid.particles:set_attribute("seen:vec3", liquid:fluid_texture {})
        :set_attribute("height", liquid):set_attribute("turned:vec3", liquid:fluid_texture {}.axis_x)
    local found = {}
    for id, row in pairs(tools.by_id(seen)) do
        found[id] = math.abs(row.height) < voxel / 2 and (not keeps or keeps(row.position)) and row or nil
    end
    return found
end

-- The first frame tells where each particle began, so this owes nothing to what they carry.
local function worst_slip(liquid, voxel, last, keeps)
    local first, worst, count = tools.by_id(liquid.particles), 0, 0
    frame(last)
    local skin = skin_of(liquid, voxel, keeps)
    for id, row in pairs(skin) do
        if first[id] then
            worst, count = math.max(worst, distance(row.seen, first[id].position)), count + 1
        end
    end
    return count > 100 and worst / voxel or math.huge, skin, first
end

cases.add("thrown", function()
    local voxel = pick(0.05, 0.025)
    local ball = b.sphere { radius = 0.3 }:with_channel("velocity", { 1, 3, 0.4 })
    local liquid = b.liquid { initial = ball, reference = p, voxel = voxel }
    cases.check("thrown_worst_slip_in_voxels", worst_slip(liquid, voxel, pick(6, 20)), 0, 0.1)
end)

-- Viscosity and a force toward the axis keep the ball rigid.
cases.add("turned", function()
    local voxel, spin, last = pick(0.05, 0.025), pick(2, 1), pick(13, 39)
    local flow = b.cross(b.vector { 0, spin, 0 }, p)
    local ball = b.sphere { radius = 0.4 }:with_channel("velocity", flow)
    local liquid = b.liquid { initial = ball, reference = p, voxel = voxel, gravity = 0,
                              force = b.cross(b.vector { 0, spin, 0 }, flow), viscosity = 0.1,
                              min_substeps = 4 }
    local slip, skin = worst_slip(liquid, voxel, last)
    local angle, worst = spin * (last - 1) / 24, 0
    for _, row in pairs(skin) do
        worst = math.max(worst, distance(row.turned, { math.cos(angle), 0, -math.sin(angle) }))
    end
    cases.check("turned_worst_slip_in_voxels", slip, 0, 0.1)
    cases.check("worst_error_of_the_axes_in_radians", worst, 0, 0.1)
end)

local function contrast(rows, voxel)
    local sum, square, count = 0, 0, 0
    for _, row in pairs(rows) do
        local shade = math.sin(row.seen[1] / (0.25 * voxel)) -- stripes that are finer than voxels
        sum, square, count = sum + shade, square + shade * shade, count + 1
    end
    return math.sqrt(square / count - (sum / count) ^ 2)
end

-- A standing wave stretches and squeezes the surface, so that particles are born and removed.
cases.add("sloshing", function()
    local voxel, last = pick(1 / 20, 1 / 40), pick(16, 101)
    local liquid = b.liquid {
        initial = b.plane { center = { 0, 0.4, 0 } }:displace { pick(0.14, 0.08) * b.cos(math.pi * p.x) },
        domain = tools.box({ 0, 0, 0 }, { 1, 0.8, 0.25 }), reference = p, voxel = voxel,
    }
    local function is_on_top(at)
        return at[2] > 0.15 and math.abs(at[3] - 0.125) < 0.125 - voxel and math.abs(at[1] - 0.5) < 0.4
    end
    local first = skin_of(liquid, voxel, is_on_top)
    local before, jumps, births, known = first, {}, 0, tools.by_id(liquid.particles)
    for number = 2, last do
        frame(number)
        local now = skin_of(liquid, voxel, is_on_top)
        for id, row in pairs(now) do
            jumps[#jumps + 1] = before[id] and distance(row.seen, before[id].seen) / voxel or nil
        end
        for id, row in pairs(tools.by_id(liquid.particles:set_attribute("height", liquid))) do
            local is_felt = row.height > -1.75 * voxel and is_on_top(row.position)
            births, known[id] = births + (is_felt and not known[id] and 1 or 0), row
        end
        before = now
    end
    table.sort(jumps)
    cases.check_that("particles_were_born_within_reach", births > 10)
    cases.check("median_jump_in_a_frame_in_voxels", jumps[#jumps // 2], 0, 0.05)
    cases.check("worst_jump_in_a_frame_in_voxels", jumps[#jumps], 0, 0.5)
    cases.check_share("contrast_at_the_end", contrast(before, voxel), math.sqrt(0.5), 0.05)
    local function spread(rows)
        local sum, count = 0, 0
        for _, row in pairs(rows) do
            sum, count = sum + (row.seen[1] - 0.5) ^ 2, count + 1
        end
        return math.sqrt(sum / count)
    end
    cases.check_share("spread_of_the_reference", spread(before), spread(first), 0.15)
end)

cases.add("cover", function()
    local shape = b.box { size = 0.6 } | b.sphere { center = 0.3, radius = 0.25 }
    local liquid = b.liquid { initial = shape, reference = p, voxel = 0.04 }
    for name, adaptivity in pairs { even = 0, adaptive = 1 } do
        local mesh = liquid:to_mesh { voxel = 0.02, adaptivity = adaptivity }
        local texture = liquid:fluid_texture { mesh }
        local found = statistics(b.scatter { mesh, where = "surface", spacing = pick(0.01, 0.002) }
            :set_attribute("cover", texture.cover):set_attribute("slip", b.length(texture - p))).attributes
        cases.check_that(name .. "_mesh_is_all_covered", found.cover.min >= 1)
        cases.check(name .. "_mesh_worst_error_in_voxels", found.slip.max / 0.04, 0, 1e-3)
    end
end)

-- The middle of an equilateral triangle is its edge over √3 from the corners.
cases.add("half_edges", function()
    local text = ("v 0 0 0\nv 1 0 0\nv 0.5 0 %.17g\nf 1 3 2\n"):format(math.sqrt(0.75))
    local mesh, middle = b.mesh { path = runs.write_file("triangle.obj", text) },
        { 0.5, 0, math.sqrt(0.75) / 3 }
    local points = mesh:set_attribute("reference:vec3", p)
    cases.check("spheres_at_the_middle", sample(points:fluid_texture { mesh, reach = 2 }.cover, middle), 3, 0)
    cases.check("with_half_the_edge",
        sample(points:fluid_texture { mesh, radius = 0.5, reach = 2 }.cover, middle), 0, 0)
end)

cases.add("runs", function()
    cases.check_that("resumed_to_the_same_bits", runs.resumes(runs.write_graph("paint", [[
return b.liquid { initial = b.sphere { radius = 0.3 }, collider = b.plane { center = { 0, -0.2, 0 } },
                  reference = b.position(), voxel = 0.05 }:fluid_texture {}
]]), pick(8, 24)))
end)

cases.run()
