-- Wave curves for rings that spread from the origin, as a module: require "ripple_rings".
local b = require "brine"

---@param first number The innermost ring's radius, in metres.
---@param count integer
return function(first, count)
    local points = {}
    local radius = first
    for ring = 1, count do
        local wavelength = 0.1 + 0.03 * ring -- longer waves have run further
        local k = 2 * math.pi / wavelength
        for step = 0, 96 do
            local x, z = math.cos(step * math.pi / 48), math.sin(step * math.pi / 48)
            points[#points + 1] = {
                position = { radius * x, 0, radius * z },
                wavevector = { k * x, 0, k * z },
                amplitude = 0.2 / k * (first / radius),
                radius = 2 * wavelength,
                curve = ring,
            }
        end
        radius = radius + 2 * wavelength
    end
    return b.curves { points = points }
end
