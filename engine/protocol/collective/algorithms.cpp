// The rounds of each algorithm. The rings and the halving algorithms reorder a reduction's operands. The
// others keep them in order of rank, so they need its operator to be associative and no more.
#include <bit>

#include "engine/base/arithmetic.h"
#include "engine/protocol/collective/schedule.h"

namespace spikehelm {
namespace {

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

// Each holder passes half of its ranks to another, so the holders double in every round but the last.
Round binomial_broadcast(uint32_t ranks, uint32_t root, uint32_t index) {
  const auto edge = [&](uint64_t run) {
    return static_cast<uint32_t>(divide_up(run * ranks, uint64_t{2} << index));
  };
  Round round;
  for (uint32_t run = 0; run < 2U << index; run += 2) {
    const uint32_t begin = edge(run), middle = edge(run + 1), end = edge(run + 2);
    if (middle == begin || middle == end) continue;
    const uint32_t holder = root >= begin && root < end ? root : begin;
    round.push_back({holder, holder >= middle ? begin : middle});
  }
  return round;
}

// Each segment follows the one before it along a chain.
Round pipelined_broadcast(const CollectiveSpec& spec, uint32_t ranks, uint32_t index) {
  Round round;
  for (uint32_t hop = index - std::min(index, spec.segments - 1); hop <= index && hop + 1 < ranks; ++hop)
    round.push_back({(spec.root + hop) % ranks, (spec.root + hop + 1) % ranks, {index - hop}});
  return round;
}

// A scatter is a gather run backwards. A broadcast and a reduction take the same paths with one slot.
Round rooted(Collective collective, Algorithm algorithm, uint32_t ranks, uint32_t root, uint32_t index) {
  if (collective == Collective::broadcast && algorithm == Algorithm::binomial)
    return binomial_broadcast(ranks, root, index);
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

// A power of two of ranks, the members, do the doubling or halving. Each spare rank hands its part to a
// neighbour first, and gets its result last.
struct Members {
  explicit Members(uint32_t ranks) : count(std::bit_floor(ranks)), spare(ranks - count) {}

  uint32_t steps() const { return doublings(count); }
  uint32_t rounds_around(uint32_t own_rounds) const { return own_rounds + (spare > 0 ? 2 : 0); }
  uint32_t first_of(uint32_t member) const { return member + std::min(member, spare); }  // of its ranks
  uint32_t rank_of(uint32_t member) const { return first_of(member + 1) - 1; }
  Slots ranks_of(uint32_t first, uint32_t members) const {
    return {first_of(first), first_of(first + members) - first_of(first)};
  }

  // `blocks_of` takes the spare rank.
  Round hand_over(auto blocks_of, Merge merge) const {
    Round round;
    for (uint32_t rank = 0; rank < 2 * spare; rank += 2)
      round.push_back({rank, rank + 1, blocks_of(rank), merge});
    return round;
  }
  Round hand_back(auto blocks_of) const {
    Round round = hand_over(blocks_of, Merge::replace);
    for (Transfer& transfer : round) std::swap(transfer.sender, transfer.receiver);
    return round;
  }

  // Members at that distance swap something. `blocks_of` takes the sender.
  Round swap(uint32_t distance, bool reducing, auto blocks_of) const {
    Round round;
    round.reserve(count);
    for (uint32_t member = 0; member < count; ++member) {
      const Merge side = (member & distance) == 0 ? Merge::on_left : Merge::on_right;
      round.push_back(
          {rank_of(member), rank_of(member ^ distance), blocks_of(member), reducing ? side : Merge::replace});
    }
    return round;
  }

  uint32_t count, spare;
};

Round recursive_doubling(bool reducing, uint32_t ranks, uint32_t index) {
  const Members members(ranks);
  const auto whole_or = [&](Slots blocks) { return reducing ? Slots{} : blocks; };
  if (members.spare > 0 && index-- == 0)
    return members.hand_over([&](uint32_t rank) { return whole_or({rank}); },
                             reducing ? Merge::on_left : Merge::replace);
  if (index == members.steps())
    return members.hand_back([&](uint32_t rank) { return whole_or({rank + 1, ranks - 1}); });
  const uint32_t run = 1U << index;
  return members.swap(run, reducing,
                      [&](uint32_t member) { return whole_or(members.ranks_of(member / run * run, run)); });
}

// Pairs swap the half that the other keeps, ever closer and ever less. Rabenseifner's allreduce then runs the
// same swaps backwards to share the results.
Round recursive_halving(bool shares, uint32_t ranks, uint32_t index) {
  const Members members(ranks);
  const Slots all{0, shares ? members.count : ranks};
  if (members.spare > 0 && index-- == 0)
    return members.hand_over([&](uint32_t) { return all; }, Merge::on_left);
  const uint32_t steps = members.steps();
  if (index == (shares ? 2 : 1) * steps)
    return members.hand_back([&](uint32_t rank) { return shares ? all : Slots{rank}; });
  const bool halves = index < steps;
  const uint32_t run = 1U << (halves ? steps - 1 - index : index - steps);
  return members.swap(run, halves, [&](uint32_t member) {
    const uint32_t first = (halves ? member ^ run : member) / run * run;
    return shares ? Slots{first, run} : members.ranks_of(first, run);
  });
}

Round scan(Algorithm algorithm, uint32_t ranks, uint32_t index) {
  if (algorithm == Algorithm::linear) return {{index, index + 1, {}, Merge::on_left}};
  Round round;
  for (uint32_t rank = 0; rank + (1U << index) < ranks; ++rank)
    round.push_back({rank, rank + (1U << index), {}, Merge::on_left});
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

// Each block goes round once, and ends at its own rank.
Round ring_reduce_scatter(uint32_t ranks, uint32_t index) {
  return shift(
      ranks, 1, [&](uint32_t rank) { return Slots{(rank + ranks - 1 - index) % ranks}; }, Merge::on_left);
}

Round dissemination(uint32_t ranks, uint32_t index) {
  const uint32_t known = 1U << index;
  return shift(ranks, known, [&](uint32_t rank) { return Slots{(rank + ranks + 1 - known) % ranks, known}; });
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
  using enum Algorithm;
  if (ranks_ == 1) return 0;
  const Collective collective = spec_.collective;
  const Members members(ranks_);
  switch (spec_.algorithm) {
    case linear:
    case binomial:
      if (collective == Collective::alltoall) return 1;
      return (has_root(collective) || collective == Collective::scan ? 1 : 2) *
             inward_rounds(spec_.algorithm, ranks_);
    case recursive_doubling:
      return collective == Collective::scan ? doublings(ranks_) : members.rounds_around(members.steps());
    case recursive_halving:
      return members.rounds_around(members.steps());
    case rabenseifner:
      return members.rounds_around(2 * members.steps());
    case bruck:
    case dissemination:
      return doublings(ranks_);
    case pipelined:
      return ranks_ + spec_.segments - 2;
    case scatter_allgather:
      return doublings(ranks_) + ranks_ - 1;
    default:
      return (splits_vector() ? 2 : 1) * (ranks_ - 1);
  }
}

Round Schedule::round(uint32_t index) const {
  const Collective collective = spec_.collective;
  const Algorithm algorithm = spec_.algorithm;
  if (algorithm == Algorithm::pipelined) return pipelined_broadcast(spec_, ranks_, index);
  if (algorithm == Algorithm::scatter_allgather) {
    return index < doublings(ranks_)
               ? rooted(Collective::scatter, Algorithm::binomial, ranks_, spec_.root, index)
               : allgather(Algorithm::ring, ranks_, index - doublings(ranks_));
  }
  if (has_root(collective)) return rooted(collective, algorithm, ranks_, spec_.root, index);
  if (collective == Collective::alltoall) return alltoall(algorithm, ranks_, index);
  if (collective == Collective::scan) return scan(algorithm, ranks_, index);
  if (algorithm == Algorithm::linear || algorithm == Algorithm::binomial)
    return through_root(collective, algorithm, ranks_, index);
  if (algorithm == Algorithm::recursive_doubling)
    return recursive_doubling(reduces(collective), ranks_, index);
  if (algorithm == Algorithm::recursive_halving || algorithm == Algorithm::rabenseifner)
    return recursive_halving(algorithm == Algorithm::rabenseifner, ranks_, index);
  if (algorithm == Algorithm::dissemination) return dissemination(ranks_, index);
  if (collective == Collective::reduce_scatter) return ring_reduce_scatter(ranks_, index);
  return splits_vector() ? ring_allreduce(ranks_, index) : allgather(algorithm, ranks_, index);
}

}  // namespace spikehelm
