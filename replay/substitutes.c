/* Handlers for functions that a device may lack, where another keeps the meaning. */
#include "replay/issue.h"

void substitutes_sampler(struct player *player, struct issue *issue) {
    const struct value *properties = call_input(issue->call, ROLE_PROPERTIES);
    if (!issue->target) {
        uint64_t words[] = {issue->words[0], CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
        size_t known = value_property(properties, CL_SAMPLER_NORMALIZED_COORDS, &words[1]) +
                       value_property(properties, CL_SAMPLER_ADDRESSING_MODE, &words[2]) +
                       value_property(properties, CL_SAMPLER_FILTER_MODE, &words[3]);
        if (known == value_items(properties) / 2) {
            player_adapted(player,
                           "the device lacks clCreateSamplerWithProperties: clCreateSampler stands in");
            issue_become(player, issue, API_clCreateSampler);
            memcpy(issue->words, words, sizeof words);
        }
    }
    issue_invoke(player, issue);
    issue_check(player, issue);
}

static void become_marker(struct player *player, struct issue *issue, enum api_id id) {
    int at = api_position(issue->function, ROLE_WAIT_LIST);
    uint64_t words[] = {issue->words[0], at < 0 ? 0 : issue->words[at - 1], at < 0 ? 0 : issue->words[at], 0};
    issue_become(player, issue, id);
    memcpy(issue->words, words, sizeof words);
}

/* Some drivers end the process when these functions of OpenCL 1.0 are called. */
void substitutes_ordering(struct player *player, struct issue *issue) {
    if (player->version >= 120)
        become_marker(player, issue,
                      issue->function->id == API_clEnqueueMarker ? API_clEnqueueMarkerWithWaitList
                                                                 : API_clEnqueueBarrierWithWaitList);
    issue_invoke(player, issue);
    issue_check(player, issue);
}

/* Hints and notifications, which change no result. Drivers support them unevenly, so only the recording's
 * gets them. */
void substitutes_optional(struct player *player, struct issue *issue) {
    bool command = issue->function->flags & API_COMMAND;
    bool lacks_platform = issue->function->id == API_clUnloadPlatformCompiler && !issue->words[0];
    if (!player->report->same_device || lacks_platform) {
        player_adapted(player, "%s changes no result, and is left out", issue->function->name);
        if (!command)
            return;
        become_marker(player, issue, API_clEnqueueMarkerWithWaitList);
    }
    issue_invoke(player, issue);
    issue_check(player, issue);
}
