/* One time step of a string with fixed ends. It is stable only while dt <= 1. */
__kernel void wave(__global const float *height, __global float *speed, __global float *next, float dt) {
    int n = get_global_size(0), i = get_global_id(0);
    float left = i > 0 ? height[i - 1] : 0;
#ifdef FAULT
    float right = i < n - 1 ? height[i + 2] : 0;
#else
    float right = i < n - 1 ? height[i + 1] : 0;
#endif
    float pull = left + right - 2 * height[i];
    speed[i] += dt * pull;
    next[i] = height[i] + dt * speed[i];
}
