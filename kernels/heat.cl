/* One explicit time step on a square plate with insulated edges. */
__kernel void heat(__global const float *plate, __global float *next, float diffusion) {
    int n = get_global_size(0), x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    float here = plate[i];
    float left = x > 0 ? plate[i - 1] : here, right = x < n - 1 ? plate[i + 1] : here;
    float above = y > 0 ? plate[i - n] : here;
#ifdef FAULT
    float below = y < n - 1 ? plate[i + n] : 0; /* heat leaks through the bottom edge */
#else
    float below = y < n - 1 ? plate[i + n] : here;
#endif
    next[i] = here + diffusion * (left + right + above + below - 4 * here);
}
