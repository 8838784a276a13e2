#include "engine/simulation/tracer.h"

#include <deque>
#include <map>

#include "engine/base/hash.h"

namespace spikehelm {
namespace {

constexpr size_t kSpansOfAllRanks = 1 << 16, kFewestSpans = 64;
constexpr uint32_t kAbsent = ~0U;

// Pairs the sends from one rank to another with that one's receives, in order.
void add_messages(Frame& frame) {
  std::map<std::tuple<uint64_t, bool, uint32_t, uint32_t>, std::deque<uint32_t>> sent;
  for (const bool sending : {true, false}) {
    for (uint32_t place = 0; place < frame.instructions.size(); ++place) {
      const InstructionSpan& span = frame.instructions[place];
      if (span.peer == kNoPeer || span.kind != (sending ? "send" : "receive")) continue;
      std::deque<uint32_t>& sends = sent[{span.step, span.changes_plan, sending ? span.rank : span.peer,
                                          sending ? span.peer : span.rank}];
      if (sending) {
        sends.push_back(place);
      } else if (!sends.empty()) {
        frame.dependencies.push_back({sends.front(), place});
        sends.pop_front();
      }
    }
  }
}

}  // namespace

Tracer::Tracer(const Communicator& world)
    : world_(world), most_spans_(std::max(kSpansOfAllRanks / world.size(), kFewestSpans)) {
  const Communicator host = world.on_this_host();
  world.sum(0);
  origin_s_ = host.all_gather_one(wall_seconds())[0];
  const size_t usual_spans = std::min<size_t>(most_spans_, size_t{kWindows} * (4 * world.size() + 8));
  spans_.reserve(usual_spans);
  edges_.reserve(3 * usual_spans);
  places_.reserve(usual_spans);
  last_window_.reserve(usual_spans);
  samples_.reserve(kLongestFrame / 4);
}

bool Tracer::samples(Step step) { return mix(step) % 8 == 0; }

void Tracer::remember(const Executor& executor, Step step) {
  const std::vector<Instruction>& instructions = executor.program().instructions;
  for (size_t i = 0; i < instructions.size(); ++i) {
    if (!executor.timings()[i].ran) continue;
    if (next_recent_ == recent_.size()) recent_.emplace_back();
    recent_[next_recent_] = {world_.rank(), instructions[i].peer, step, instructions[i].kind,
                             false,         executor.timings()[i]};
    if (++next_recent_ == recent_.capacity()) next_recent_ = 0;
  }
}

// The search goes back from the newest, so it never finds what a rewind has abandoned.
bool Tracer::recall(Step step) {
  const auto by_age = [&](size_t age) -> const Span& {
    return recent_[(next_recent_ + recent_.size() - 1 - age) % recent_.size()];
  };
  size_t age = 0;
  while (age < recent_.size() && by_age(age).step > step) ++age;
  while (age + 1 < recent_.size() && by_age(age + 1).step == by_age(age).step) ++age;
  // The oldest window of a full ring may have lost its beginning.
  const bool is_kept = age < recent_.size() && age + 1 < recent_.capacity();
  if (world_.sum<uint32_t>(is_kept ? 0 : 1) > 0) return false;
  for (uint32_t windows = 0; age < recent_.size() && spans_.size() < most_spans_; --age) {
    if (spans_.empty() || by_age(age).step != spans_.back().step) ++windows;
    if (windows > kWindows) break;
    spans_.push_back(by_age(age));
  }
  return has_recalled_ = true;
}

void Tracer::add_window(const Executor& executor, Step step) {
  if (recent_.capacity() > 0) remember(executor, step);
  if (windows_to_trace_ == 0 || --windows_to_trace_ >= kWindows) return;
  const auto update = static_cast<uint32_t>(spans_.size());
  if (!add(executor, step, false)) return;
  for (const uint32_t earlier : last_window_) edges_.push_back({world_.rank(), {earlier, update}});
  last_window_.clear();
  for (uint32_t place = update; place < spans_.size(); ++place) {
    const InstructionKind kind = spans_[place].kind;
    if (kind == InstructionKind::receive || kind == InstructionKind::deliver) last_window_.push_back(place);
  }
}

void Tracer::add_change(const Executor& executor, Step step, double build_begin_s, double build_end_s) {
  const size_t build = spans_.size();
  last_window_.clear();
  if (add(executor, step, true)) spans_[build].timing = {true, build_begin_s, build_end_s};
}

// On very many ranks a program may not fit, and then its last sends and receives are left out.
bool Tracer::add(const Executor& executor, Step step, bool changes_plan) {
  const std::vector<Instruction>& instructions = executor.program().instructions;
  if (!spans_.empty() && spans_.size() + instructions.size() > most_spans_) return false;
  places_.assign(instructions.size(), kAbsent);
  for (size_t i = 0; i < instructions.size(); ++i) {
    const Instruction& instruction = instructions[i];
    if (!executor.timings()[i].ran || (spans_.size() >= most_spans_ && instruction.peer != kNoPeer)) continue;
    places_[i] = spans_.size();
    spans_.push_back(
        {world_.rank(), instruction.peer, step, instruction.kind, changes_plan, executor.timings()[i]});
    for (const uint32_t earlier : instruction.after) {
      if (places_[earlier] != kAbsent) edges_.push_back({world_.rank(), {places_[earlier], places_[i]}});
    }
  }
  return true;
}

void Tracer::gather(Step begin, Step end, Frame& frame) {
  frame.clock_s = wall_seconds() - origin_s_;
  frame.recalled = std::exchange(has_recalled_, false);
  gather_spans(frame);
  if (world_.size() > 1) reduce_samples(begin, end, frame);
}

void Tracer::gather_spans(Frame& frame) {
  for (Span& span : spans_) {
    span.timing.begin_s -= origin_s_;
    span.timing.end_s -= origin_s_;
  }
  std::vector<uint32_t> first_of_rank(world_.size() + 1);
  for (const Span& span : world_.gather<Span>(spans_)) {
    frame.instructions.push_back({span.rank, span.step, name_of(span.kind), span.changes_plan, span.peer,
                                  span.timing.bytes, span.timing.begin_s, span.timing.end_s});
    ++first_of_rank[span.rank + 1];
  }
  std::partial_sum(first_of_rank.begin(), first_of_rank.end(), first_of_rank.begin());
  for (const auto& [rank, edge] : world_.gather<Edge>(edges_))
    frame.dependencies.push_back({first_of_rank[rank] + edge.before, first_of_rank[rank] + edge.after});
  add_messages(frame);
  spans_.clear();
  edges_.clear();
  last_window_.clear();
}

double Tracer::sampled_seconds() const {
  double sum = 0;
  for (const Sample& sample : samples_) sum += sample.cpu_s;
  return sum;
}

// A rank that exchanges nothing has no samples, and no other waits for it. Positive floats are in the order
// of their bits, so one maximum finds both a window's longest time and the rank that took it.
void Tracer::reduce_samples(Step begin, Step end, Frame& frame) {
  std::vector<uint64_t> slowest(end - begin);
  for (const Sample& sample : samples_)
    slowest[sample.step - begin] = uint64_t{std::bit_cast<uint32_t>(sample.cpu_s)} << 32 | world_.rank();
  samples_.clear();
  world_.reduce(slowest, MPI_MAX);
  if (!world_.is_root()) return;
  for (const uint64_t peak : slowest) {
    if (peak == 0) continue;
    ++frame.sampled_windows;
    frame.sampled_peak_s += std::bit_cast<float>(static_cast<uint32_t>(peak >> 32));
    ++frame.ranks[static_cast<uint32_t>(peak)].slowest_windows;
  }
}

}  // namespace spikehelm
