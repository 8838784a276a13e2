#include "engine/results/spike_writer.h"

#include <bit>

#include "engine/results/layout.h"

namespace spikehelm::results {
namespace {

constexpr size_t kBufferedSpikes = 1 << 19;  // in all populations: 4 MiB
constexpr size_t kLeastChunk = 128, kMostChunk = 16384;
constexpr size_t kQuietChunk = 1024;  // for a population that has not filled its buffer when first written
constexpr size_t kMostOpenGroups = 512;

}  // namespace

SpikeWriter::SpikeWriter(std::filesystem::path path, const Model& model)
    : file_(std::move(path), model.dt_ms), buffers_(model.populations.size()) {
  const size_t groups = std::ranges::count_if(model.populations, &Population::simulated);
  chunk_spikes_ =
      std::clamp(std::bit_floor(kBufferedSpikes / std::max<size_t>(groups, 1)), kLeastChunk, kMostChunk);
  const bool stay_open = groups <= kMostOpenGroups;
  const GrowingDataset::Form times{hdf5::Type::float64, 0, "ms", kQuietChunk, chunk_spikes_, stay_open};
  const GrowingDataset::Form ids{hdf5::Type::uint64, 0, nullptr, kQuietChunk, chunk_spikes_, stay_open};
  groups_.reserve(groups);
  file_.change([&] {
    hdf5::create_group(file_.root(), "spikes");
    for (size_t p = 0; p < buffers_.size(); ++p) {
      const Population& population = model.populations[p];
      if (!population.simulated()) continue;
      file_.reserve(0);
      const std::string group = "spikes/" + group_name(population.name);
      hdf5::set_enum(file_.add_population(group, population, groups_.size()), "sorting",
                     std::array{"none", "by_id", "by_time"}, 2);
      buffers_[p].full_at = chunk_spikes_;
      buffers_[p].group = groups_.size();
      groups_.push_back({GrowingDataset(file_.root(), group + "/timestamps", times),
                         GrowingDataset(file_.root(), group + "/node_ids", ids)});
    }
  });
}

SpikeWriter::~SpikeWriter() {
  try {
    if (file_.is_writable()) file_.change([&] { write_all(true); });
  } catch (const std::exception&) {
    // The run has failed already, and that is the error to tell.
  }
}

void SpikeWriter::add(std::span<const RecordedSpike> spikes) {
  // Fills the buffers, and stops at a spike for which something must be written first.
  const auto buffer_some = [&] {
    size_t taken = 0;
    for (const RecordedSpike& spike : spikes) {
      Buffer& buffer = buffers_[spike.population];
      if (buffer.spikes.size() == buffer.full_at || spike.step - origin_ > UINT32_MAX) break;
      buffer.spikes.push_back({static_cast<uint32_t>(spike.step - origin_), spike.neuron});
      ++taken;
    }
    if (taken > 0) latest_ = spikes[taken - 1].step;
    spikes = spikes.subspan(taken);
  };
  buffer_some();
  const bool overdue = since_written_.elapsed() > GrowingFile::patience_s(groups_.size());
  if (spikes.empty() && !overdue) return;
  const auto write_the_rest = [&] {
    for (; !spikes.empty(); buffer_some()) {
      Buffer& buffer = buffers_[spikes[0].population];
      if (buffer.full_at == 0) fail("a spike source's spikes are not recorded");
      if (spikes[0].step - origin_ > UINT32_MAX) {
        write_all(false);
        origin_ = spikes[0].step;
      } else {
        write(buffer, false);
      }
    }
    if (overdue) write_all(false);
  };
  file_.change([&] {
    try {
      write_the_rest();
    } catch (const std::system_error&) {
      // The disk is full. What it took of these spikes stays readable.
      file_.mark_end(std::min(last_whole_step(), spikes.empty() ? latest_ : spikes[0].step - 1));
      throw;
    }
    file_.mark_end(last_whole_step());
  });
}

void SpikeWriter::write(Buffer& buffer, bool last) {
  if (buffer.spikes.empty()) return;
  times_.resize(buffer.spikes.size());
  ids_.resize(buffer.spikes.size());
  const TimeGrid grid = file_.grid();
  for (size_t i = 0; i < times_.size(); ++i) {
    times_[i] = grid.to_ms(origin_ + buffer.spikes[i].steps);
    ids_[i] = buffer.spikes[i].neuron;
  }
  Group& group = groups_[buffer.group];
  file_.reserve(chunk_spikes_ * (sizeof(double) + sizeof(uint64_t)));
  group.timestamps.append(file_.root(), times_.data(), times_.size(), last);
  group.node_ids.append(file_.root(), ids_.data(), ids_.size(), last);
  buffer.spikes.clear();
  buffer.full_at = chunk_spikes_ - group.node_ids.rows() % chunk_spikes_;
}

void SpikeWriter::write_all(bool last) {
  for (Buffer& buffer : buffers_) write(buffer, last);
  if (last) file_.mark_end(latest_);
  origin_ = latest_;
  since_written_.lap();
}

Step SpikeWriter::last_whole_step() const {
  Step step = latest_;
  for (const Buffer& buffer : buffers_) {
    if (!buffer.spikes.empty()) step = std::min(step, origin_ + buffer.spikes[0].steps - 1);
  }
  return step;
}

void SpikeWriter::break_off(Step end) {
  latest_ = end;
  file_.change([&] {
    write_all(true);
    groups_.clear();
  });
}

void SpikeWriter::finish(Step end) {
  break_off(end);
  file_.finish();
}

}  // namespace spikehelm::results
