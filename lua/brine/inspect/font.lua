-- Lettering for pictures, since a farm machine may have no fonts.
local font = {}

-- Strokes through points xy, on a grid 4 wide with capitals from y = 0 to the baseline at y = 6.
local strokes = {
    [" "] = "", ["!"] = "2024 2626", ['"'] = "1012 3032", ["#"] = "1115 3135 0242 0444",
    ["$"] = "4111021333443505 2026", ["%"] = "0640 0101 4545", ["&"] = "461110303104162644",
    ["'"] = "2022", ["("] = "30222537", [")"] = "10222517", ["*"] = "2125 0244 0442", ["+"] = "2226 0444",
    [","] = "2617", ["-"] = "0444", ["."] = "2626", ["/"] = "0740", [":"] = "2323 2626", [";"] = "2323 2617",
    ["<"] = "420446", ["="] = "0343 0545", [">"] = "024406", ["?"] = "01103041422324 2626",
    ["@"] = "4622424424224130100105162636", ["["] = "30202737", ["\\"] = "0047", ["]"] = "10202717",
    ["^"] = "022042", ["_"] = "0747", ["`"] = "1021", ["{"] = "30212314252637", ["|"] = "2027",
    ["}"] = "10212334252617", ["~"] = "04133544", ["…"] = "0606 2626 4646",
    ["0"] = "103041453616050110", ["1"] = "112026 1636", ["2"] = "0110304142050646",
    ["3"] = "01103041423323 334445361605", ["4"] = "36300444", ["5"] = "400003324345361605",
    ["6"] = "30200205163645443303", ["7"] = "004016", ["8"] = "13020110304142331304051636454433",
    ["9"] = "16264441301001021343",
    A = "062046 1434", B = "033342413000063645443303", C = "4130100105163645", D = "00063645413000",
    E = "40000646 0333", F = "400006 0333", G = "41301001051636454323", H = "0006 4046 0343",
    I = "1030 2026 1636", J = "4045361605", K = "0006 4004 1346", L = "000646", M = "0600234046",
    N = "06004640", O = "103041453616050110", P = "06003041423303", Q = "103041453616050110 2447",
    R = "06003041423303 2346", S = "413010010213334445361605", T = "0040 2026", U = "000516364540",
    V = "002640", W = "0016233640", X = "0046 4006", Y = "002340 2326", Z = "00400646",
    a = "12324346 441405163645", b = "0006 0312324345361605", c = "4332120305163645",
    d = "4046 4332120305163645", e = "044443321203051646", f = "40302126 1242",
    g = "42473818 4332120305163645", h = "0006 0312324346", i = "122226 2020 1636", j = "2232372818 3030",
    k = "0006 4205 1446", l = "1020253646", m = "0206 03122326 23324346", n = "0206 0312324346",
    o = "123243453616050312", p = "0208 0312324345361605", q = "4248 4332120305163645", r = "1216 13223243",
    s = "421203143445 453606", t = "1015263645 0232", u = "0205163645 4246", v = "022642", w = "0216233642",
    x = "0246 4206", y = "0226 421808", z = "02420646",
}
local unknown = "0040460600"

local unit_across, unit_down, advance = 0.11, 0.12, 0.64 -- of the size

---@param content string Valid UTF-8.
---@param size number In pixels.
---@return number
function font.width(content, size)
    return (utf8.len(content) * advance - (advance - 4 * unit_across)) * size
end

---@class brine.Pen
---@field canvas brine.Canvas
---@field size number In pixels.
---@field color integer

---@param pen brine.Pen
---@param content string Valid UTF-8.
---@param x number
---@param y number The middle of a capital.
---@param anchor number Where x lies in the text: from 0 at its left to 1 at its right.
function font.write(pen, content, x, y, anchor)
    local left, size = x - anchor * font.width(content, pen.size), pen.size
    for character in content:gmatch(utf8.charpattern) do
        for stroke in (strokes[character] or unknown):gmatch "%d+" do
            local last_x, last_y
            for across, down in stroke:gmatch "(%d)(%d)" do
                local next_x, next_y = left + across * unit_across * size, y + (down - 3) * unit_down * size
                if last_x then
                    local is_dot = last_x == next_x and last_y == next_y
                    pen.canvas:line(last_x, last_y, next_x, next_y, size / (is_dot and 7 or 12), pen.color)
                end
                last_x, last_y = next_x, next_y
            end
        end
        left = left + advance * size
    end
end

return font
