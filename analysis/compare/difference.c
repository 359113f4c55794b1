#include "analysis/compare/difference.h"

#include <stdio.h>

void difference_name_sample(const struct layout *layout, uint64_t offset, struct difference *difference,
                            size_t sample) {
    struct buffer text = {0};
    difference->deviation.samples[sample].index = offset / layout_stride(layout);
    layout_leaf(layout, offset, &text);
    snprintf(difference->places[sample], sizeof difference->places[sample], "%s", buffer_text(&text));
    buffer_clear(&text);
    element_print_type(&text, difference->deviation.samples[sample].element);
    if (!sample)
        snprintf(difference->type, sizeof difference->type, "%s",
                 layout->aggregate ? layout->aggregate->name : buffer_text(&text));
    buffer_free(&text);
}
