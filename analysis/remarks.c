#include "analysis/remarks.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "core/base/message.h"

enum { MAX_REMARKS = 1000 };

void remarks_add(struct remarks *remarks, const char *text, uint64_t call) {
    for (size_t i = 0; i < remarks_count(remarks); i++) {
        struct remark *remark = &BUFFER_ITEMS(&remarks->items, struct remark)[i];
        if (!strcmp(remark->text, text)) {
            /* Further runs tell of the same calls again. */
            remark->count += call > remark->last_call;
            remark->last_call = call > remark->last_call ? call : remark->last_call;
            return;
        }
    }
    if (remarks_count(remarks) == MAX_REMARKS) {
        remarks->dropped++;
        return;
    }
    struct remark *added = buffer_extend(&remarks->items, sizeof *added);
    if (!added)
        message_out_of_memory();
    *added = (struct remark){message_copy(text), 1, call, call};
}

void remark_print(struct buffer *out, const struct remark *remark) {
    if (remark->call && remark->count > 1)
        buffer_printf(out, "call %" PRIu64 " and %" PRIu64 " more: ", remark->call, remark->count - 1);
    else if (remark->call)
        buffer_printf(out, "call %" PRIu64 ": ", remark->call);
    buffer_puts(out, remark->text);
}

void remarks_printf(struct remarks *remarks, const char *format, ...) {
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    remarks_add(remarks, buffer_text(&text), 0);
    buffer_free(&text);
}

bool remarks_has(const struct remarks *remarks, const char *text) {
    for (size_t i = 0; i < remarks_count(remarks); i++)
        if (!strcmp(BUFFER_ITEMS(&remarks->items, struct remark)[i].text, text))
            return true;
    return false;
}

void remarks_free(struct remarks *remarks) {
    for (size_t i = 0; i < remarks_count(remarks); i++)
        free(BUFFER_ITEMS(&remarks->items, struct remark)[i].text);
    buffer_free(&remarks->items);
}

uint64_t remarks_total(const struct remarks *remarks) {
    uint64_t total = remarks->dropped;
    BUFFER_EACH (const struct remark, remark, &remarks->items)
        total += remark->count;
    return total;
}
