#include "viewer/reports/query.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "core/base/message.h"

#include <errno.h>
#include <unistd.h>

enum { LONGEST_SQL = 1 << 20 };

/* SQLite takes a byte order mark and CRLF as white space. */
static const char *read_sql(struct buffer *sql, struct error *error) {
    if (!buffer_read(sql, STDIN_FILENO, LONGEST_SQL + 1))
        error_set(error, "cannot read standard input: %s", strerror(errno));
    else if (sql->size > LONGEST_SQL)
        error_set(error, "the SQL on standard input is longer than the limit of 1 MiB");
    else if (strlen(buffer_text(sql)) < sql->size)
        error_set(error, "the SQL on standard input is not UTF-8 text");
    return error_is_set(error) ? NULL : buffer_text(sql);
}

int command_query(int argc, char **argv) {
    static const struct argp_option OPTIONS[] = {{"csv", KEY_CSV, .doc = "Print CSV, with a row of headings"},
                                                 {"json", KEY_JSON, .doc = "Print an array of objects"},
                                                 {0}};
    static const struct argp ARGP = {
        OPTIONS, .args_doc = "TRACE... SQL",
        .doc = "Run one SELECT over the views of the traces. With several traces, every view gains a 'trace' "
               "column. An SQL of '-' is read from standard input."
               "\vThe views: session, devices, device_info, queues, gaps, calls, enqueues, launches, "
               "launch_args, memory, programs, includes, copies, skipped_copies, marks, sites."};
    struct reading reading = reading_parse(ARGP, argc, argv, 2, SIZE_MAX);
    if (reading.csv && reading.json)
        return message_fail("give either --csv or --json, not both");
    struct error error = {0};
    struct buffer input = {0};
    const char *sql = reading.operands[reading.count - 1];
    if (!strcmp(sql, "-"))
        sql = read_sql(&input, &error);
    enum rows_format format = reading.csv ? ROWS_CSV : reading.json ? ROWS_JSON : ROWS_TABLE;
    bool done = sql && query_print(reading.operands, reading.count - 1, sql, format, stdout, &error);
    buffer_free(&input);
    return done ? EXIT_MATCH : message_fail("%s", error.text);
}
