#include "engine/protocol/recording.h"

#include <array>

#include "engine/base/error.h"

namespace spikehelm {

template <class T>
std::optional<T> RecordingReader::next_of_kind() try {
  std::array<char, 1 << 16> piece;
  for (;;) {
    while (std::optional<Message> message = reader_.next()) {
      T* value = std::get_if<T>(&*message);
      if (value == nullptr) continue;
      if constexpr (std::is_same_v<T, Frame>) {
        check_consistent(*value, run_);
      } else {
        check_consistent(*value);
      }
      return std::move(*value);
    }
    stream_.read(piece.data(), piece.size());
    if (stream_.gcount() == 0) return std::nullopt;
    read_to_ += stream_.gcount();
    reader_.feed({piece.data(), static_cast<size_t>(stream_.gcount())});
  }
} catch (const InputError& error) {
  refuse("{}: {}", path_.string(), error.what());
}

RecordingReader::RecordingReader(std::filesystem::path path)
    : path_(std::move(path)), stream_(path_, std::ios::binary) {
  if (!stream_) refuse("{}: cannot be opened", path_.string());
  std::string header(kRecordingHeader.size(), '\0');
  stream_.read(header.data(), static_cast<std::streamsize>(header.size()));
  if (header != kRecordingHeader) refuse("{}: this is not a telemetry recording of format 1", path_.string());
  std::optional<RunInfo> run = next_of_kind<RunInfo>();
  if (!run) refuse("{}: the recording ends before the run began", path_.string());
  run_ = std::move(*run);
}

std::optional<Frame> RecordingReader::next() { return next_of_kind<Frame>(); }

void RecordingReader::seek(uint64_t place) {
  if (place == offset()) return;
  stream_.clear();
  stream_.seekg(static_cast<std::streamoff>(place));
  reader_ = {};
  read_to_ = place;
}

}  // namespace spikehelm
