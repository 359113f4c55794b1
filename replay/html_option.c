#include "replay/html_option.h"

#include "viewer/page/page.h"

enum { KEY_HTML = 0x7700, KEY_FORCE };

static const struct argp_option OPTIONS[] = {
    {"html", KEY_HTML, "FILE", 0, "also write the page of `cltape view`, opened at what was found", 0},
    {"force", KEY_FORCE, NULL, 0, "overwrite an existing file", 0},
    {0}};

static error_t parse(int key, char *value, struct argp_state *state) {
    struct html_option *html = state->input;
    if (key == KEY_HTML)
        html->path = value;
    else if (key == KEY_FORCE)
        html->force = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp html_argp = {.options = OPTIONS, .parser = parse};

bool html_option_begin(struct html_option *html, const char *trace, struct error *error) {
    return !html->path || output_begin(&html->output, html->path, OUTPUT_FILE, html->force,
                                       (const char *[]){trace, NULL}, error);
}

bool html_option_write(struct html_option *html, const char *trace, const char *answer, struct error *error) {
    FILE *out = html->path ? output_open(&html->output, error) : NULL;
    if (out) {
        page_write_answer(trace, answer, out, error);
        output_close(&html->output, out, error);
    }
    return output_finish(&html->output, error);
}
