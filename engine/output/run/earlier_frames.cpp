#include "engine/output/run/earlier_frames.h"

#include "engine/base/error.h"

namespace spikehelm {
namespace {

constexpr size_t kMostBytesForRelay = size_t{32} << 20;

bool count_alike(const RunInfo& a, const RunInfo& b) {
  const auto is_alike = [](const PopulationInfo& x, const PopulationInfo& y) {
    // Version 0.1 left spike sources out of the raster.
    return x.name == y.name && x.area == y.area && x.neurons == y.neurons &&
           (x.raster_stride == y.raster_stride || !y.takes_input());
  };
  return a.dt_ms == b.dt_ms && a.bin_ms == b.bin_ms && a.areas.size() == b.areas.size() &&
         std::ranges::equal(a.populations, b.populations, is_alike);
}

// What is not named here is left out, so that a later kind of measurement is too.
Frame without_measurements(Frame old) {
  Frame frame{.begin_ms = old.begin_ms, .end_ms = old.end_ms};
  const auto keep = [&](auto... members) { ((frame.*members = std::move(old.*members)), ...); };
  keep(&Frame::spikes, &Frame::spike_digest, &Frame::first_bin, &Frame::spike_counts, &Frame::step_counts,
       &Frame::raster, &Frame::probes, &Frame::probe_ids, &Frame::potentials, &Frame::outcomes, &Frame::alarm,
       &Frame::edits, &Frame::trials_to_come);
  for (Outcome& outcome : frame.outcomes) outcome.ticket = 0;  // no viewer of this run has asked for it
  return frame;
}

}  // namespace

EarlierFrames::EarlierFrames(const std::filesystem::path& recording, const RunInfo& run,
                             const SavedRun& saved, const SavedPast& past)
    : path_(recording), reader_(recording), first_frame_at_(reader_.offset()), saved_(saved), past_(past) {
  if (!count_alike(reader_.run(), run)) refuse("{}: it has other populations than the model", path_.string());
  read([](const Frame&) {});
}

void EarlierFrames::read(const std::function<void(Frame)>& take) {
  const double end_ms = saved_.time_ms, margin_ms = reader_.run().dt_ms / 2;
  const auto is_before = [&](const Outcome& outcome) { return outcome.time_ms < end_ms - margin_ms; };
  reader_.seek(first_frame_at_);
  for (bool first = true;; first = false) {
    std::optional<Frame> frame = reader_.next();
    if (!frame) refuse("{}: it ends before {} ms", path_.string(), end_ms);
    const bool is_last = frame->end_ms > end_ms - margin_ms;
    if (is_last && (frame->end_ms > end_ms + margin_ms || frame->spike_digest != saved_.digest))
      refuse("{}: it is not of the run that wrote the checkpoint", path_.string());
    std::erase_if(frame->outcomes, std::not_fn(is_before));
    if (first || frame->end_ms > frame->begin_ms || !frame->outcomes.empty())
      take(without_measurements(*frame));
    if (!is_last) continue;
    // Only the checkpoint knows which commands of its own step came before it. They get a frame of their own,
    // which a rewind to that step drops.
    Frame commands = standing_frame_after(std::move(*frame));
    std::ranges::remove_copy_if(past_.outcomes, std::back_inserter(commands.outcomes), is_before);
    return take(without_measurements(std::move(commands)));
  }
}

EarlierFrames::Copied EarlierFrames::copy_to(RecordingFile& recording) {
  Copied copied;
  size_t bytes = 0;
  read([&](Frame frame) {
    frame.sequence = copied.count++;
    const double begin_ms = frame.begin_ms;
    recording.append(begin_ms, copied.last.emplace_back(encode_message(std::move(frame))));
    for (bytes += copied.last.back().size(); bytes > kMostBytesForRelay; copied.last.pop_front())
      bytes -= copied.last.front().size();
  });
  return copied;
}

}  // namespace spikehelm
