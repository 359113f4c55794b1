#include "writer/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SITES = 256, FIXED_WORDS = 4, PATIENCE_MS = 3000 };

struct module {
    uint64_t base, addresses[MOST_SITES];
    char *path;
    size_t count;
};

/* Two lines per address: the function, then FILE:LINE. The program's exit waits for this, hence the limit. */
static void ask(const struct module *module, struct buffer *answer) {
    char offsets[MOST_SITES][24],
        *words[FIXED_WORDS + MOST_SITES + 1] = {"addr2line", "-fC", "-e", module->path};
    for (size_t i = 0; i < module->count; i++) /* a return address is just past its call */
        snprintf(words[FIXED_WORDS + i] = offsets[i], sizeof offsets[i], "%#" PRIx64,
                 module->addresses[i] - module->base - 1);
    int ends[2];
    pid_t child;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    unsetenv("DEBUGINFOD_URLS");
    bool started = posix_spawnp(&child, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char block[4096];
    for (ssize_t size; poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, PATIENCE_MS) > 0 &&
                       (size = read(ends[0], block, sizeof block)) > 0;)
        buffer_append(answer, block, size);
    close(ends[0]);
    if (started) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
}

static void resolve(struct database *database, struct module *module) {
    struct buffer answer = {0};
    if (module->count && module->path)
        ask(module, &answer);
    char *rest = answer.data;
    for (size_t i = 0; i < module->count; i++) {
        char *function = strsep(&rest, "\n"), *place = strsep(&rest, "\n"),
             *colon = place ? strrchr(place, ':') : NULL;
        long line = colon ? strtol(colon + 1, NULL, 10) : 0;
        if (function && colon)
            database_run(
                database,
                DATABASE_SQL(
                    database,
                    "UPDATE t_site SET function = ifnull(?, function), file = ?, line = ? WHERE address = ?",
                    value_text(strcmp(function, "??") != 0 ? function : NULL),
                    line > 0 ? value_bytes(place, colon - place) : VALUE_OF_NULL,
                    value_id(line > 0 ? line : 0), value_number(module->addresses[i])));
    }
    buffer_free(&answer);
    free(module->path);
    *module = (struct module){0};
}

void symbols_resolve(struct store *store) {
    struct database *database = &store->database;
    struct module module = {0};
    sqlite3_stmt *row = DATABASE_QUERY(
        database, "SELECT m.base, s.address, m.path FROM t_site s JOIN t_module m ON m.base = s.module"
                  " WHERE s.address IN (SELECT a.site FROM t_copy p CROSS JOIN t_call c ON c.id = p.call"
                  " CROSS JOIN t_argset a ON a.id = c.argset WHERE p.wasted) ORDER BY m.base, m.path");
    while (database_step(database, row)) {
        uint64_t base = sqlite3_column_int64(row, 0);
        if (module.count == MOST_SITES || base != module.base)
            resolve(database, &module);
        struct value path = database_column(row, 2);
        if (!module.count)
            module.path = value_strdup(&path);
        module.base = base;
        module.addresses[module.count++] = sqlite3_column_int64(row, 1);
    }
    resolve(database, &module);
}
