#include "replay/run/printed.h"

#include <fcntl.h>
#include <unistd.h>

void printed_start(struct player *player, const char *results) {
    if (!player->settings->keeps_printed)
        return;
    struct buffer path = {0};
    buffer_printf(&path, "%s" PRINTED_SUFFIX, results);
    player->printed.to = fopen(buffer_text(&path), "we");
    buffer_puts(&path, ".all");
    fflush(stdout);
    int all = open(buffer_text(&path), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    player->printed.from = open(buffer_text(&path), O_RDONLY | O_CLOEXEC);
    if (!player->printed.to || player->printed.from < 0 || dup2(all, STDOUT_FILENO) < 0)
        player_refuse(player, "cannot write %s", buffer_text(&path));
    unlink(buffer_text(&path));
    buffer_free(&path);
}

void printed_take(struct player *player) {
    static struct buffer text;
    if (!player->printed.to)
        return;
    fflush(stdout);
    buffer_clear(&text);
    if (!buffer_read(&text, player->printed.from, SIZE_MAX) || !text.size)
        return;
    player->report->has_printed = true;
    fwrite(text.data, 1, text.size, stderr);
    fwrite((uint64_t[]){player->report->launch, text.size}, sizeof(uint64_t), 2, player->printed.to);
    fwrite(text.data, 1, text.size, player->printed.to);
    fflush(player->printed.to);
}
