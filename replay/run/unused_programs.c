#include "replay/run/unused_programs.h"

#include "schema/lookup.h"

void unused_programs_find(struct player *player) {
    struct database *database = &player->trace->database;
    if (player->settings->builds_all ||
        !database_integer(database, DATABASE_QUERY(database, "SELECT count(*) > 1 FROM programs"), 0))
        return;
    for (sqlite3_stmt *row = lookup_unused_programs(player->trace); database_step(database, row);)
        table_put(&player->unused_programs, sqlite3_column_int64(row, 0), player);
    player->report->unbuilt = player->unused_programs.count;
}

bool unused_programs_own(const struct player *player, const struct call *call) {
    if (!player->unused_programs.count)
        return false;
    enum api_object subject = api_subject(call->function);
    const struct kernel *kernel =
        subject == OBJECT_KERNEL ? objects_kernel(&player->plan.walk.objects, call_number(call, ROLE_SUBJECT))
                                 : NULL;
    uint64_t program = kernel                                     ? kernel->program
                       : subject == OBJECT_PROGRAM                ? call_number(call, ROLE_SUBJECT)
                       : call->function->result == OBJECT_PROGRAM ? call_result(call)
                                                                  : 0;
    return table_get(&player->unused_programs, program);
}
