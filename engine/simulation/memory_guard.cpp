#include "engine/simulation/memory_guard.h"

#include "engine/backends/prediction.h"
#include "engine/comm/host.h"

namespace spikehelm {

MemoryGuard::MemoryGuard(const Network& network, const Communicator& world, const Communicator& host,
                         const RankRunner& runner, uint32_t threads, std::optional<uint64_t> limit)
    : network_(network),
      world_(world),
      host_(host),
      runner_(runner),
      hardware_{runner.backend().name() != "cpu", threads},
      limit_(limit),
      watch_(network, world, host.size(), runner, hardware_, limit) {}

std::string MemoryGuard::own_shortage(const Footprint& added, uint64_t held_on_device) const {
  const MemoryRequest request{world_.rank(), planning::host_peak(added), planning::device_peak(added),
                              held_on_device, runner_.backend().free_device_bytes()};
  return find_shortage(request, host_.sum(request.host), limit_);
}

std::string MemoryGuard::own_shortage(const Plan& next) const {
  Footprint added = runner_.predict(next);
  if (levels_.empty()) {
    const uint64_t later = planning::output_bytes(network_, share_of(next, world_.rank(), world_.size()));
    added.host_scratch = std::max(added.host_scratch, later + planning::checkpoint_bytes(network_));
  }
  return own_shortage(added, runner_.held_on_device());
}

std::string MemoryGuard::admit(const Plan& next) {
  std::string problem = world_.first_text(own_shortage(next));
  if (problem.empty()) expect(next);
  return problem;
}

void MemoryGuard::expect(const Plan& next) {
  upcoming_ = {};
  if (next.placement != runner_.plan().placement) {
    upcoming_ = std::async(std::launch::async, planning::predict_levels, std::cref(network_),
                           share_of(next, world_.rank(), world_.size()), hardware_, false);
  }
}

void MemoryGuard::refresh() {
  if (upcoming_.valid()) totals_ = upcoming_.get();
  watch_.refresh();
  Plan plan = runner_.plan();
  const auto present = static_cast<size_t>(plan.level);
  levels_.clear();
  for (size_t l = 0; l < totals_.size(); ++l) {
    plan.level = static_cast<MemoryLevel>(l);
    // No frame has measured the new plan yet, so its prediction stands in.
    levels_.push_back(
        {name_of(plan.level), world_.sum(totals_[l].host.total()), world_.sum(totals_[l].device.total()),
         l == present
             ? ""
             : world_.first_text(own_shortage(runner_.predict(plan), totals_[present].device.total()))});
  }
}

std::string explain_shortage(const std::string& shortage, MemoryLevel level) {
  return fmt::format(
      "not enough memory at level {}: {}. Try {}a smaller --scale or more machines; 'spikehelm estimate' "
      "predicts each level",
      name_of(level), shortage, level == MemoryLevel::procedural ? "" : "--memory-level procedural, ");
}

}  // namespace spikehelm
