/* Seas from measured spectra, and the files that they come in. */
#include "tests/support/survey.h"

#include <stdio.h>
#include <stdlib.h>

static const char *buoy(const char *path, const char *parameters) {
    return text("b.ocean { spectrum = b.buoy_spectrum { path = '%s', %s } }", path, parameters);
}

/* NDBC's summary gives 1.1 m, from 196 degrees at the peak of 0.18 Hz, which is 48 m long. Waves
 * from there go to 16 degrees east of north. */
static void test_station_41010(void **state) {
    char path[512];
    snprintf(path, sizeof path, "%s", test_data("spectra/ndbc_41010.data_spec"));
    double height = significant_height(buoy(path, "record = 1"));
    double direction =
        travel_direction(buoy(path, "min_wavelength = 46, max_wavelength = 50"), NULL);
    print_message("%.3f m, toward %.1f degrees\n", height, direction);
    assert_near(height, 1.12, 0.015);
    assert_near(direction, 16 - 90, 4);
    assert_near(travel_direction(buoy(path, "directional = false"), NULL), 0, 2);
    assert_near(value_of(buoy(path, "record = '2020-06-08 02:50'"), 1, 2, 3),
                value_of(buoy(path, "record = 2"), 1, 2, 3), 0);
    assert_refused(buoy(test_data("spectra/ndbc_41010.spec"), ""), NULL, "holds a summary");
    assert_refused(buoy(test_data("spectra/ndbc_41010.swdir"), ""), NULL, "holds directions");
}

/* Its first row times NDBC's bandwidths sums to 0.2269 m^2. */
static void test_a_gzipped_year(void **state) {
    const char *path = test_data("spectra/ndbc_41010w2019part.txt.gz");
    assert_near(significant_height(buoy(path, "")), 4 * sqrt(0.2269), 0.03);
}

/* Each of these has a variance of 0.25 m^2 in the record that is asked for. */
static void test_every_layout(void **state) {
    static const char *const cases[][2] = {
        {"YY MM DD hh .10 .15 .20\n96 01 01 00 9 9 9\n96 01 01 01 0 5 0\n", "'1996-01-01 01:00'"},
        {"YYYY MM DD hh .10 .15 .20\r\n2001 01 01 00 .00 5.00 .00\r\n", "1"},
        {"YYYY MM DD hh mm .10 .15 .20\n2005 01 01 00 30 0 5 0", "'2005-01-01T00:30Z'"},
        {"#YY MM DD hh mm .10 .15 .20\n#yr mo dy hr mn Hz\n\n2015 01 01 00 40 999.00 999.00 "
         "999.00\n"
         "#YY MM DD hh mm .1 .2 .3 .4\n2016 01 01 00 40 0 2 0.5 0\n",
         "2"},
        {"#YY MM DD hh mm Sep_Freq < spec_1 (freq_1) ... >\n"
         "2020 06 08 03 50 9.999 0.000 (0.100) 5.000 (0.150) 0.000 (0.200)\n",
         "1"},
        {"2020 06 08 03 50 MM 0.000 (0.100) 5.000 (0.150) 0.000 (0.200)\n", "1"},
        {"0.1,0\n0.15,5\n0.2,0\n", "1"},
        {"0.2,0\n0.15,5\n0.1,0\n", "b.option('record', 1)"},
        {"\xef\xbb\xbf"
         "Frequency (Hz),Density (m^2/Hz)\r\n0.1,0\r\n0.15,5\r\n0.2,0",
         "nil"},
        {"bin;density;frequency\n1;0;0,1\n2;5;0,15\n3;0;0,2\n", "1"},
        {"46001 in March\n#YY MM DD hh mm .10 .15 .20\n2012 03 04 05 00 0 5 0\n2012 03 04 06 00 9 "
         "9 9\n",
         "1"},
        {"#yy dd mm hh mm .10 .15 .20\n2012 03 04 05 00 9 9 9\n2012 04 03 05 00 0 5 0\n",
         "'2012-03-04 05:00'"},
        {"#YY,MM,DD,hh,mm,0.1,0.15,0.2\n2012,3,4,5,0,0,5,0\n", "1"},
        {"#YY;MM;DD;hh;mm;0,1;0,15;0,2\n2012;3;4;5;0;0;5,0;0\n", "1"},
        {"YYYY,frequency,density\n2012,0.1,0\n2012,0.15,5\n2012,0.2,0\n", "1"},
        {"# from the tank\nf S\n0.1 0\n0.15 5\n0.2 0\n", "1"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_file("spectrum", cases[i][0]);
        if (i % 2)
            run_ok("gzip spectrum && mv spectrum.gz spectrum");
        assert_near(significant_height(buoy("spectrum", text("record = %s", cases[i][1]))), 2,
                    0.04);
    }
}

/* One spectrum: 1, 5 and 2 m^2/Hz at 0.1, 0.125 and 0.2 Hz. A foot is 0.3048 m, S(omega) is
 * S(f) / 2 pi, and S(T) is S(f) f^2. */
static void test_a_tables_units(void **state) {
    static const char *const tables[] = {
        "frequency [Hz],density [ft^2/Hz]\n0.1,10.76391042\n0.125,53.81955208\n0.2,21.52782083\n",
        "S (cm\u00b2 s);f (mHz)\n10000;100\n50000;125\n20000;200\n",
        "freq,bandwidth (Hz),psd\nHz,Hz,cm2/Hz\n0.1,1,1e4\n0.125,1,5e4\n0.2,1,2e4\n",
        "omega (rad/s),S (m^2 "
        "s/rad)\n0.62831853,0.15915494\n0.78539816,0.79577472\n1.25663706,0.31830989\n",
        "# w S(w)\n0.62831853 0.15915494\n0.78539816 0.79577472\n1.25663706 0.31830989\n",
        "omega (1/s),S (m^2/Hz)\n0.62831853,1\n0.78539816,5\n1.25663706,2\n",
        "Period (s),Energy (m^2/Hz)\n5,2\n8,5\n10,1\n",
        "T (s),S (m^2/s)\n10,0.01\n8,0.078125\n5,0.08\n",
        "Peak period 8 s\nperiod (s),frequency (Hz),density\n10,0.1,1\n8,0.125,5\n5,0.2,2\n",
        "freq_hz,density_cm2/Hz\n0.1,1e4\n0.125,5e4\n0.2,2e4\n",
    };
    write_file("plain.csv", "0.1,1\n0.125,5\n0.2,2\n");
    double expected = value_of(buoy("plain.csv", ""), 1, 0, 3);
    assert_true(fabs(expected) > 0.05);
    for (size_t i = 0; i < BRINE_COUNT_OF(tables); i++) {
        write_file("units.csv", tables[i]);
        assert_near(value_of(buoy("units.csv", ""), 1, 0, 3), expected, 1e-4);
    }
}

static void write_historical(char letter, const char *values) {
    write_file(text("46001%c2012.txt", letter),
               text("#YY MM DD hh mm .14 .15 .16\n2012 03 04 05 00 %s\n", values));
}

/* Waves from the west go along +x. The fan's mean cosine is r1, which these files give times 100.
 */
static void test_direction_files(void **state) {
    const char *path = "46001w2012.txt";
    double agreement = 0;
    write_historical('w', "0 5 0");
    assert_near(travel_direction(buoy(path, "direction = -60"), NULL), -60, 2);
    write_historical('d', "999 270 999");
    assert_near(travel_direction(buoy(path, ""), NULL), 0, 2);
    write_historical('d', "0 0 0");
    write_historical('i', "10 10 10");
    write_historical('j', "70 70 70");
    write_historical('k', "40 40 40");
    assert_near(travel_direction(buoy(path, ""), &agreement), 90, 2);
    assert_near(agreement, 0.7, 0.02);
    assert_near(travel_direction(
                    text("b.ocean { direction = 20, spectrum = b.buoy_spectrum { path = '%s' } }",
                         "46001w2012.txt"),
                    NULL),
                20, 2);
    run_ok("gzip -k 46001w2012.txt");
    assert_near(travel_direction(buoy("46001w2012.txt.gz", ""), NULL), 90, 2);
    run_ok("mv 46001d2012.txt mean");
    assert_near(travel_direction(buoy(path, "alpha1 = 'mean'"), NULL), 90, 2);
    assert_refused(buoy(path, "alpha1 = 'absent'"), NULL, "absent: No such file");
    write_historical('j', "70 170 70");
    assert_refused(buoy(path, ""), NULL, "46001j2012.txt: line 2: the value at 0.15 Hz cannot be");
    write_file("46001j2012.txt", "#YY MM DD hh mm .14 .15 .16\n2012 03 04 06 00 1 1 1\n");
    assert_refused(buoy(path, ""), NULL, "there is no record 2012-03-04 05:00");
}

static void test_a_solver_notices_new_directions(void **state) {
    const char *count = "brine sim g.lua --frame 1 >said 2>&1 && ls cache | wc -l";
    write_file("g.lua", text("local b = require 'brine' return b.buoyancy { b.sphere {}, %s }",
                             buoy("46002w2012.txt", "")));
    write_file("46002w2012.txt", "#YY MM DD hh mm .14 .15 .16\n2012 03 04 05 00 0 5 0\n");
    assert_string_equal(run_ok(count).out, "1\n");
    run_ok("sed 's/0 5 0$/9 9 9/' 46002w2012.txt >46002d2012.txt");
    assert_string_equal(run_ok(count).out, "2\n");
    run_ok("sed -i 's/9 9 9$/8 8 8/' 46002d2012.txt");
    assert_string_equal(run_ok(count).out, "3\n");
    assert_string_equal(run_ok(count).out, "3\n");
}

static void test_bad_files_are_refused(void **state) {
    static const char *const cases[][3] = {
        {"#YY MM DD hh mm .1 .2\n2012 03 04 05 00 1 999.00\n", "1", "0.2 Hz is marked as missing"},
        {"#YY MM DD hh mm .1 .2\n2012 03 04 05 00 MM 1\n", "1", "0.1 Hz is marked as missing"},
        {"#YY MM DD hh mm .1 .2\n2012 03 04 05 00 1\n", "1", "line 2: there are 1 values under 2"},
        {"#YY MM DD hh mm .1 .2\n2012 03 04 05 00 1 x\n", "1", "line 2: 'x' is not a number"},
        {"#YY MM DD hh mm .1 .2\n2012 03 04 05 00 1 -1\n", "1", "cannot be -1"},
        {"#YY MM DD hh mm .1 .2\nMarch 04 05 00 1 1\n", "1", "does not start with a date"},
        {"#YY MM DD hh mm .1 .2\n2012 03 04 05 00 1 1\n", "2", "no record 2: it has 1, from 2012"},
        {"#YY MM DD hh mm .1 .2\n2012 03 04 05 00 1 1\n", "0", "must be a number from 1"},
        {"#YY MM DD hh mm .1 .2\n", "1", "there are no records"},
        {"#YY MM DD hh mm\n2012 03 04 05 00 .2 1 (0.1) 1 (0.2) 1 (0.\n", "1",
         "value 3 is not followed"},
        {"#YY MM DD hh mm\n2012 03 04 05 00 .2 1 (0.1) 1 (0.2) 1 (0.3)\n2012 03 04 04 00 .2 1 "
         "(0.1) 1 "
         "(0.2)\n",
         "2", "line 3: the row is cut short"},
        {"0.1,1\n0.3,1\n0.2,1\n", "1", "the frequencies must be in order"},
        {"0.05,0\n0.1,999\n0.15,0\n", "1", "marked as missing"},
        {"4,0.1\n6,1\n8,4\n", "1", "are its columns in Hz"},
        {"frequency (Hz),density (dB)\n0.1,1\n0.2,1\n", "1", "'dB', which is not a known unit"},
        {"f,energy (m^2)\n0.1,1\n0.2,1\n", "1", "of spectral density"},
        {"f,S (m^2/Hz/deg)\n0.1,1\n0.2,1\n", "1", "of spectral density"},
        {"f,S (cm^2/Hz)\n0.1,999\n0.2,1\n", "1", "marked as missing"},
        {"period (s),density\n10,1\n5,1\n", "1", "needs its unit"},
        {"# densities in ft^2/Hz\n0.1,1\n0.2,1\n", "1", "'ft^2/Hz' stands above the numbers"},
        {"density,bin\n0.1,1\n0.2,1\n", "1", "has no heading for the frequency"},
        {"0.2,1\n", "1", "two frequencies or more"},
        {"0.1,1\n0.2,1\n", "2", "has no record '2'"},
        {"omega (rad/s),density\n0.1,1\n0.2,1\n", "1", "frequency in Hz"},
        {"", "1", "two frequencies or more"},
        {"\x1f\x8b\x08", "1", "cut short"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_file("bad.txt", cases[i][0]);
        assert_refused(buoy("bad.txt", text("record = %s", cases[i][1])), NULL, cases[i][2]);
    }
    write_file("calm.csv", "0.1,0\n0.2,0\n");
    assert_near(value_of(buoy("calm.csv", ""), 1, 2, 3), 2, 0);
}

static void test_a_header_that_names_other_things_is_refused(void **state) {
    static const char *const cases[][2] = {{"wavenumber,S", "no heading for the frequency"},
                                           {"f,amplitude", "no heading for the density"},
                                           {"# k,a (m)", "no heading for the frequency"}};
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_file("t.csv", text("%s\n0.1,1\n0.2,2\n", cases[i][0]));
        assert_refused(buoy("t.csv", ""), NULL, cases[i][1]);
    }
    write_file("t.csv", "f,S,Direction (deg)\n0.1,1,90\n0.2,2,90\n");
    write_file("plain.csv", "0.1,1\n0.2,2\n");
    assert_refused(buoy("t.csv", ""), NULL, "the column 'Direction' cannot be used");
    assert_near(value_of(buoy("t.csv", "directional = false"), 1, 0, 3),
                value_of(buoy("plain.csv", ""), 1, 0, 3), 0);
}

static double height_in_format_1(const char *path) {
    write_file("old.yaml", text("brine: 1\noutputs: { sea: { node: ocean, spectrum: "
                                "{ node: buoy_spectrum, path: %s } } }",
                                path));
    return atof(run_ok("echo 1 0 3 | brine sample old.yaml | tail -1").out);
}

/* Version 0.1.0 took all these for hertz and m^2/Hz. */
static void test_format_1_reads_tables_as_it_did(void **state) {
    static const char *const headers[] = {"f,amplitude", "frequency (mHz),density [ft^2/Hz]",
                                          "# S,f"};
    write_file("plain.csv", "0.1,1\n0.2,2\n");
    for (size_t i = 0; i < BRINE_COUNT_OF(headers); i++) {
        write_file("t.csv", text("%s\n0.1,1\n0.2,2\n", headers[i]));
        assert_near(height_in_format_1("t.csv"), height_in_format_1("plain.csv"), 0);
    }
}

static void test_direction_files_in_capitals_or_in_part(void **state) {
    run_ok(text("for e in data_spec swdir swdir2 swr1 swr2; do cp \"%s\"/ndbc_41010.$e u.$e; "
                "cp u.$e \"$(echo u.$e | tr a-z A-Z)\"; done; cp u.data_spec alone.data_spec",
                test_data("spectra")));
    assert_near(value_of(buoy("U.DATA_SPEC", ""), 1, 0, 3),
                value_of(buoy("u.data_spec", ""), 1, 0, 3), 0);
    assert_near(height_in_format_1("U.DATA_SPEC"), height_in_format_1("alone.data_spec"), 0);
    write_file("g.lua", text("local b = require 'brine' return %s", buoy("u.data_spec", "")));
    assert_contains(run_command("rm u.swr1 u.swr2 && brine check g.lua").err, "none for r1 or r2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_station_41010),
        cmocka_unit_test(test_a_gzipped_year),
        cmocka_unit_test(test_every_layout),
        cmocka_unit_test(test_a_tables_units),
        cmocka_unit_test(test_direction_files),
        cmocka_unit_test(test_direction_files_in_capitals_or_in_part),
        cmocka_unit_test(test_a_header_that_names_other_things_is_refused),
        cmocka_unit_test(test_format_1_reads_tables_as_it_did),
        cmocka_unit_test(test_bad_files_are_refused),
        cmocka_unit_test(test_a_solver_notices_new_directions),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
