/* The commands that wait for a person, through a real pseudo-terminal. */
#include "tests/support/check.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE = 60000 /* milliseconds */
};

static struct terminal {
    int file;
    pid_t child;
    char seen[1 << 20];
    size_t length, read; /* `read` is just past what was last expected */
} terminal;

static void start(const char *variables, const char *arguments) {
    const char *command = text("exec env -u NO_COLOR -u BRINE_GRAPHICS -u TERM_PROGRAM EDITRC=none "
                               "TERM=xterm BRINE_HISTORY=history "
                               "%s \"$BRINE_PROGRAM\" %s",
                               variables, arguments);
    terminal.length = terminal.read = 0;
    terminal.seen[0] = '\0';
    terminal.child = forkpty(&terminal.file, NULL, NULL, &(struct winsize){24, 200});
    assert_true(terminal.child >= 0);
    if (terminal.child == 0) {
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
}

static bool listen(void) {
    ssize_t count = poll(&(struct pollfd){terminal.file, POLLIN}, 1, PATIENCE) == 1
                        ? read(terminal.file, terminal.seen + terminal.length,
                               sizeof terminal.seen - terminal.length - 1)
                        : 0;
    terminal.length += count > 0 ? (size_t)count : 0;
    terminal.seen[terminal.length] = '\0';
    return count > 0;
}

static void expect(const char *part) {
    while (!strstr(terminal.seen + terminal.read, part) && listen())
        ;
    assert_contains(terminal.seen + terminal.read, part);
    terminal.read =
        (size_t)(strstr(terminal.seen + terminal.read, part) - terminal.seen) + strlen(part);
}

static void type(const char *keys) {
    assert_int_equal(write(terminal.file, keys, strlen(keys)), strlen(keys));
}

/* The editor prints its prompt before it takes over the terminal, which would echo early keys. */
static void await_prompt(const char *prompt) {
    expect(prompt);
    struct termios mode = {.c_lflag = ICANON};
    for (int waited = 0;
         waited < PATIENCE && !tcgetattr(terminal.file, &mode) && (mode.c_lflag & ICANON); waited++)
        usleep(1000);
}

static void enter(const char *keys, const char *reply) {
    await_prompt("brine> ");
    type(keys);
    expect(reply);
}

static int finish(void) {
    int status = 0;
    while (listen())
        ;
    close(terminal.file);
    assert_int_equal(waitpid(terminal.child, &status, 0), terminal.child);
    return status;
}

static void leave(void) {
    await_prompt("brine> ");
    type("\4");
    assert_int_equal(finish(), 0);
}

static void write_graph(double radius) {
    write_file(
        "g.lua",
        text("local b = require 'brine'\nlocal sea = b.ocean {}\n"
             "local ball = b.sphere { radius = %g * b.param('size', 1), label = 'left buoy' }\n"
             "return ball | b.box { center = 9, label = 'crate' }",
             radius));
}

static void test_completion(void **state) {
    write_graph(1);
    write_file("unusual.vdb", "");
    start("", "repl g.lua");
    enter("b.sph\t { rad\t2 }\r", "sphere { radius = 2 }");
    enter("sea.disp\t\r", "name = \"displacement\"");
    enter("b.vdb { pa\t\"unu\t, interp\t\"cu\t }\r",
          "path = \"unusual.vdb\", interpolation = \"cubic\" }");
    enter("ball:offs\t(1)\r", "offset { surface = left buoy");
    enter("samp\t(\"left\t, { 0, 0, 8 })\r", "\r\n7\r\n");
    enter("b.wave_\t", "wave_displace  wave_spectrum");
    enter("\25cra\t\r", "box { center = 9 }  -- \"crate\", g.lua:4");
    leave();
}

static void test_errors_lines_and_history(void **state) {
    start("", "repl");
    enter("b.sphere { radus = 1 }\r", "unknown parameter 'radus' (did you mean 'radius'?)");
    enter("1 +* 2\r", "near");
    enter("local function twice(x)\r", "x)");
    await_prompt("  ...> ");
    type("return 2 * x end\r");
    enter("twice(21), 'på'\r", "42\tpå");
    enter("_ + 1\r", "43");
    enter("\20\r", "44");
    leave();
    start("", "repl");
    enter("_ = 99\r", "99");
    enter("\20\20\r", "100");
    leave();
}

static void test_control_c_keeps_the_prompt(void **state) {
    static const char *const endless[] = {
        "while true do pcall(function() while true do end end) end",
        "for _ = 1, 1e9 do statistics(sea, { count = 2e7 }) end",
        "show(sea, { file = 'never.png', pixels = 8192 })",
    };
    write_graph(1);
    start("", "repl g.lua");
    for (size_t i = 0; i < BRINE_COUNT_OF(endless); i++) {
        enter(text("print(6 * 7) %s\r", endless[i]), "42\r\n");
        usleep(300000);
        type("\3");
        expect("cancelled");
        enter("sample(ball, { 0, 0, 8 })\r", "\r\n7\r\n");
    }
    enter("half typed", "typed");
    usleep(300000);
    type("\3");
    enter("6 * 9\r", "54");
    leave();
    assert_int_not_equal(access("never.png", F_OK), 0);
}

static void test_reload_and_set(void **state) {
    write_graph(1);
    start("", "repl g.lua --set size=2");
    enter("sample(ball, { 0, 0, 8 })\r", "\r\n6\r\n");
    write_graph(3);
    enter("reload() print(sample(ball, { 0, 0, 8 }))\r", "\r\n2.0\r\n");
    write_file("g.lua", "\nreturn {{");
    enter("reload()\r", "g.lua:2:");
    enter("sample(ball, { 0, 0, 8 })\r", "\r\n2\r\n");
    write_graph(3);
    enter("set('size', 1)\r", "{ size = 1 }");
    enter("sample(ball, { 0, 0, 8 })\r", "\r\n5\r\n");
    leave();
}

static void test_the_terminal_is_asked_what_it_draws(void **state) {
    static const char *const cases[][2] = {
        {"\033_Gi=1;OK\033\\\033[?62c", "\033_Ga=T,f=100"},
        {"\033[?62;4;22c", "\033P"},
        {"\033[?62;22c", "m▀"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        start("", "repl");
        enter("slice(b.sphere {})\r", "\033[c");
        type(cases[i][0]);
        expect(cases[i][1]);
        leave();
    }
    start("NO_COLOR=1", "repl");
    enter("slice(b.sphere {})\r", "0 marks the change of sign");
    assert_null(strchr(strstr(terminal.seen, "frame 1"), '\033'));
    leave();
}

static void test_a_pipe_goes_on_after_an_error_and_then_fails(void **state) {
    outcome said = run_command("printf 'x = {\\n 1 }\\nnope\\nx[1] + 1\\n' | brine repl");
    assert_string_equal(said.out, "2\n");
    assert_contains(said.err, "stdin:3: unknown variable 'nope'");
    assert_int_equal(said.status, 1);
}

static void test_render_watches_the_graph_and_its_modules(void **state) {
    write_file("size.lua", "return 1");
    write_file("g.lua",
               "return { surface = require 'brine'.sphere { radius = require 'size' }, scene = "
               "{ camera = { position = { 0, 0, 9 }, look_at = 0 } } }");
    start("", "render g.lua -o w.png --size 32x18 --watch");
    expect("wrote w.png");
    run_ok("cp w.png first.png && echo 'return -1' >size.lua");
    expect("'radius'");
    run_ok("cmp w.png first.png && echo 'return 2.5' >size.lua");
    expect("wrote w.png");
    run_ok("brine render g.lua -o once.png --size 32x18 && cmp w.png once.png && ! cmp -s w.png "
           "first.png");
    type("\3");
    assert_int_equal(WTERMSIG(finish()), SIGINT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_completion),
        cmocka_unit_test(test_errors_lines_and_history),
        cmocka_unit_test(test_control_c_keeps_the_prompt),
        cmocka_unit_test(test_reload_and_set),
        cmocka_unit_test(test_the_terminal_is_asked_what_it_draws),
        cmocka_unit_test(test_a_pipe_goes_on_after_an_error_and_then_fails),
        cmocka_unit_test(test_render_watches_the_graph_and_its_modules),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
