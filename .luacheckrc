std = "lua54"
max_line_length = 110
files["tests/validate"] = {
    read_globals = { "b", "frame", "time", "step", "sample", "gradient", "raycast", "spreadsheet", "statistics" },
}
