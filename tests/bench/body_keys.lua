-- brine run body_keys.lua GRAPH FRAMES: prints a module with a transform's arguments for each body.
-- luacheck: read globals open frame spreadsheet
local motions = open(arg[1]).motions
local moves = {}
for at = 1, tonumber(arg[2]) do
    frame(at)
    for index, row in ipairs(spreadsheet(motions, { rows = 1000 })) do
        local move = moves[index] or { pivot = row.rest, rotate = { 0, 0, 0 } }
        local translate = {}
        for axis = 1, 3 do
            translate[axis] = row.position[axis] - row.rest[axis]
            move.rotate[axis] = move.rotate[axis] + (row.rotate[axis] - move.rotate[axis] + 180) % 360 - 180
        end
        moves[index], move[at] = move, ("{ frame = %d, translate = { %s }, rotate = { %s } }")
            :format(at, table.concat(translate, ", "), table.concat(move.rotate, ", "))
    end
end
print "return {"
for _, move in ipairs(moves) do
    print(("{ pivot = { %s }, keys = { %s } },")
        :format(table.concat(move.pivot, ", "), table.concat(move, ",\n")))
end
print "}"
