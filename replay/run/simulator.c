#include "replay/run/simulator.h"

#include "core/base/text.h"
#include "core/device/access.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void simulator_prepare(struct player *player) {
    struct buffer path = {0};
    buffer_printf(&path, "%s/" SIMULATOR_LOG, player->settings->folder);
    player->simulator_log = open(buffer_text(&path), O_RDONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    setenv("OCLGRIND_LOG", buffer_text(&path), 1);
    if (player->settings->simulation) {
        setenv("OCLGRIND_DATA_RACES", "1", 1);
        setenv("OCLGRIND_UNINITIALIZED", "1", 1);
        setenv("OCLGRIND_NUM_THREADS", "1", 1);
        setenv("OCLGRIND_MAX_WGSIZE", "65536", 1);
        setenv("OCLGRIND_LOCAL_MEM_SIZE", "4194304", 1);
        setenv("OCLGRIND_CONSTANT_MEM_SIZE", "134217728", 1);
        setenv("OCLGRIND_QUICK", player->settings->simulation == SIMULATION_SAMPLED ? "1" : "0", 1);
    }
    buffer_free(&path);
}

void simulator_before_launch(struct player *player) {
    if (!player->settings->simulation)
        return;
    const struct effects *effects = plan_effects(&player->plan);
    EACH_EFFECT (effect, effects) {
        const struct memory *root = objects_memory(&player->plan.walk.objects, effect->region.memory);
        const struct live *live = player_find(player, OBJECT_MEMORY, effect->region.memory);
        if (!root || !live || root->kind != MEMORY_BUFFER)
            continue;
        struct access_target target = {player->cl, player_own_queue(live->context), root, live->handle};
        void *bytes = player_alloc(player, root->size);
        cl_event read, written;
        if (access_read(&target, bytes, NULL, &read) == CL_SUCCESS)
            access_write(&target, bytes, read, &written);
        clFinish(target.queue);
        free(bytes);
    }
}

void simulator_check(struct player *player) {
    static const struct {
        const char *words;
        enum cause cause;
    } REPORTS[] = {{"Invalid", CAUSE_INVALID_ACCESS},
                   {"Unaligned", CAUSE_INVALID_ACCESS},
                   {"exceeds static array size", CAUSE_INVALID_ACCESS},
                   {"data race", CAUSE_VARIES},
                   {"ninitialized", CAUSE_DEPENDS_ON_UNWRITTEN},
                   {"divergence", CAUSE_UNDEFINED},
                   {"without waiting for events", CAUSE_UNDEFINED}};
    if (player->settings->simulation)
        return;
    struct buffer log = {0}, safe = {0};
    buffer_read(&log, player->simulator_log, SIZE_MAX);
    text_plain(&safe, log.data, log.size, true);
    fputs(buffer_text(&safe), stderr);
    bool blamed = false;
    for (char *rest = safe.data, *line; !blamed && (line = strsep(&rest, "\n"));) {
        if (!isalpha((unsigned char)*line)) /* a report's details are indented */
            continue;
        for (size_t i = 0; !blamed && i < COUNT_OF(REPORTS); i++)
            if ((blamed = strstr(line, REPORTS[i].words)))
                player_failed(player, REPORTS[i].cause, player->report->launch, 0, "Oclgrind: %s", line);
        if (!blamed && !strstr(line, "suppressing further errors"))
            player_incomplete(player, "Oclgrind reported what cltape cannot judge: %s", line);
    }
    buffer_free(&log);
    buffer_free(&safe);
}
