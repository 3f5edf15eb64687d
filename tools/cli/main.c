#include "tools/cli/cli.h"

#include "tools/cli/ranks.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    SUCCESS,
    FAILURE,
    BAD_USAGE
};

typedef struct command {
    const char *name, *arguments, *doc;
    unsigned groups;
    cli_action *action;
} command;

static const command commands[] = {
    {"new", "[TEMPLATE FOLDER]", "Starts a shot from a template, or lists them.", CLI_ARGUMENTS,
     cli_new},
    {"view", "GRAPH", "Opens the shot in a browser, to play, change and question it.",
     CLI_GRAPH | CLI_FRAMES | CLI_DEVICE | CLI_VIEWER, cli_serve},
    {"sample", "GRAPH", "Prints the values at points, as CSV.",
     CLI_EVALUATES | CLI_SAMPLE | CLI_WIDTH | CLI_DEVICE, cli_sample},
    {"bake", "GRAPH -o FILE", "Writes voxels, a mesh or points (.vdb, .ply, .obj, .bgeo, .csv).",
     CLI_BAKE_COMMAND, cli_bake},
    {"render", "GRAPH -o FILE", "Path-traces the outputs (.png, .exr, .mp4).", CLI_RENDER_COMMAND,
     cli_render},
    {"handoff", "GRAPH -o FOLDER", "Bakes what the camera sees, for another renderer.",
     CLI_EVALUATES | CLI_FRAMES | CLI_WRITES | CLI_PICTURE | CLI_HANDOFF | CLI_DEVICE, cli_handoff},
    {"sim", "GRAPH", "Runs the solvers, by default for 48 frames.",
     CLI_EVALUATES | CLI_FRAMES | CLI_SIM, cli_sim},
    {"farm", "GRAPH -o FOLDER", "Writes Slurm jobs for the solvers and the frames.",
     CLI_GRAPH | CLI_OUTPUTS | CLI_FRAMES | CLI_FARM | CLI_ARGUMENTS, cli_farm},
    {"publish", "GRAPH -o FOLDER", "Packs a graph with its files and frames, to render anywhere.",
     CLI_GRAPH | CLI_FRAMES | CLI_PUBLISH, cli_publish},
    {"cache", "[GRAPH|FOLDER]", "Lists the solvers' caches, or removes them.",
     CLI_GRAPH | CLI_CACHE, cli_cache},
    {"check", "GRAPH", "Loads every output and its data, and lists them.",
     CLI_EVALUATES | CLI_FRAMES, cli_check},
    {"repl", "[GRAPH]", "Opens a prompt, to look into a graph's nodes.", CLI_GRAPH | CLI_TIME,
     cli_scripted},
    {"run", "SCRIPT [ARG...]", "Runs a Lua script that has the prompt's functions.",
     CLI_GRAPH | CLI_TIME | CLI_ARGUMENTS, cli_scripted},
    {"convert", "GRAPH -o FILE", "Writes a graph as data or as a diagram (.yaml, .dot, .svg).",
     CLI_GRAPH | CLI_WRITES, cli_scripted},
    {"info", "FILE", "Describes a file of voxels, points or a mesh.", CLI_JSON, cli_info},
    {"nodes", "[TYPE]", "Lists the node types, or describes one.", CLI_JSON | CLI_REFERENCE,
     cli_scripted},
};

static void print_commands(FILE *stream) {
    fputs("Brine evaluates graphs of water.\n\n", stream);
    for (const command *command = commands; command < commands + BRINE_COUNT_OF(commands);
         command++)
        fprintf(stream, "  brine %-7s %-17s %s\n", command->name, command->arguments, command->doc);
    fputs("\n'brine COMMAND --help' lists a command's flags.\n", stream);
}

static int report(const brine_error *error, int status) {
    if (*error->message) /* or another rank has told the cause */
        fprintf(stderr, "%s%s\n", status == BAD_USAGE ? "brine: " : "", error->message);
    return status;
}

static int run(const command *command, char **arguments) {
    cli_options options;
    brine_error error;
    if (!cli_parse(arguments, command->groups, &options, &error))
        return report(&error, BAD_USAGE);
    options.command = command->name;
    if (options.help) {
        printf("brine %s %s\n\n%s\n\n", command->name, command->arguments, command->doc);
        cli_print_flags(command->groups);
        return SUCCESS;
    }
    if (options.subject ? command->action == cli_new && options.arguments.count != 1
                        : command->arguments[0] != '[') {
        brine_fail(&error, "usage: brine %s %s", command->name, command->arguments);
        return report(&error, BAD_USAGE);
    }
    bool ok = cli_run(&options, command->groups, command->action, &error) &&
              ((fflush(stdout) == 0 && !ferror(stdout)) ||
               brine_fail(&error, "cannot print: %s", strerror(errno)));
    return ok ? SUCCESS : report(&error, FAILURE);
}

int main(int count, char **arguments) {
    signal(SIGXFSZ, SIG_IGN); /* so that a write past the size limit fails, and is cleaned up */
    const char *name = count > 1 ? arguments[1] : NULL;
    if (!name || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 ||
        strcmp(name, "help") == 0) {
        print_commands(name ? stdout : stderr);
        return name ? SUCCESS : BAD_USAGE;
    }
    if (strcmp(name, "--version") == 0) {
        puts("brine " BRINE_VERSION CLI_MPI_NOTE);
        return SUCCESS;
    }
    const char *names[BRINE_COUNT_OF(commands)];
    for (const command *command = commands; command < commands + BRINE_COUNT_OF(commands);
         command++) {
        if (strcmp(command->name, name) == 0)
            return run(command, arguments + 2);
        names[command - commands] = command->name;
    }
    brine_error error;
    brine_fail(&error, "unknown command '%s'", name);
    brine_error_offer(&error, name, names, BRINE_COUNT_OF(names));
    return report(&error, BAD_USAGE);
}
