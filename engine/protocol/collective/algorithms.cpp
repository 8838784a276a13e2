// The rounds of each algorithm. All but the rings keep a reduction's operands in order of rank, so they need
// its operator to be associative and no more.
#include <bit>

#include "engine/protocol/collective/schedule.h"

namespace spikehelm {
namespace {

uint32_t doublings(uint32_t ranks) { return std::bit_width(ranks - 1); }

uint32_t inward_rounds(Algorithm algorithm, uint32_t ranks) {
  return algorithm == Algorithm::binomial ? doublings(ranks) : ranks - 1;
}

// A round of a gather.
Round towards_root(Algorithm algorithm, uint32_t ranks, uint32_t root, uint32_t index) {
  if (algorithm == Algorithm::linear) {
    const uint32_t sender = index < root ? root - 1 - index : index + 1;
    return {{sender, root, {sender}}};
  }
  if (algorithm == Algorithm::ring) {
    const uint32_t sender = (root + ranks - 1 - index) % ranks;
    return {{sender, (sender + ranks - 1) % ranks, {sender, index + 1}}};
  }
  // Neighbouring runs of ranks join. The first rank of a run holds its data, unless the root is in it.
  Round round;
  const uint32_t run = 1U << index;
  for (uint32_t left = 0, right = run; right < ranks; left += 2 * run, right += 2 * run) {
    const uint32_t end = std::min(right + run, ranks);
    round.push_back(root >= right && root < end
                        ? Transfer{left, root, {left, run}}
                        : Transfer{right, root >= left && root < right ? root : left, {right, end - right}});
  }
  return round;
}

// A scatter is a gather run backwards. A broadcast and a reduction take the same paths with one slot.
Round rooted(Collective collective, Algorithm algorithm, uint32_t ranks, uint32_t root, uint32_t index) {
  const bool outwards = collective == Collective::broadcast || collective == Collective::scatter;
  Round round =
      towards_root(algorithm, ranks, root, outwards ? inward_rounds(algorithm, ranks) - 1 - index : index);
  for (Transfer& transfer : round) {
    if (outwards) std::swap(transfer.sender, transfer.receiver);
    if (collective == Collective::broadcast || collective == Collective::reduce) transfer.blocks = {};
    if (collective == Collective::reduce) {
      const bool from_left = algorithm != Algorithm::ring && transfer.sender < transfer.receiver;
      transfer.merge = from_left ? Merge::on_left : Merge::on_right;
    }
  }
  return round;
}

// A gather or a reduction to rank 0, followed by the same rounds backwards to share the result.
Round through_root(Collective collective, Algorithm algorithm, uint32_t ranks, uint32_t index) {
  const uint32_t inwards = inward_rounds(algorithm, ranks);
  if (index < inwards)
    return rooted(reduces(collective) ? Collective::reduce : Collective::gather, algorithm, ranks, 0, index);
  Round round = rooted(Collective::scatter, algorithm, ranks, 0, index - inwards);
  for (Transfer& transfer : round) {
    const Slots held = transfer.blocks;
    transfer.blocks =
        reduces(collective) ? Slots{} : Slots{(held.first + held.count) % ranks, ranks - held.count};
  }
  return round;
}

// A power of two of ranks do the doubling. Each spare one hands its part to a neighbour first, and gets the
// result last.
Round recursive_doubling(bool reducing, uint32_t ranks, uint32_t index) {
  const uint32_t participants = std::bit_floor(ranks), spare = ranks - participants;
  Round round;
  const auto add = [&](uint32_t sender, uint32_t receiver, Slots blocks, Merge merge) {
    round.push_back({sender, receiver, reducing ? Slots{} : blocks, reducing ? merge : Merge::replace});
  };
  if (spare > 0 && (index == 0 || index > doublings(participants))) {
    for (uint32_t rank = 0; rank < 2 * spare; rank += 2) {
      index == 0 ? add(rank, rank + 1, {rank}, Merge::on_left)
                 : add(rank + 1, rank, {rank + 1, ranks - 1}, Merge::replace);
    }
    return round;
  }
  const auto first_of = [&](uint32_t member) { return member + std::min(member, spare); };
  const auto rank_of = [&](uint32_t member) { return first_of(member + 1) - 1; };
  const uint32_t run = 1U << (spare > 0 ? index - 1 : index);
  for (uint32_t member = 0; member < participants; ++member) {
    const uint32_t begin = first_of(member / run * run), end = first_of(member / run * run + run);
    add(rank_of(member), rank_of(member ^ run), {begin, end - begin},
        (member & run) == 0 ? Merge::on_left : Merge::on_right);
  }
  return round;
}

// Every rank sends to the one `distance` further on.
template <class Blocks>
Round shift(uint32_t ranks, uint32_t distance, Blocks blocks_of, Merge merge = Merge::replace) {
  Round round;
  round.reserve(ranks);
  for (uint32_t rank = 0; rank < ranks; ++rank)
    round.push_back({rank, (rank + distance) % ranks, blocks_of(rank), merge});
  return round;
}

Round allgather(Algorithm algorithm, uint32_t ranks, uint32_t index) {
  if (algorithm == Algorithm::pairwise)
    return shift(ranks, index + 1, [](uint32_t rank) { return Slots{rank}; });
  if (algorithm == Algorithm::ring)
    return shift(ranks, 1, [&](uint32_t rank) { return Slots{(rank + ranks - index) % ranks}; });
  const uint32_t held = 1U << index;
  return shift(ranks, ranks - held, [&](uint32_t rank) { return Slots{rank, std::min(held, ranks - held)}; });
}

// Each part goes round once to be reduced, and once more to be shared.
Round ring_allreduce(uint32_t ranks, uint32_t index) {
  return shift(
      ranks, 1, [&](uint32_t rank) { return Slots{(rank + 2 * ranks - index) % ranks}; },
      index < ranks - 1 ? Merge::on_left : Merge::replace);
}

Round alltoall(Algorithm algorithm, uint32_t ranks, uint32_t index) {
  const auto all_send = [&](uint32_t distance, Slots blocks) {
    return shift(ranks, distance, [&](uint32_t /*rank*/) { return blocks; });
  };
  if (algorithm == Algorithm::pairwise) return all_send(index + 1, {index + 1});
  if (algorithm == Algorithm::ring) return all_send(1, {index + 1, ranks - 1 - index});
  if (algorithm == Algorithm::bruck) {
    const uint32_t bit = 1U << index;
    return all_send(bit, {0, ranks / (2 * bit) * bit + std::max(ranks % (2 * bit), bit) - bit, bit});
  }
  Round all_at_once;
  for (uint32_t distance = 1; distance < ranks; ++distance) {
    const Round part = all_send(distance, {distance});
    all_at_once.insert(all_at_once.end(), part.begin(), part.end());
  }
  return all_at_once;
}

}  // namespace

uint32_t Schedule::rounds() const {
  if (ranks_ == 1) return 0;
  if (has_root(spec_.collective)) return inward_rounds(spec_.algorithm, ranks_);
  switch (spec_.algorithm) {
    case Algorithm::linear:
    case Algorithm::binomial:
      return spec_.collective == Collective::alltoall ? 1 : 2 * inward_rounds(spec_.algorithm, ranks_);
    case Algorithm::recursive_doubling:
      return doublings(ranks_) + (std::has_single_bit(ranks_) ? 0 : 1);
    case Algorithm::bruck:
      return doublings(ranks_);
    default:
      return (splits_vector() ? 2 : 1) * (ranks_ - 1);
  }
}

Round Schedule::round(uint32_t index) const {
  const Collective collective = spec_.collective;
  const Algorithm algorithm = spec_.algorithm;
  if (has_root(collective)) return rooted(collective, algorithm, ranks_, spec_.root, index);
  if (collective == Collective::alltoall) return alltoall(algorithm, ranks_, index);
  if (algorithm == Algorithm::linear || algorithm == Algorithm::binomial)
    return through_root(collective, algorithm, ranks_, index);
  if (algorithm == Algorithm::recursive_doubling)
    return recursive_doubling(reduces(collective), ranks_, index);
  return splits_vector() ? ring_allreduce(ranks_, index) : allgather(algorithm, ranks_, index);
}

}  // namespace spikehelm
