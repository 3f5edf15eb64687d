/* Tables as people and their programs save them: headers, units, numerals and columns of text. */
#include "tests/support/geometry.h"

#include "engine/io/units.h"

static const brine_geometry *points;

static field open_table(const char *content) {
    write_file("table.csv", content);
    return open_geometry("b.points { path = 'table.csv' }", NULL, &points);
}

/* The definitions are those of NIST SP 811. */
static void test_units(void **state) {
    static const struct {
        const char *text;
        brine_unit unit;
    } known[] = {
        {"Feet", {0.3048, 1}},
        {"\u00b5m", {1e-6, 1}},
        {"millimetres", {1e-3, 1}},
        {"km/h", {1000.0 / 3600, 1, -1}},
        {"miles per hour", {5280 * 0.3048 / 3600, 1, -1}},
        {"knots", {1852.0 / 3600, 1, -1}},
        {"cm s-1", {0.01, 1, -1}},
        {"ms-1", {1, 1, -1}},
        {"m\u00b7s\u207b\u00b2", {1, 1, -2}},
        {"ms", {1e-3, 0, 1}},
        {"1/cm", {100, -1}},
        {"in^2/Hz", {0.0254 * 0.0254, 2, 1, -1}},
        {"m2/(rad/s)", {2 * BRINE_PI, 2, 1, -1}},
    };
    brine_unit unit;
    for (size_t i = 0; i < BRINE_COUNT_OF(known); i++) {
        assert_true(brine_unit_parse(brine_text_of(known[i].text), &unit));
        assert_near(unit.scale / known[i].unit.scale, 1, 1e-14);
        assert_true(brine_unit_has_powers(unit, known[i].unit.length, known[i].unit.time));
        assert_int_equal(unit.angle, known[i].unit.angle);
    }
    static const char *const unknown[] = {"", "px", "kg/m3", "mS/cm", "m/", "(m", "m)", "mmm"};
    for (size_t i = 0; i < BRINE_COUNT_OF(unknown); i++)
        assert_false(brine_unit_parse(brine_text_of(unknown[i]), &unit));
}

/* Each has the points (-1.5, 2.125, 3) and (4, 5, 1234). */
static void test_one_table_written_in_many_ways(void **state) {
    static const char *const tables[] = {
        "\u22121.5,2.125,3\n4,5,1234\n",
        "x;y;z\n-1,5;2,125;3\n4;5;1234\n",
        "x;y;z\n-1,5;2,125;3\n4;5;1.234,0\n",
        "x;y;z;area\n-1,5;2,125;3;1.000,5\n4;5;1.234;1\n",
        "x,y,z\n-1.5,2.125,3\n4,5,\"1,234.0\"\n",
        "x;y;z\n-1,5;2,125;3\n4;5;1\u202f234\n",
        "x,y,z\n-1,5;2,125;3\n4;5;1234\n",
        "-1.5D+00 2.125 3\n4 5 1.234D+03\n",
        "x,y,z,date\n-1.5,2.125,3,2024-01-05\n4,5,1234,2024-01-06\n",
        "x,y,z,note\n-1.5,2.125,3,\n4,5,1234,left; fast and far\n",
        "note,x,y,z\n\"two\nlines, \"\"quoted\"\"\",-1.5,2.125,3\n12\" pipe,4,5,1234\n",
        "name,x,y,z\n#1,-1.5,2.125,3\n# a remark\n102,4,5,1234\n",
        "note\tx\ty\tz\n\t-1.5\t2.125\t3\nok\t4\t5\t1234\n",
        ",x,y,z\n0,-1.5,2.125,3\n1,4,5,1234\n",
        "# z y x\n3 2.125 -1.5\n1234 5 4\n",
        "# x y z of the drops\n-1.5 2.125 3\n4 5 1234\n",
        "name,x,y,z\na,-1.5,2.125,3\nb,4,5,1234\nTotal,2.5,7.125,1237\n",
        "x_min,x_mm,x,y,z,radius_in\n9,9,-1.5,2.125,3,9\n9,9,4,5,1234,9\n",
        "x\ty\tz\n\t-1.5\t2.125\t3\n\t4\t5\t1234\n",
        "x\uff08cm\uff09,y,z\n-,m,-\n-150,2.125,3\n400,5,1234\n",
        "//X,Y,Z\n-1.5,2.125,3\n4,5,1234\n",
        "2024 survey\nRuns,1,2\nX,Y,Z\n-1.5,2.125,3\nX,Y,Z\n4,5,1234\n",
        "Run 3 results\n-1.5 2.125 3\n4 5 1234\n",
        "x (cm) z [km] y (mm)\n-150 0.003 2125\n400 1.234 5000\n",
        "x_cm,y/mm,z in km\n-150,2125,0.003\n400,5000,1.234\n",
        "x,y,z\ncm,[mm],m\n-150,2125,3\n400,5000,1234\n",
        "East (cm),North (mm),Up (m)\n-150,2125,3\n400,5000,1234\n",
        "id,Northing,Easting,Elevation\n1,2.125,-1.5,3\n2,5,4,1234\n",
        "height,x,y,z\n9,-1.5,2.125,3\n9,4,5,1234\n",
        "Units: in metres\nx,y,z,size in mm\n-1.5,2.125,3,9\n4,5,1234,9\n",
        "x,y,\"z (mm, above datum)\"\n-1.5,2.125,3000\n4,5,1234000\n",
    };
    static const double expected[] = {-1.5, 2.125, 3, 4, 5, 1234};
    write_file("g.lua", "return require 'brine'.position()");
    for (size_t i = 0; i < BRINE_COUNT_OF(tables); i++) {
        field field = open_table(tables[i]);
        assert_int_equal(points->point_count, 2);
        for (size_t k = 0; k < 6; k++)
            assert_near(points->position[k % 3][k / 3], expected[k], 1e-9);
        field_close(&field);
        if (i != 3) /* whose habit shows only in a column that sampling does not read */
            assert_contains(run_ok("brine sample g.lua --points table.csv").out,
                            ".z\n-1.5,2.125,3\n4,5,1234\n");
    }
}

static void test_a_unit_that_is_given_twice_counts_once(void **state) {
    write_file("t.csv", "Units: mm\nx_mm,y (mm),z\n1000,2000,3000\n");
    field field = open_geometry("b.points { path = 't.csv', unit = 0.001 }", NULL, &points);
    for (int axis = 0; axis < 3; axis++)
        assert_near(attribute_at(points, "position", axis, 0), axis + 1, 1e-12);
    field_close(&field);
}

static void test_attributes_take_their_units(void **state) {
    field field = open_table("x (feet),y,z,VX (km/h),vy (knots),vz (cm/frame),Radius_mm,age (ms),"
                             "heat (\u00b0F),spin (deg),phase (kind),wet\n"
                             "10,0,0,36,3600,50,2,250,70,90,2,TRUE\n");
    static const struct {
        const char *name;
        int component;
        double value;
    } expected[] = {{"position", 0, 3.048}, {"velocity", 0, 10}, {"velocity", 1, 1852},
                    {"velocity", 2, 0.5},   {"radius", 0, 2e-3}, {"age", 0, 0.25},
                    {"heat", 0, 70},        {"spin", 0, 90},     {"phase", 0, 2},
                    {"wet", 0, 1}};
    for (size_t i = 0; i < BRINE_COUNT_OF(expected); i++)
        assert_near(attribute_at(points, expected[i].name, expected[i].component, 0),
                    expected[i].value, 1e-9);
    field_close(&field);
}

static void test_the_first_row_decides_nothing(void **state) {
    field field = open_table("x,y,z,heat,kind\n0,0,0,NA,7\n0,0,1,20,mist\n0,0,2,30,drop\n");
    assert_true(isnan(attribute_at(points, "heat", 0, 0)));
    assert_near(attribute_at(points, "heat", 0, 2), 30, 0);
    assert_null(brine_geometry_find(points, "kind"));
    field_close(&field);
    assert_contains(run_ok("brine info table.csv --json | tr -d ' \\n'").out,
                    "\"left_out\":[\"kind\"]");
    write_file("table.csv", "x,y,z,radius\n1,2,3,NA\n4,5,6,0.5\n");
    assert_int_equal(count_points("b.points { path = 'table.csv', drop_invalid = true }"), 1);
}

static void test_what_cannot_be_read_is_named(void **state) {
    static const char *const cases[][2] = {
        {"x,y,z,radius\n1,2,3,NA\n4,5,6,0.5\n", "point 1 has a radius that is NaN"},
        {"x,y,z,radius\n1,2,3,big\n", "line 2: 'big' is not a finite number, as radius must be"},
        {"x,y,z,heat\n1,2,3,hot\n4,5,6,20\n", "line 2: 'hot'"},
        {"x,y,z,wet\n1,2,3,50%\n", "a unit belongs in the heading"},
        {"l,O,3\n4,5,6\n", "line 1: 'l'"},
        {"NA,NA,3\n4,5,6\n", "point 1 has a position"},
        {"note,x,y,z\n\"a\nb\",1,2,3\nc,4,?!,6\n", "line 4: '?!'"},
        {"x (px),y,z\n1,2,3\n", "'x' is in 'px', which is not a known unit of length"},
        {"x,y,z,vx (s),vy,vz\n1,2,3,4,5,6\n", "known unit of speed"},
        {"x,z,height\n1,2,3\n", "the header 'x,z,height' has no heading for y"},
        {"time,x,y\n1,2,3\n", "has no heading for z"},
        {"id Northing Easting\n1 2 3\n", "has no heading for z"},
        {"lat,lon,depth\n1,2,3\n", "has no heading for x"},
        {"Units: mm\nx,y,z\n1,2,3\n", "'mm' stands above the numbers"},
        {"# surveyed in feet\n1,2,3\n", "'feet' stands above the numbers"},
        {"x,y,z,x\n1,2,3,4\n", "the header has 'x' twice"},
        {"x;y;z\n1,234;2;3\n", "line 2: '1,234' is ambiguous"},
        {"x;y;z\n1,5;2;3\n1.234;2;3\n", "line 3: '1.234' is ambiguous"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_file("bad.csv", cases[i][0]);
        assert_refused("b.points { path = 'bad.csv' }", NULL, cases[i][1]);
    }
}

/* On the curve itself the surface rises by amplitude sin(phase), less a little for its steepness.
 */
static void test_wave_curves(void **state) {
    const char *script = "b.plane {}:wave_displace { b.curves { path = 'curves.csv' } }";
    write_file("curves.csv", "x,y,z,kx,ky,kz,phase,amplitude,radius,curve\n"
                             "-2,0,0,0,0,6.28318531,0.52359878,0.02,1.5,1\n"
                             "2,0,0,0,0,6.28318531,0.52359878,0.02,1.5,1\n");
    assert_near(value_of(script, 0, 0, 0), -0.01, 2e-4);
    double expected = value_of(script, 0.3, 0, 0.1);
    write_file("curves.csv",
               "Curve,X,Y,Z,KX,KY,KZ (cycles/m),Phase (deg),AMPLITUDE (mm),Radius (cm)\n"
               "1,-2,0,0,0,0,1,30,20,150\n1,2,0,0,0,0,1,30,20,150\n");
    assert_near(value_of(script, 0.3, 0, 0.1), expected, 1e-7);
    run_ok("sed -i 's/(mm)/(dB)/' curves.csv");
    assert_refused(script, NULL, "'AMPLITUDE' is in 'dB'");
}

#define WITHOUT_IDS "sed 's/,[^,]*$//' o.csv"

/* Each is a table, more parameters, and what version 0.1.0 baked from them. */
static void test_format_1_reads_tables_as_it_did(void **state) {
    static const char *const cases[][3] = {
        {"X (world),Y (world),Z (world)\n1,2,3\n", "", "x,y,z\n1,2,3\n"},
        {"x,y,z,t\n1,2,3,high\n1,2,3,4\n", "", "x,y,z\n1,2,3\n1,2,3\n"},
        {"x_mm,y_mm,z_mm\n1000,2000,3000\n", "", "x,y,z\n1000,2000,3000\n"},
        {"x,y,z,age (ms)\n1,2,3,500\n", "", "x,y,z,age\n1,2,3,500\n"},
        {"x (mm),y (mm),z (mm)\n1000,2000,3000\n", "unit: 0.001", "x,y,z\n0.001,0.002,0.003\n"},
        {"x (ft),y (feet),z [cm]\n10,10,10\n", "", "x,y,z\n3.048,10,0.1\n"},
        {"Units: mm\nid,Northing,Easting\n1,2,3\n", "", "x,y,z\n1,2,3\n"},
        {"# z y x\n1 2 3\n", "", "x,y,z\n1,2,3\n"},
        {"name,x,y,z\n#1,1,2,3\nTotal,4,5,6\n", "", "x,y,z\n4,5,6\n"},
        {"x,y,z\n1,2,3\n", "columns: z y x", "x,y,z\n3,2,1\n"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_file("t.csv", cases[i][0]);
        write_file("old.yaml", text("brine: 1\noutputs: { p: { node: points, path: t.csv, %s } }",
                                    cases[i][1]));
        assert_string_equal(run_ok("brine bake old.yaml -o o.csv && " WITHOUT_IDS).out,
                            cases[i][2]);
        assert_string_equal(run_ok("rm -f new.yaml && brine convert old.yaml -o new.yaml && "
                                   "brine bake new.yaml -o o.csv && " WITHOUT_IDS)
                                .out,
                            cases[i][2]);
    }
    write_file("t.csv", "x,y,z,kx,ky,kz,phase (deg),amplitude,curve\n0,0,0,0,0,1,30,1,1\n");
    write_file("old.yaml", "brine: 1\noutputs: { p: { node: curves, path: t.csv } }");
    assert_contains(run_ok("brine bake old.yaml -o o.csv && cat o.csv").out, ",30,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_units),
        cmocka_unit_test(test_one_table_written_in_many_ways),
        cmocka_unit_test(test_a_unit_that_is_given_twice_counts_once),
        cmocka_unit_test(test_attributes_take_their_units),
        cmocka_unit_test(test_the_first_row_decides_nothing),
        cmocka_unit_test(test_what_cannot_be_read_is_named),
        cmocka_unit_test(test_wave_curves),
        cmocka_unit_test(test_format_1_reads_tables_as_it_did),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
