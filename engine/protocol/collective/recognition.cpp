#include "engine/protocol/collective/recognition.h"

#include <fmt/format.h>

#include "engine/protocol/collective/schedule.h"

namespace spikehelm {
namespace {

using enum Algorithm;

constexpr size_t kMostNamedRanks = 16;

// What stays the same however a student numbers the ranks.
struct Shape {
  explicit Shape(const Recognition& found)
      : heard(heard_from(found.messages, found.ranks)), targets(found.ranks), sources(found.ranks) {
    for (const OrderedMessage& message : found.messages) {
      targets[message.sender].set(message.receiver);
      sources[message.receiver].set(message.sender);
      if (message.carries.count() == 1) starters.set(message.sender);
      has_one_size = has_one_size && message.bytes == found.messages[0].bytes;
      largest = std::max(largest, message.bytes);
    }
  }

  static size_t most(const std::vector<RankSet>& sets) {
    return std::ranges::max(sets, {}, &RankSet::count).count();
  }

  uint32_t first_starter() const {
    uint32_t rank = 0;
    while (!starters[rank]) ++rank;
    return rank;
  }

  std::vector<RankSet> heard, targets, sources;
  RankSet starters;  // they sent before they had heard from anybody
  bool has_one_size = true;
  uint64_t largest = 0;
};

uint64_t textbook_messages(Collective collective, Algorithm algorithm, uint32_t ranks) {
  const Schedule schedule({collective, algorithm}, ranks);
  uint64_t messages = 0;
  for (uint32_t index = 0; index < schedule.rounds(); ++index) messages += schedule.round(index).size();
  return messages;
}

// `partners` is the most that any rank deals with. `trees` is 2 if one tree collects and another spreads.
void name_tree(Recognition& found, size_t partners, uint32_t trees) {
  const uint32_t others = found.ranks - 1;
  if (found.effort.messages != uint64_t{trees} * others) return;
  if (found.effort.rounds <= uint64_t{trees} * doublings(found.ranks)) found.algorithms.push_back(binomial);
  if (partners == others && found.effort.rounds == uint64_t{trees} * others)
    found.algorithms.push_back(linear);
  if (partners == 1 && trees == 1) found.algorithms.push_back(ring);
}

void name_broadcast(Recognition& found, const Shape& shape) {
  const uint32_t others = found.ranks - 1;
  found.collective = Collective::broadcast;
  found.root = shape.first_starter();
  std::vector<uint64_t> received(found.ranks);
  for (const OrderedMessage& message : found.messages) received[message.receiver] += message.bytes;
  std::erase(received, 0);
  found.vector_bytes = received.empty() ? 0 : std::ranges::max(received);
  for (uint32_t rank = 0; rank < found.ranks; ++rank) {
    if (!shape.heard[rank][found.root]) found.missed.push_back(rank);
  }
  if (!found.missed.empty()) return;
  if (shape.has_one_size) name_tree(found, Shape::most(shape.targets), 1);
  const uint64_t segments = found.effort.messages / others;
  if (Shape::most(shape.targets) == 1 && segments > 1 && segments <= kMostSegments &&
      found.effort == Effort{others + segments - 1, segments * others, found.vector_bytes * others}) {
    found.algorithms.push_back(pipelined);
    found.segments = static_cast<uint32_t>(segments);
  }
}

// The first message to each other rank is the scatter's. The rest take the vector round the ring.
void name_scatter_allgather(Recognition& found, const Shape& shape) {
  found.collective = Collective::broadcast;
  found.algorithms = {scatter_allgather};
  found.root = shape.first_starter();
  RankSet reached = shape.starters;
  uint64_t in_ring = 0;
  for (const OrderedMessage& message : found.messages) {
    if (reached[message.receiver]) in_ring += message.bytes;
    reached.set(message.receiver);
  }
  found.vector_bytes = in_ring / (found.ranks - 1);
}

void name_allreduce(Recognition& found, const Shape& shape) {
  const bool has_data = found.effort.bytes > 0;
  found.collective = has_data ? Collective::allreduce : Collective::barrier;
  found.vector_bytes = shape.largest;
  const auto counts_as = [&](Algorithm algorithm) {
    return found.effort.messages == textbook_messages(*found.collective, algorithm, found.ranks);
  };
  const bool in_pairs = shape.targets == shape.sources;
  if (!has_data && counts_as(dissemination) && shape.starters.count() == found.ranks)
    found.algorithms.push_back(dissemination);
  if (has_data && in_pairs && shape.has_one_size && counts_as(recursive_doubling) &&
      (found.ranks > 3 ||
       found.effort.rounds == Schedule({Collective::allreduce, recursive_doubling}, found.ranks).rounds()))
    found.algorithms.push_back(recursive_doubling);
  if (shape.has_one_size && found.effort.rounds > 1) name_tree(found, Shape::most(shape.sources), 2);
  if (!has_data) return;
  const bool is_ring = Shape::most(shape.targets) == 1 && counts_as(ring);
  const bool halves = in_pairs && counts_as(rabenseifner) && (found.ranks == 2 || !shape.has_one_size);
  if (is_ring) found.algorithms.push_back(ring);
  if (halves) found.algorithms.push_back(rabenseifner);
  if (is_ring || halves) found.vector_bytes = found.effort.bytes / (uint64_t{2} * (found.ranks - 1));
}

std::string list_ranks(std::span<const uint32_t> ranks, std::string_view separator) {
  return fmt::format("{}{}", fmt::join(ranks.first(std::min(ranks.size(), kMostNamedRanks)), separator),
                     ranks.size() > kMostNamedRanks ? std::string(separator) + "…" : "");
}

}  // namespace

Effort lower_bounds(Collective collective, uint32_t ranks, uint64_t vector_bytes) {
  const uint64_t messages = uint64_t{has_root(collective) ? 1U : 2U} * (ranks - 1);
  return {doublings(ranks), messages, messages * vector_bytes};
}

CollectiveSpec Recognition::textbook() const {
  const Algorithm fewest_rounds = has_root(*collective)                ? binomial
                                  : *collective == Collective::barrier ? dissemination
                                                                       : recursive_doubling;
  // A slow tree is best compared with the quick one, and any other with its own kind.
  const bool is_own_kind =
      !algorithms.empty() && algorithms[0] != linear && !(has_root(*collective) && algorithms[0] == ring);
  return {*collective,   is_own_kind ? algorithms[0] : fewest_rounds,        root, vector_bytes,
          Operator::sum, segments > 1 ? segments : CollectiveSpec().segments};
}

std::string Recognition::name() const {
  if (!cycle.empty()) return "a deadlock";
  if (!collective) return messages.empty() ? "no messages" : "no known collective";
  if (!missed.empty()) return "an incomplete broadcast";
  return name_of(*collective) + " by " +
         (algorithms.empty() ? "an algorithm of its own" : name_of(algorithms[0]));
}

std::string Recognition::sentence() const {
  if (!cycle.empty()) {
    return fmt::format("This is a deadlock, in which each of these ranks waits for the next: {} → {}.",
                       list_ranks(cycle, " → "), cycle[0]);
  }
  if (messages.empty()) return "The program sent no message of its own.";
  if (!collective)
    return "These messages are no broadcast, reduction, allreduce or barrier: no rank reaches all, and none "
           "hears from all.";
  if (!missed.empty()) {
    return fmt::format("This is a broadcast from rank {} that never reaches rank{} {}.", root,
                       missed.size() > 1 ? "s" : "", list_ranks(missed, ", "));
  }
  std::string words = fmt::format("This is {} {}", *collective == Collective::allreduce ? "an" : "a", name());
  if (has_root(*collective)) words += fmt::format(", with root {}", root);
  if (algorithms.size() > 1)
    words += fmt::format(". On {} ranks, {} is the same", ranks, name_of(algorithms[1]));
  return words + '.';
}

Recognition recognise(std::span<const TracedMessage> messages, std::vector<uint32_t> cycle, uint32_t ranks) {
  Recognition found{ranks, order_messages(messages, ranks), std::move(cycle)};
  for (const OrderedMessage& message : found.messages)
    found.effort = {message.round, found.effort.messages + 1, found.effort.bytes + message.bytes};
  if (found.messages.empty() || !found.cycle.empty() || ranks < 2) return found;

  const Shape shape(found);
  const auto knows_all = [&](const RankSet& heard) { return heard.count() == ranks; };
  const bool has_one_starter = shape.starters.count() == 1;
  if (std::ranges::all_of(shape.heard, knows_all)) {
    has_one_starter&& found.effort.messages ==
            textbook_messages(Collective::broadcast, scatter_allgather, ranks)
        ? name_scatter_allgather(found, shape)
        : name_allreduce(found, shape);
  } else if (has_one_starter) {
    name_broadcast(found, shape);
  } else if (const auto root = std::ranges::find_if(shape.heard, knows_all); root != shape.heard.end()) {
    found.collective = Collective::reduce;
    found.root = static_cast<uint32_t>(root - shape.heard.begin());
    found.vector_bytes = shape.largest;
    if (shape.has_one_size) name_tree(found, Shape::most(shape.sources), 1);
  }
  return found;
}

}  // namespace spikehelm
