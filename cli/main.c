/* The `cltape` program: finds the command and runs it. */
#include "cli/commands.h"
#include "core/base/install.h"
#include "core/base/message.h"

#include <argp.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define PREFIX "cltape "
#define LONGEST_NAME 15

struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *purpose;
};

/* Commands that need a device are another program's, so that this one works with no OpenCL installed. */
int command_on_device(int argc, char **argv) {
    char path[PATH_MAX];
    if (!install_find("/proc/self/exe", ".", "cltape-replay", path))
        return message_fail("cannot find cltape-replay, which belongs in the same folder as cltape");
    char *arguments[argc + 2];
    arguments[0] = path;
    arguments[1] = argv[0] + strlen(PREFIX);
    memcpy(arguments + 2, argv + 1, argc * sizeof *argv);
    execv(path, arguments);
    return message_fail("cannot run %s: %s", path, strerror(errno));
}

static const struct command COMMANDS[] = {
    {"record", command_record, "Run a program and record its OpenCL calls, data and timings"},
    {"explain", command_on_device, "Say why a result is wrong, and whose fault it is"},
    {"replay", command_on_device, "Run a trace again on a device and compare the results"},
    {"diff", command_diff, "Compare the results and kernel times of two traces"},
    {"lint", command_lint, "Find the host program's mistakes, with no device"},
    {"sanitize", command_on_device, "Find the kernels' mistakes: stray accesses, races, the first NaN"},
    {"show", command_on_device, "Print memory as it was at any call, or the history of one element"},
    {"watch", command_on_device, "Show what one work-item computed, and where two devices part"},
    {"summary", command_summary, "Say how a run ended, what failed or leaked, and where the time went"},
    {"dump", command_dump, "Print one call a line"},
    {"copies", command_copies, "List wasted and skipped copies, costliest first"},
    {"query", command_query, "Run SQL over traces"},
    {"view", command_view, "Write a page that shows traces in a browser"},
    {"export", command_export, "Write a trace for Perfetto, Graphviz and other tools"},
    {"extract", command_on_device, "Cut one launch or a range of calls out as a trace of its own"},
    {"save", command_save, "Copy out what has been recorded of a program that is still running"},
    {"pack", command_pack, "Make a whole trace fit to send: anonymous and small"},
    {"check", command_check, "Verify a trace, or recover one whose writer was killed"},
    {"devices", command_on_device, "List the OpenCL devices of this machine"},
    {0},
};

static int print_help(FILE *out, int status) {
    fputs("Usage: cltape COMMAND [ARGUMENT...]\n"
          "Record an OpenCL program, replay it on any device, and see what it did.\n\n",
          out);
    for (const struct command *command = COMMANDS; command->name; command++)
        fprintf(out, "  %-9s %s\n", command->name, command->purpose);
    fputs("\n'cltape help COMMAND' describes a command. 'cltape --version' prints the version.\n", out);
    return status;
}

/* The fewest insertions, deletions and changes that turn `typed` into a command's name. */
static size_t distance(const char *typed, const char *name) {
    size_t length = strnlen(name, LONGEST_NAME), row[LONGEST_NAME + 1];
    for (size_t i = 0; i <= LONGEST_NAME; i++)
        row[i] = i;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t above = row[i];
            row[i] = MIN(MIN(above, row[i - 1]) + 1, diagonal + (*typed != name[i - 1]));
            diagonal = above;
        }
    }
    return row[length];
}

static int refuse_unknown(const char *typed) {
    for (size_t slips = 1; slips <= 2; slips++)
        for (const struct command *command = COMMANDS; command->name; command++)
            if (distance(typed, command->name) == slips)
                return message_fail("unknown command '%s': did you mean '%s'?", typed, command->name);
    return message_fail("unknown command '%s': 'cltape --help' lists the commands", typed);
}

static int run_command(int argc, char **argv) {
    static char title[sizeof PREFIX + LONGEST_NAME];
    const struct command *command = COMMANDS;
    while (command->name && strcmp(command->name, argv[0]) != 0)
        command++;
    if (!command->name)
        return refuse_unknown(argv[0]);
    /* A closed pipe ends a command quietly. A recorded program keeps the signals that it was given. */
    if (strcmp(command->name, "record") != 0)
        signal(SIGPIPE, SIG_DFL);
    snprintf(title, sizeof title, PREFIX "%s", command->name);
    argv[0] = title;
    return command->run(argc, argv);
}

static void check_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        _exit(message_fail("cannot write to standard output: %s", strerror(errno)));
}

int main(int argc, char **argv) {
    argp_program_version = PREFIX CLTAPE_VERSION;
    argp_err_exit_status = EXIT_TROUBLE;
    atexit(check_output);
    if (argc < 2)
        return print_help(stderr, EXIT_TROUBLE);
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
        return puts(argp_program_version) < 0;
    bool wants_help = !strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h");
    if (!wants_help)
        return run_command(argc - 1, argv + 1);
    if (argc == 2 || !strcmp(argv[2], "help"))
        return print_help(stdout, EXIT_SUCCESS);
    return run_command(2, (char *[]){argv[2], "--help", NULL});
}
