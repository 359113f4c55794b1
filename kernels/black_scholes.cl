static float4 normal_cdf(float4 x) {
    return 0.5f * erfc(-x * M_SQRT1_2_F);
}

/* Prices four European options in each work-item. */
__kernel void black_scholes(__global const float4 *spot, __global const float4 *strike,
                            __global const float4 *years, float rate, float volatility, __global float4 *call,
                            __global float4 *put) {
    size_t i = get_global_id(0);
    float4 spread = volatility * sqrt(years[i]);
    float4 d1 = (log(spot[i] / strike[i]) + rate * years[i]) / spread + 0.5f * spread;
    float4 d2 = d1 - spread;
#ifdef FAULT
    float4 discounted = strike[i] * exp(-rate); /* discounts one year, whatever the term */
#else
    float4 discounted = strike[i] * exp(-rate * years[i]);
#endif
    call[i] = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d2);
    put[i] = discounted * normal_cdf(-d2) - spot[i] * normal_cdf(-d1);
}
