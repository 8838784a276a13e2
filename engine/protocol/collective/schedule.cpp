#include "engine/protocol/collective/schedule.h"

#include "engine/base/arithmetic.h"

namespace spikehelm {

std::vector<Algorithm> algorithms_for(Collective collective) {
  using enum Algorithm;
  switch (collective) {
    case Collective::broadcast:
      return {linear, binomial, ring, pipelined, scatter_allgather};
    case Collective::allgather:
      return {linear, binomial, ring, recursive_doubling, bruck, pairwise};
    case Collective::allreduce:
      return {linear, binomial, ring, recursive_doubling, rabenseifner};
    case Collective::alltoall:
      return {linear, ring, bruck, pairwise};
    case Collective::scan:
      return {linear, recursive_doubling};
    case Collective::reduce_scatter:
      return {ring, recursive_halving};
    case Collective::barrier:
      return {linear, binomial, dissemination};
    default:
      return {linear, binomial, ring};
  }
}

std::vector<std::string> algorithm_names(Collective collective) {
  const std::vector<Algorithm> algorithms = algorithms_for(collective);
  std::vector<std::string> names(algorithms.size());
  std::ranges::transform(algorithms, names.begin(), name_of<Algorithm>);
  return names;
}

void check_algorithm(const CollectiveSpec& spec) {
  if (std::ranges::count(algorithms_for(spec.collective), spec.algorithm) > 0) return;
  refuse("{} is no algorithm for {}, which has {}", name_of(spec.algorithm), name_of(spec.collective),
         join(algorithm_names(spec.collective)));
}

Schedule::Schedule(const CollectiveSpec& spec, uint32_t ranks) : spec_(spec), ranks_(ranks) {
  check_algorithm(spec);
  if (spec.root >= ranks) refuse("there is no rank {} to be the root; the last is {}", spec.root, ranks - 1);
  if (!has_root(spec.collective)) spec_.root = 0;
  if (reduces(spec.collective)) spec_.bytes = round_up(spec.bytes, kElementBytes);
  if (spec.collective == Collective::barrier) spec_.bytes = 0;
}

bool Schedule::splits_vector() const {
  using enum Algorithm;
  const Algorithm algorithm = spec_.algorithm;
  return algorithm == pipelined || algorithm == scatter_allgather || algorithm == rabenseifner ||
         (algorithm == ring && spec_.collective == Collective::allreduce);
}

uint32_t Schedule::slot_count() const {
  using enum Collective;
  if (spec_.algorithm == Algorithm::pipelined) return spec_.segments;
  if (spec_.algorithm == Algorithm::rabenseifner) return std::bit_floor(ranks_);
  const Collective collective = spec_.collective;
  const bool one_vector = collective == broadcast || (reduces(collective) && collective != reduce_scatter);
  return one_vector && !splits_vector() ? 1 : ranks_;
}

uint64_t Schedule::slot_offset(uint32_t slot) const {
  if (!splits_vector()) return spec_.bytes * slot;
  const uint64_t unit = reduces(spec_.collective) ? kElementBytes : 1;
  return divide_up(spec_.bytes / unit * slot, uint64_t{slot_count()}) * unit;
}

// The parts of a vector can differ in size, but a run of them never wraps round.
uint64_t Schedule::bytes(const Transfer& transfer) const {
  const Slots& blocks = transfer.blocks;
  return splits_vector() ? slot_offset(blocks.first + blocks.count) - slot_offset(blocks.first)
                         : blocks.count * spec_.bytes;
}

bool Schedule::starts_with(uint32_t rank, uint32_t slot) const {
  using enum Collective;
  if (spec_.collective == broadcast || spec_.collective == scatter) return rank == spec_.root;
  return (spec_.collective != gather && spec_.collective != allgather && spec_.collective != barrier) ||
         rank == slot;
}

bool Schedule::ends_with(uint32_t rank, uint32_t slot) const {
  using enum Collective;
  if (spec_.collective == gather || spec_.collective == reduce) return rank == spec_.root;
  return (spec_.collective != scatter && spec_.collective != reduce_scatter) || rank == slot;
}

}  // namespace spikehelm
