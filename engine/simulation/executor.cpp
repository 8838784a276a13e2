#include "engine/simulation/executor.h"

#include <functional>

namespace spikehelm {
namespace {

bool is_local_work(InstructionKind kind) {
  using enum InstructionKind;
  return kind != pack && kind != send && kind != receive && kind != await_send;
}

}  // namespace

Executor::Executor(Program program, ExecutorKind kind)
    : program_(std::move(program)),
      kind_(kind),
      successors_(program_.instructions.size()),
      unmet_(successors_.size()),
      timings_(successors_.size()) {
  for (uint32_t place = 0; place < successors_.size(); ++place) {
    for (const uint32_t earlier : program_.instructions[place].after)
      successors_.at(earlier).push_back(place);
  }
  for (std::vector<uint32_t>* list : {&ready_, &in_flight_, &fillers_}) list->reserve(successors_.size());
}

Executor::Overhead Executor::run(Performer& performer, Patience patience) {
  std::ranges::fill(timings_, Timing{});
  overhead_ = {};
  lap();
  kind_ == ExecutorKind::in_order ? run_in_order(performer, patience) : run_out_of_order(performer, patience);
  return overhead_;
}

// Open MPI makes progress only after it has looked, so it takes a second look to see what has arrived.
void Executor::run_in_order(Performer& performer, Patience patience) {
  for (uint32_t place = 0; place < timings_.size(); ++place) {
    if (program_.instructions[place].filler || attempt(performer, place)) continue;
    for (Backoff backoff(patience); !attempt(performer, place) && !attempt(performer, place);) {
      backoff.wait();
      overhead_.wait_s += lap();
    }
  }
}

void Executor::run_out_of_order(Performer& performer, Patience patience) {
  ready_.clear();
  in_flight_.clear();
  fillers_.clear();
  for (uint32_t place = 0; place < unmet_.size(); ++place) {
    unmet_[place] = program_.instructions[place].after.size();
    if (unmet_[place] == 0) make_ready(place);
  }
  std::optional<Backoff> backoff;
  while (start_ready(performer)) {
    if (poll(performer) || poll(performer)) {
      backoff.reset();
    } else if (!fillers_.empty()) {
      attempt(performer, fillers_.back());
      fillers_.pop_back();
    } else {
      (backoff ? *backoff : backoff.emplace(patience)).wait();
      overhead_.wait_s += lap();
    }
  }
}

// Returns whether any instruction is still in flight.
bool Executor::start_ready(Performer& performer) {
  while (!ready_.empty()) {
    std::ranges::pop_heap(ready_, std::greater());
    const uint32_t place = ready_.back();
    ready_.pop_back();
    attempt(performer, place) ? retire(place) : in_flight_.push_back(place);
  }
  return !in_flight_.empty();
}

bool Executor::poll(Performer& performer) {
  const auto finishes = [&](uint32_t place) {
    const bool finished = attempt(performer, place);
    if (finished) retire(place);
    return finished;
  };
  return std::erase_if(in_flight_, finishes) > 0;
}

bool Executor::attempt(Performer& performer, uint32_t place) {
  const Instruction& instruction = program_.instructions[place];
  Timing& timing = timings_[place];
  const bool starting = !std::exchange(timing.ran, true);
  if (starting) timing.begin_s = clock_s_;
  const Completion completion = performer.perform(instruction, starting);
  const double spent_s = lap();
  if (!is_local_work(instruction.kind))
    (starting || completion ? overhead_.transfer_s : overhead_.wait_s) += spent_s;
  if (completion && !starting && instruction.kind == InstructionKind::receive)
    overhead_.last_peer = instruction.peer;
  timing.end_s = clock_s_;
  timing.bytes = completion.value_or(0);
  return completion.has_value();
}

void Executor::make_ready(uint32_t place) {
  if (program_.instructions[place].filler) return fillers_.push_back(place);
  ready_.push_back(place);
  std::ranges::push_heap(ready_, std::greater());
}

void Executor::retire(uint32_t place) {
  for (const uint32_t next : successors_[place]) {
    if (--unmet_[next] == 0) make_ready(next);
  }
}

double Executor::lap() {
  const double before_s = std::exchange(clock_s_, wall_seconds());
  return clock_s_ - before_s;
}

}  // namespace spikehelm
