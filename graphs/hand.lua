-- A module: a hand that hangs from its wrist, with its fingertips at y = 0 and its back toward +z.
local b = require "brine"

---@param joints number[][]
---@param radius number At the first joint.
---@return brine.Node
local function finger(joints, radius)
    local bones = {}
    for index = 2, #joints do
        bones[index - 1] = b.capsule { from = joints[index - 1], to = joints[index],
                                       radius = radius * (1.09 - 0.09 * (index - 1)) }
    end
    return b.union { smooth = 0.001, table.unpack(bones) }
end

---@return brine.Node # A surface.
return function()
    local palm = b.capsule { from = { 0, 0.15, -0.002 }, to = { 0, 0.26, -0.006 }, radius = 0.027 }
        :transform { scale = { 1.05, 1, 0.72 } }
    local fingers = { finger({ { 0.018, 0.155, -0.006 }, { 0.047, 0.118, -0.016 }, { 0.06, 0.092, -0.02 },
                               { 0.069, 0.072, -0.018 } }, 0.0115) }
    for index, length in ipairs { 0.068, 0.084, 0.09, 0.081 } do
        local x, lean = 0.0205 * (index - 2.5), 0.1 * (index - 2.6)
        local knuckle = 0.098 + 0.003 * math.abs(index - 3) ^ 1.5
        local joints = {}
        for joint, share in ipairs { 0, 0.46, 0.76, 1 } do
            joints[joint] = { x + lean * share * length, knuckle - share * length, 0.004 - 0.022 * share ^ 2 }
        end
        fingers[index + 1] = finger(joints, 0.0062 + 0.033 * length)
        local bone = b.capsule { from = { 0.55 * x, 0.16, 0 }, to = joints[1], radius = 0.0105 }
        palm = palm:union { bone, smooth = 0.008 }
    end
    return palm:union { b.union(fingers), smooth = 0.005 }
end
