// Results as the columns that Python gets, from a live simulation or from a run folder.
#pragma once

#include <string>

#include "app/python/arrays.h"

namespace spikehelm::python {

struct SpikeColumns {
  std::vector<double> times_ms;
  std::vector<int64_t> node_ids;

  nb::tuple to_python() && {
    return nb::make_tuple(to_numpy(std::move(times_ms)), to_numpy(std::move(node_ids)));
  }
};

struct TraceColumns {
  std::vector<double> times_ms;
  std::vector<int64_t> node_ids;
  std::vector<float> values;  // by time and then neuron
  std::string unit;

  nb::tuple to_python() && {
    return nb::make_tuple(to_numpy(std::move(times_ms)), to_numpy(std::move(node_ids)),
                          to_numpy(std::move(values)), nb::str(unit.c_str()));
  }
};

struct SynapseColumns {
  std::vector<int64_t> sources, targets;
  std::vector<double> weights, delays_ms;

  void add(uint64_t source, uint64_t target, double weight, double delay_ms) {
    sources.push_back(static_cast<int64_t>(source));
    targets.push_back(static_cast<int64_t>(target));
    weights.push_back(weight);
    delays_ms.push_back(delay_ms);
  }

  nb::tuple to_python() && {
    return nb::make_tuple(to_numpy(std::move(sources)), to_numpy(std::move(targets)),
                          to_numpy(std::move(weights)), to_numpy(std::move(delays_ms)));
  }
};

}  // namespace spikehelm::python
