/* sqlite_floor FILE MIB: stores that much incompressible data in SQLite alone, as a trace does: rows of 64
 * KiB, pages of 8 KiB, a write-ahead log and no sync. */
#include "bench/ocl.h"

#include <sqlite3.h>

int main(int argc, char **argv) {
    static char chunk[64 << 10];
    sqlite3 *db;
    sqlite3_stmt *insert;
    if (argc != 3)
        return 64;
    noise(chunk, sizeof chunk, 1);
    OK(sqlite3_open(argv[1], &db));
    OK(sqlite3_exec(db,
                    "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
                    "CREATE TABLE chunk (bytes); BEGIN",
                    NULL, NULL, NULL));
    OK(sqlite3_prepare_v2(db, "INSERT INTO chunk VALUES (?)", -1, &insert, NULL));
    for (int i = 1; i <= number(argv[2]) * 16; i++) {
        sqlite3_bind_blob(insert, 1, chunk, sizeof chunk, SQLITE_STATIC);
        sqlite3_step(insert);
        OK(sqlite3_reset(insert));
        if (i % 256 == 0)
            OK(sqlite3_exec(db, "COMMIT; BEGIN", NULL, NULL, NULL));
    }
    sqlite3_finalize(insert);
    OK(sqlite3_exec(db, "COMMIT", NULL, NULL, NULL));
    return sqlite3_close(db);
}
