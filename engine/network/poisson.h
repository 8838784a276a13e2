#pragma once

#include <vector>

#include "engine/kernel/poisson_step.h"
#include "engine/model/model.h"
#include "engine/network/spike.h"
#include "engine/network/tiling.h"

namespace spikehelm {

// Independent Poisson trains into the neurons of one population.
//
// A count is found by inversion from a 32-bit number. Its top half is the neuron's own, and its bottom half
// is drawn once for the tile and step. That halves the cost of the draws and keeps each neuron's distribution
// exact to 2^-32; the covariance between neurons that it causes is below 2^-32 for each bound.
class PoissonInput {
 public:
  PoissonInput(uint64_t key, double mean_per_step, double weight, Step first_step, Step last_step,
               uint32_t port_channel = 0);

  bool active(Step step) const { return step >= first_step_ && step <= last_step_ && !is_zero(); }
  bool over(Step step) const { return step > last_step_; }
  void end_at(Step last_step) { last_step_ = last_step; }
  float weight() const { return weight_; }
  uint32_t port_channel() const { return port_channel_; }  // of neurons that have receptor ports
  uint64_t key() const { return key_; }
  Step first_step() const { return first_step_; }
  Step last_step() const { return last_step_; }
  int32_t least() const { return least_; }
  const std::vector<uint32_t>& thresholds() const { return thresholds_; }

  // The caller fills in where the input goes. The task points into `bounds`.
  kernel::PoissonTask task(TileOrigin tile, Step step, std::vector<uint32_t>& bounds) const;

 private:
  bool is_zero() const { return least_ == 0 && thresholds_.empty(); }

  uint64_t key_;
  float weight_;
  uint32_t port_channel_;
  Step first_step_, last_step_;
  int32_t least_ = 0;
  std::vector<uint32_t> thresholds_;  // ascending; a number above k of them gives a count of least_ + k
};

// One of a model's drives, as a series of inputs with a constant rate. All have the same key, so the random
// numbers of a step do not depend on the rate.
class DriveInput {
 public:
  DriveInput(uint64_t key, PoissonDrive drive, double dt_ms, Step delay, uint32_t port_channel = 0);

  // The input that the neurons take in from `step` until its rate changes.
  PoissonInput from(Step step) const;

 private:
  uint64_t key_;
  PoissonDrive drive_;
  double dt_ms_;
  Step delay_;
  uint32_t port_channel_;
};

}  // namespace spikehelm
