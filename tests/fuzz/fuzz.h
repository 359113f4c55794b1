/* What the fuzzers share. Each is one function for libFuzzer; seeds.py writes its first inputs. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

struct input {
    const uint8_t *at;
    size_t left;
};

/* Takes `size` bytes. Those past the end of the input are 0. */
static inline void input_take(struct input *input, void *to, size_t size) {
    size_t there = size < input->left ? size : input->left;
    memset(to, 0, size);
    memcpy(to, input->at, there);
    input->at += there;
    input->left -= there;
}

/* Takes a 16-bit length and that many bytes, in a block from malloc of just that size, so that
 * AddressSanitizer sees a read past them. */
static inline void *input_piece(struct input *input, size_t *size) {
    uint16_t length;
    input_take(input, &length, sizeof length);
    *size = length < input->left ? length : input->left;
    void *piece = malloc(*size ? *size : 1);
    REQUIRE(piece);
    input_take(input, piece, *size);
    return piece;
}

/* Whether the text could drive a terminal. */
static inline bool has_control_character(const struct buffer *text) {
    for (size_t i = 0; i < text->size; i++)
        if ((uint8_t)text->data[i] < ' ' || text->data[i] == 0x7F)
            return true;
    return false;
}
