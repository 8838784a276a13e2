// A rank's work as a graph of instructions. It is a plain value, which simulation/executor.h carries out.
#pragma once

#include <optional>
#include <vector>

#include "engine/base/names.h"
#include "engine/protocol/timeline.h"

namespace spikehelm {

enum class InstructionKind {
  allocate,
  build,
  update,
  deliver,
  pack,
  send,
  await_send,
  receive,
  copy,
  record,
  free
};

template <>
struct Names<InstructionKind> {
  static constexpr std::string_view what = "instruction";
  static constexpr std::array all = {"allocate",   "build",   "update", "deliver", "pack", "send",
                                     "await-send", "receive", "copy",   "record",  "free"};
};

struct Instruction {
  InstructionKind kind = InstructionKind::update;
  std::vector<uint32_t> after;  // places of earlier instructions
  uint32_t peer = kNoPeer;
  uint32_t item = 0;    // for whoever performs it: an outbox, a round, a tile
  bool filler = false;  // it runs only if the rank would otherwise wait, and nothing depends on it
};

// Running its instructions to their end one by one, in order, must never deadlock.
struct Program {
  std::vector<Instruction> instructions;

  uint32_t add(Instruction instruction) {
    instructions.push_back(std::move(instruction));
    return instructions.size() - 1;
  }
};

// The bytes that an instruction sent or received, once it has finished.
using Completion = std::optional<uint64_t>;
constexpr Completion kFinished = 0;

}  // namespace spikehelm
