#include "engine/protocol/recording.h"

#include "engine/base/error.h"

namespace spikehelm {

template <class T>
std::optional<T> RecordingReader::next_of_kind() try {
  while (const auto record = file_.next<MessageHeader>()) {
    std::optional<Message> message = decode_message(*record);
    T* value = message ? std::get_if<T>(&*message) : nullptr;
    if (value == nullptr) continue;
    if constexpr (std::is_same_v<T, Frame>) {
      check_consistent(*value, run_);
    } else {
      check_consistent(*value);
    }
    return std::move(*value);
  }
  return std::nullopt;
} catch (const InputError& error) {
  refuse("{}: {}", file_.path().string(), error.what());
}

RecordingReader::RecordingReader(std::filesystem::path path)
    : file_(std::move(path), "telemetry", "telemetry recording", 1) {
  std::optional<RunInfo> run = next_of_kind<RunInfo>();
  if (!run) refuse("{}: the recording ends before the run began", file_.path().string());
  run_ = std::move(*run);
}

std::optional<Frame> RecordingReader::next() {
  std::optional<Frame> frame = next_of_kind<Frame>();
  if (!frame) return frame;
  // Version 0.1 called the wait for a window's sends `free`.
  for (InstructionSpan& span : frame->instructions) {
    if (span.kind == "free" && !span.changes_plan) span.kind = "await-send";
  }
  return frame;
}

}  // namespace spikehelm
