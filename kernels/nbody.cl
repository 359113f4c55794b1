/* A body is its position and, in w, its mass. */
__kernel void nbody(__global const float4 *bodies, __global float4 *moved, __global float4 *velocities,
                    float time_step, float softening) {
    size_t i = get_global_id(0), count = get_global_size(0);
    float4 body = bodies[i], pull = 0;
    for (size_t j = 0; j < count; j++) {
        float4 other = bodies[j], apart = (float4)(other.xyz - body.xyz, 0);
        float inverse = rsqrt(dot(apart, apart) + softening);
#ifdef FAULT
        pull += apart * (other.w * inverse * inverse); /* apart is not a unit vector */
#else
        pull += apart * (other.w * inverse * inverse * inverse);
#endif
    }
    velocities[i] += pull * time_step;
    moved[i] = body + velocities[i] * time_step;
}
