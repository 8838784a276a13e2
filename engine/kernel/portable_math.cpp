#include "engine/kernel/portable_math.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace spikehelm {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The high part ends in enough zero bits that its product with any exponent is exact.
constexpr double kLn2High = 0x1.62e42feep-1, kLn2Low = 0x1.a39ef35793c76p-33;

// Coefficients come lowest power first.
template <size_t N>
double polynomial(const std::array<double, N>& coefficients, double x) {
  double sum = coefficients[N - 1];
  for (size_t i = N - 1; i-- > 0;) sum = sum * x + coefficients[i];
  return sum;
}

// For |x| up to ln(2) / 2.
double expm1_series(double x) {
  static constexpr auto kInverseFactorials = [] {
    std::array<double, 14> terms{};
    double factorial = 1;
    for (size_t i = 0; i < terms.size(); ++i) {
      factorial *= static_cast<double>(i + 1);
      terms[i] = 1 / factorial;
    }
    return terms;
  }();
  return x * polynomial(kInverseFactorials, x);
}

// The share above z, for z >= 0.
double upper_tail(double z) {
  if (z < 3) {
    double sum = 0, term = z;
    for (int n = 3; sum + term != sum; n += 2) {
      sum += term;
      term *= z * z / n;
    }
    return 0.5 - normal_density(z) * sum;
  }
  if (z > 39) return 0;
  double fraction = z;  // Laplace's continued fraction, from its far end
  for (int n = 50; n > 0; --n) fraction = z + n / fraction;
  return normal_density(z) / fraction;
}

// The rational approximations of Wichura (1988), Applied Statistics 37, algorithm AS 241.
struct Rational {
  std::array<double, 8> numerator, denominator;

  double operator()(double x) const { return polynomial(numerator, x) / polynomial(denominator, x); }
};

constexpr Rational kCentre = {
    {3.3871328727963666080, 1.3314166789178437745e2, 1.9715909503065514427e3, 1.3731693765509461125e4,
     4.5921953931549871457e4, 6.7265770927008700853e4, 3.3430575583588128105e4, 2.5090809287301226727e3},
    {1, 4.2313330701600911252e1, 6.8718700749205790830e2, 5.3941960214247511077e3, 2.1213794301586595867e4,
     3.9307895800092710610e4, 2.8729085735721942674e4, 5.2264952788528545610e3}};
constexpr Rational kNearTail = {
    {1.42343711074968357734, 4.63033784615654529590, 5.76949722146069140550, 3.64784832476320460504,
     1.27045825245236838258, 2.41780725177450611770e-1, 2.27238449892691845833e-2, 7.74545014278341407640e-4},
    {1, 2.05319162663775882187, 1.67638483018380384940, 6.89767334985100004550e-1, 1.48103976427480074590e-1,
     1.51986665636164571966e-2, 5.47593808499534494600e-4, 1.05075007164441684324e-9}};
constexpr Rational kFarTail = {
    {6.65790464350110377720, 5.46378491116411436990, 1.78482653991729133580, 2.96560571828504891230e-1,
     2.65321895265761230930e-2, 1.24266094738807843860e-3, 2.71155556874348757815e-5,
     2.01033439929228813265e-7},
    {1, 5.99832206555887937690e-1, 1.36929880922735805310e-1, 1.48753612908506148525e-2,
     7.86869131145613259100e-4, 1.84631831751005468180e-5, 1.42151175831644588870e-7,
     2.04426310338993978564e-15}};

}  // namespace

double portable_exp(double x) {
  if (std::isnan(x)) return x;
  if (x > 710) return kInfinity;
  if (x < -746) return 0;
  const double doublings = std::floor(x * std::numbers::log2e + 0.5);
  const double rest = (x - doublings * kLn2High) - doublings * kLn2Low;
  return std::ldexp(1 + expm1_series(rest), static_cast<int>(doublings));
}

double portable_expm1(double x) {
  return std::abs(x) <= std::numbers::ln2 / 2 ? expm1_series(x) : portable_exp(x) - 1;
}

double portable_log(double x) {
  if (!(x > 0)) return x == 0 ? -kInfinity : std::numeric_limits<double>::quiet_NaN();
  if (x == kInfinity) return x;
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  // log(m) = 2 atanh((m - 1) / (m + 1))
  static constexpr std::array kSeries = {2.0,      2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9, 2.0 / 11,
                                         2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21};
  const double ratio = (mantissa - 1) / (mantissa + 1);
  return exponent * kLn2High + (ratio * polynomial(kSeries, ratio * ratio) + exponent * kLn2Low);
}

double normal_density(double z) {
  return portable_exp(-z * z / 2) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

double normal_cdf(double z) { return z < 0 ? upper_tail(-z) : 1 - upper_tail(z); }

double normal_quantile(double p) {
  const double from_half = p - 0.5;
  if (std::abs(from_half) <= 0.425) return from_half * kCentre(0.180625 - from_half * from_half);
  const double tail = from_half < 0 ? p : 1 - p;
  if (tail <= 0) return std::copysign(kInfinity, from_half);
  const double depth = std::sqrt(-portable_log(tail));
  return std::copysign(depth <= 5 ? kNearTail(depth - 1.6) : kFarTail(depth - 5), from_half);
}

}  // namespace spikehelm
