#include "engine/output/results/spike_file_reader.h"

namespace spikehelm::results {
namespace {

constexpr uint64_t kBufferedSpikes = 1 << 19;  // in all populations: 8 MiB
constexpr uint64_t kLeastBlock = 128, kMostBlock = 16384;

}  // namespace

SpikeFileReader::SpikeFileReader(const StoredRun& run)
    : file_(run, kSpikeFile, "spikes"), cursors_(file_.nodes().groups().size()) {
  block_ = std::clamp(kBufferedSpikes / std::max<size_t>(cursors_.size(), 1), kLeastBlock, kMostBlock);
  for (uint32_t g = 0; g < cursors_.size(); ++g) {
    Cursor& cursor = cursors_[g];
    cursor.group = &file_.nodes().groups()[g];
    file_.read([&] {
      cursor.rows = std::min(hdf5::describe(file_.open(*cursor.group, "timestamps")).shape.rows,
                             hdf5::describe(file_.open(*cursor.group, "node_ids")).shape.rows);
    });
    rows_ += cursor.rows;
  }
  if (run.report) {
    if (file_.nodes().parts().size() != run.report->populations.size())
      file_.damaged("a population is missing");
    if (rows_ != run.report->spikes) {
      file_.damaged(fmt::format("it has {} spikes, and the report {}", format_count(rows_),
                                format_count(run.report->spikes)));
    }
    expected_digest_ = run.report->digest;
  }
  for (uint32_t g = 0; g < cursors_.size(); ++g) {
    if (advance(cursors_[g])) queue_.emplace(cursors_[g].head.step, g);
  }
}

void SpikeFileReader::refill(Cursor& cursor) {
  const uint64_t rows = std::min(block_, cursor.rows - cursor.rows_read);
  cursor.times.assign(rows, 0);
  cursor.ids.assign(rows, 0);
  file_.read([&] {
    hdf5::read_rows(file_.open(*cursor.group, "timestamps"), hdf5::Type::float64, cursor.rows_read, {rows},
                    cursor.times.data());
    hdf5::read_rows(file_.open(*cursor.group, "node_ids"), hdf5::Type::uint64, cursor.rows_read, {rows},
                    cursor.ids.data());
  });
  cursor.rows_read += rows;
  cursor.at = 0;
}

bool SpikeFileReader::advance(Cursor& cursor) {
  if (cursor.at == cursor.times.size()) {
    if (cursor.rows_read == cursor.rows) return false;
    refill(cursor);
  }
  RecordedSpike& head = cursor.head;
  const Step step = file_.grid().step_at(cursor.times[cursor.at]).value_or(0);
  const uint64_t id = cursor.ids[cursor.at++];
  // A parrot can fire several times in a step.
  const bool in_order = step > head.step || (step == head.step && id >= cursor.head_id);
  if (step == 0 || !in_order || !file_.nodes().find(*cursor.group, id, head)) {
    file_.damaged(fmt::format("spike {} of population {} is out of order or out of range",
                              cursor.rows_read - cursor.times.size() + cursor.at,
                              in_quotes(cursor.group->name)));
  }
  head.step = step;
  cursor.head_id = id;
  // Earlier versions wrote the file during the run, so after a kill some populations go on beyond its end.
  return step <= file_.end();
}

std::optional<RecordedSpike> SpikeFileReader::next() {
  if (queue_.empty()) {
    if (expected_digest_ && digest_ != *expected_digest_)
      file_.damaged("its spikes do not give the report's digest");
    file_.check_contents(digest_);
    return std::nullopt;
  }
  const uint32_t group = queue_.top().second;
  Cursor& cursor = cursors_[group];
  const RecordedSpike spike = cursor.head;
  digest_ += file_.nodes().hash(spike);
  const bool more = advance(cursor);
  if (!more || cursor.head.step != spike.step) {
    queue_.pop();
    if (more) queue_.emplace(cursor.head.step, group);
  }
  return spike;
}

}  // namespace spikehelm::results
