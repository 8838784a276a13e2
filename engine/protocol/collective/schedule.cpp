#include "engine/protocol/collective/schedule.h"

#include "engine/base/arithmetic.h"

namespace spikehelm {

std::vector<Algorithm> algorithms_for(Collective collective) {
  using enum Algorithm;
  if (has_root(collective)) return {linear, binomial, ring};
  if (collective == Collective::allreduce) return {linear, binomial, ring, recursive_doubling};
  if (collective == Collective::allgather)
    return {linear, binomial, ring, recursive_doubling, bruck, pairwise};
  return {linear, ring, bruck, pairwise};
}

void check_algorithm(const CollectiveSpec& spec) {
  std::vector<std::string> names;
  for (const Algorithm algorithm : algorithms_for(spec.collective)) {
    if (algorithm == spec.algorithm) return;
    names.push_back(name_of(algorithm));
  }
  refuse("{} is no algorithm for {}, which has {}", name_of(spec.algorithm), name_of(spec.collective),
         join(names));
}

Schedule::Schedule(const CollectiveSpec& spec, uint32_t ranks) : spec_(spec), ranks_(ranks) {
  check_algorithm(spec);
  if (spec.root >= ranks) refuse("there is no rank {} to be the root; the last is {}", spec.root, ranks - 1);
  if (!has_root(spec.collective)) spec_.root = 0;
  if (reduces(spec.collective)) spec_.bytes = round_up(spec.bytes, kElementBytes);
}

uint32_t Schedule::slot_count() const {
  const bool whole =
      spec_.collective == Collective::broadcast || (reduces(spec_.collective) && !splits_vector());
  return whole ? 1 : ranks_;
}

uint64_t Schedule::slot_offset(uint32_t slot) const {
  return splits_vector() ? divide_up(spec_.bytes / kElementBytes * slot, uint64_t{ranks_}) * kElementBytes
                         : spec_.bytes * slot;
}

uint64_t Schedule::bytes(const Transfer& transfer) const {
  return transfer.blocks.count * slot_bytes(splits_vector() ? transfer.blocks.first : 0);
}

bool Schedule::starts_with(uint32_t rank, uint32_t slot) const {
  using enum Collective;
  if (spec_.collective == broadcast || spec_.collective == scatter) return rank == spec_.root;
  return (spec_.collective != gather && spec_.collective != allgather) || rank == slot;
}

bool Schedule::ends_with(uint32_t rank, uint32_t slot) const {
  using enum Collective;
  if (spec_.collective == gather || spec_.collective == reduce) return rank == spec_.root;
  return spec_.collective != scatter || rank == slot;
}

}  // namespace spikehelm
