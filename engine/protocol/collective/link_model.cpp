#include "engine/protocol/collective/link_model.h"

namespace spikehelm {

LinkModel fit_link(std::span<const PingPong> samples) {
  // Divided by its own time, each sample gives the equation latency * a + s_per_byte * b = 1.
  double sum_a = 0, sum_b = 0, sum_aa = 0, sum_ab = 0, sum_bb = 0;
  for (const PingPong& sample : samples) {
    if (sample.one_way_s <= 0) continue;
    const double a = 1 / sample.one_way_s, b = a * static_cast<double>(sample.bytes);
    sum_a += a;
    sum_b += b;
    sum_aa += a * a;
    sum_ab += a * b;
    sum_bb += b * b;
  }
  if (sum_aa == 0) return {};
  const double determinant = sum_aa * sum_bb - sum_ab * sum_ab;
  const LinkModel fit{(sum_a * sum_bb - sum_b * sum_ab) / determinant,
                      (sum_b * sum_aa - sum_a * sum_ab) / determinant};
  if (determinant <= 1e-12 * sum_aa * sum_bb || fit.s_per_byte < 0) return {sum_a / sum_aa, 0};
  return fit.latency_s < 0 ? LinkModel{0, sum_b / sum_bb} : fit;
}

double predicted_seconds(const Schedule& schedule, const LinkModel& link) {
  double total_s = 0;
  for (uint32_t index = 0; index < schedule.rounds(); ++index) {
    std::vector<double> sending_s(schedule.ranks()), receiving_s(schedule.ranks());
    for (const Transfer& transfer : schedule.round(index)) {
      const double seconds = link.seconds(static_cast<double>(schedule.bytes(transfer)));
      sending_s[transfer.sender] += seconds;
      receiving_s[transfer.receiver] += seconds;
    }
    total_s += std::max(std::ranges::max(sending_s), std::ranges::max(receiving_s));
  }
  return total_s;
}

}  // namespace spikehelm
