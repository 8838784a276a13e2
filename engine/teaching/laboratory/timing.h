#pragma once

#include <functional>

#include "engine/comm/communicator.h"

namespace spikehelm {

double median(std::vector<double> values);

// The median time of `run`, from the first rank's start to the last one's end. One more run comes first to
// warm up, and `prepare` comes before each. `origin_s` is about the same moment on every machine.
double time_on_all(const Communicator& world, double origin_s, size_t repeats,
                   const std::function<void()>& run, const std::function<void()>& prepare = {});

// 2, 4, 8 and so on, and then `ranks` itself.
std::vector<double> doubling_up_to(uint32_t ranks);

}  // namespace spikehelm
