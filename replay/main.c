/* cltape-replay: the commands that need a device. With no command's name first, it replays. */
#include "core/api/api.h"
#include "core/base/message.h"
#include "replay/commands.h"

#include <argp.h>
#include <errno.h>
#include <signal.h>
#include <string.h>

const char *argp_program_version = "cltape " CLTAPE_VERSION;

static const struct {
    const char *name;
    char *title;
    int (*run)(int argc, char **argv);
} COMMANDS[] = {
    {"replay", "cltape replay", command_replay},    {"extract", "cltape extract", command_extract},
    {"explain", "cltape explain", command_explain}, {"sanitize", "cltape sanitize", command_sanitize},
    {"show", "cltape show", command_show},          {"watch", "cltape watch", command_watch},
    {"export", "cltape export", command_export},    {"devices", "cltape devices", command_devices},
};

int main(int argc, char **argv) {
    size_t chosen = 0;
    for (size_t i = 0; argc > 1 && i < COUNT_OF(COMMANDS); i++) {
        if (!strcmp(argv[1], COMMANDS[i].name)) {
            chosen = i;
            argc--;
            argv++;
            break;
        }
    }
    argp_err_exit_status = EXIT_TROUBLE;
    signal(SIGCHLD, SIG_DFL);
    argv[0] = COMMANDS[chosen].title;
    int status = COMMANDS[chosen].run(argc, argv);
    return fflush(stdout) == 0 && !ferror(stdout)
               ? status
               : message_fail("cannot write the report: %s", strerror(errno));
}
