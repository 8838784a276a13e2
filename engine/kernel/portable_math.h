// Functions that give the same bits on every machine, which the C library's do not promise. They use only
// operations that IEEE 754 defines exactly.
#pragma once

namespace spikehelm {

// Within a few units of the last place.
double portable_exp(double x);
double portable_expm1(double x);
double portable_log(double x);

// The standard normal distribution. The lower tail keeps its relative accuracy (1e-12) down to 1e-300.
double normal_density(double z);
double normal_cdf(double z);
double normal_quantile(double p);

}  // namespace spikehelm
