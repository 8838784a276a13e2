#include "engine/protocol/own_algorithm.h"

#include "engine/protocol/recording.h"

namespace spikehelm {

Recognition read_own_algorithm(const std::filesystem::path& folder) {
  RecordingReader recording(folder / kRecordingFile);
  if (!recording.run().is_program)
    refuse("{}: this is a simulation, and not a program under 'spikehelm watch'", folder.string());
  std::vector<TracedMessage> messages;
  std::vector<uint32_t> cycle;
  bool has_sent = false, has_ended = false;
  while (std::optional<Frame> frame = recording.next()) {
    if (!frame->messages.empty()) messages = std::move(frame->messages);
    cycle = std::move(frame->cycle);
    has_sent = has_sent || !frame->traffic.empty();
    has_ended = frame->finished;
  }
  if (cycle.empty() && !has_ended)
    refuse("{}: the program has not ended, or its recording was cut short", folder.string());
  if (cycle.empty() && messages.empty() && has_sent) {
    refuse(
        "{}: its messages were too many to trace, or none arrived. Rounds are found for up to {} ranks and "
        "{} messages",
        folder.string(), kMostTracedRanks, format_count(kMostTracedMessages));
  }
  try {
    return recognise(messages, std::move(cycle), recording.run().ranks);
  } catch (const InputError& error) {
    refuse("{}: {}", folder.string(), error.what());
  }
}

}  // namespace spikehelm
