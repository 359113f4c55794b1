/* The host gives INFECTION_PERCENT and SICK_DAYS as build options. */

typedef struct {
    uint random;
    ushort sick_days_left;
    uchar immune;
    uchar padding;
} agent_t;

/* Agent i meets neighbours[offsets[i]] up to, but not including, neighbours[offsets[i + 1]]. */
__kernel void meet(__global const agent_t *agents, __global const uint *offsets,
                   __global const uint *neighbours, __global uint *exposure) {
    size_t i = get_global_id(0);
    uint sick = 0, end = offsets[i + 1];
#ifdef FAULT
    end--; /* misses the last neighbour */
#endif
    for (uint edge = offsets[i]; edge < end; edge++)
        sick += agents[neighbours[edge]].sick_days_left > 0;
    exposure[i] = sick;
}

__kernel void update(__global agent_t *agents, __global const uint *exposure, __global uint *sick, uint day) {
    size_t i = get_global_id(0);
    __global agent_t *agent = &agents[i];
    agent->random = agent->random * 1664525 + 1013904223;
    if (agent->sick_days_left > 0)
        agent->immune = --agent->sick_days_left == 0;
    else if (!agent->immune && (agent->random >> 16) % 100 < exposure[i] * INFECTION_PERCENT)
        agent->sick_days_left = SICK_DAYS;
    if (agent->sick_days_left > 0)
        atomic_inc(&sick[day]);
}
