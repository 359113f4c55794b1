/* The hash table, against a plain array. */
#include "core/base/table.h"
#include "tests/core/unit.h"

enum { KEYS = 500 };

TEST(agrees_with_an_array_through_puts_and_removals) {
    static char *model[KEYS], targets[64];
    struct table table = {0};
    uint64_t random = 1;
    for (int step = 0; step < 50000; step++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        size_t at = (random >> 33) % KEYS;
        uint64_t key = (at + 1) << 32;
        assert_ptr_equal(table_get(&table, key), model[at]);
        if (random >> 63) {
            assert_ptr_equal(table_remove(&table, key), model[at]);
            model[at] = NULL;
        } else {
            model[at] = &targets[step % sizeof targets];
            assert_true(table_put(&table, key, model[at]));
        }
    }
    size_t held = 0, visited = 0;
    for (size_t at = 0; at < KEYS; at++)
        held += model[at] != NULL;
    for (size_t cursor = 0; table_next(&table, &cursor);)
        visited++;
    assert_int_equal(table.count, held);
    assert_int_equal(visited, held);
    table_free(&table, NULL);
}

TEST(zero_is_no_key) {
    struct table table = {0};
    assert_null(table_remove(&table, 1));
    assert_true(table_put(&table, 1, &table));
    assert_false(table_put(&table, 0, &table));
    assert_null(table_get(&table, 0));
    table_free(&table, NULL);
}

int main(void) {
    return RUN(CASE(agrees_with_an_array_through_puts_and_removals), CASE(zero_is_no_key));
}
