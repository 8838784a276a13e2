#pragma once

#include "engine/base/error.h"
#include "engine/comm/communicator.h"

namespace spikehelm {

// A failure that every rank knows of, so that the job can end in order with one message.
struct SharedFailure : std::runtime_error {
  SharedFailure(int exit_status, const std::string& text) : std::runtime_error(text), status(exit_status) {}

  int status;
};

// If the work throws on any rank, all throw a SharedFailure. It must not wait for another rank.
template <class Work>
void on_every_rank(const Communicator& world, Work work) {
  std::string failure;  // the exit status as one character, then the message
  try {
    work();
  } catch (const SharedFailure& error) {  // of a smaller group of ranks
    failure = static_cast<char>(error.status) + error_text(error);
  } catch (const std::exception& error) {
    failure = static_cast<char>(exit_status(error)) + error_text(error);
  }
  failure = world.first_text(failure);
  if (!failure.empty()) throw SharedFailure(failure[0], failure.substr(1));
}

template <class Work>
void on_root(const Communicator& world, Work work) {
  on_every_rank(world, [&] {
    if (world.is_root()) work();
  });
}

}  // namespace spikehelm
