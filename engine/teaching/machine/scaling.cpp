#include "engine/teaching/machine/scaling.h"

#include "engine/teaching/machine/patterns.h"

namespace spikehelm {

Scaling predict_scaling(const RunProfile& profile, const ScalingOptions& options,
                        const std::stop_token& stop) {
  check_spreadable(profile);
  const double work_s = profile.useful_s() / profile.model_s(),
               serial_s = profile.serial_s / profile.model_s();
  const double exchanges = 1000 / profile.run.exchange_interval_ms();
  Scaling scaling{serial_s / (serial_s + work_s)};
  for (uint32_t nodes = 1; nodes <= options.most_nodes; nodes *= 2) {
    std::optional<Machine> machine;
    if (nodes > 1) machine.emplace(options.topology, nodes);
    const auto predict = [&](const Spread& spread) {
      ScalingPoint point{nodes, static_cast<uint32_t>(spread.shares_by_node.size())};
      point.compute_s = spread.busiest_s / profile.model_s();
      point.serial_s = serial_s * spread.growth;  // an upper bound
      if (machine) {
        Flow flow(*machine, options.costs, Flow::Keep::times, stop);
        send_spread(flow, profile, spread);
        point.exchange_s = exchanges * flow.totals().timing(options.switching).seconds();
      }
      point.speedup = spread.growth * (work_s + serial_s) / point.seconds();
      point.speedup_without_serial =
          spread.growth * (work_s + serial_s) / (point.compute_s + point.exchange_s);
      point.amdahl = 1 / (scaling.serial_fraction + (1 - scaling.serial_fraction) / nodes);
      return point;
    };
    scaling.strong.push_back(predict(spread_tiles(profile, nodes)));
    scaling.weak.push_back(predict(spread_grown(profile, nodes)));
  }
  return scaling;
}

}  // namespace spikehelm
