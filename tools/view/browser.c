/* Other users can read a command line, so the browser is given a private file that leads to the
 * address, and not its token. */
#include "tools/view/browser.h"

#include "tools/render/programs.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *view_open_browser(const char *url) {
    const char *folder = getenv("TMPDIR");
    char *path = NULL;
    if (!(getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")) ||
        asprintf(&path, "%s/brine-view-XXXXXX.html", folder && *folder ? folder : "/tmp") < 0)
        return NULL;
    int file = mkstemps(path, (int)strlen(".html"));
    if (file < 0) {
        free(path);
        return NULL;
    }
    dprintf(file, "<!doctype html><meta http-equiv=refresh content=\"0;url=%s\">\n", url);
    close(file);
    /* In a session of its own, so that Ctrl-C here does not close the browser. */
    const char *const command[] = {
        "sh", "-c", "setsid -f xdg-open \"$0\" </dev/null >/dev/null 2>&1", path, NULL};
    brine_error error;
    pid_t child = render_start_program(command, STDIN_FILENO, &error);
    if (child)
        render_await_program(child);
    return path;
}
