#include "engine/output/results/spike_writer.h"

#include <bit>

#include "engine/output/results/layout.h"

namespace spikehelm::results {
namespace {

constexpr size_t kBufferedSpikes = 1 << 19;  // in all populations: 6 MiB
constexpr size_t kLeastChunk = 128, kMostChunk = 16384;
constexpr size_t kQuietChunk = 1024;  // for a population that has not filled its buffer when first written
constexpr size_t kMostOpenGroups = 512;

}  // namespace

SpikeWriter::SpikeWriter(std::filesystem::path path, const Model& model)
    : file_(std::move(path), model.dt_ms), nodes_(model) {
  uint64_t parts = 0, neurons = 0;
  for (const Population& population : model.populations) {
    sources_.push_back({population.simulated() ? &nodes_.parts()[parts++] : nullptr, neurons});
    neurons += population.simulated() ? population.size : 0;
  }
  const size_t groups = nodes_.groups().size();
  chunk_spikes_ =
      std::clamp(std::bit_floor(kBufferedSpikes / std::max<size_t>(groups, 1)), kLeastChunk, kMostChunk);
  const bool stay_open = groups <= kMostOpenGroups;
  const GrowingDataset::Form times{hdf5::Type::float64, 0, "ms", kQuietChunk, chunk_spikes_, stay_open};
  const GrowingDataset::Form ids{hdf5::Type::uint64, 0, nullptr, kQuietChunk, chunk_spikes_, stay_open};
  groups_.reserve(groups);
  file_.change([&] {
    hdf5::create_group(file_.root(), "spikes");
    for (const NodeMap::Group& nodes : nodes_.groups()) {
      const std::string group = "spikes/" + group_name(nodes.name);
      hdf5::set_enum(file_.add_group(group, nodes_, nodes), "sorting", std::array{"none", "by_id", "by_time"},
                     2);
      groups_.push_back({GrowingDataset(file_.root(), group + "/timestamps", times),
                         GrowingDataset(file_.root(), group + "/node_ids", ids), chunk_spikes_});
    }
    mark_what_is_written();
  });
}

SpikeWriter::~SpikeWriter() {
  try {
    if (file_.is_writable()) file_.change([&] { write_all(true); });
  } catch (const std::exception&) {
    // The run has failed already, and that is the error to tell.
  }
}

const NodeMap::Part& SpikeWriter::part_of(const RecordedSpike& spike) const {
  const NodeMap::Part* part = sources_[spike.population].part;
  if (part == nullptr) fail("a spike source's spikes are not recorded");
  return *part;
}

void SpikeWriter::add(std::span<const RecordedSpike> spikes) {
  if (nodes_.groups().size() == nodes_.parts().size()) return add_in_order(spikes);
  // The ids of two parts of a node population may alternate.
  std::vector<RecordedSpike> by_id(spikes.begin(), spikes.end());
  std::ranges::sort(by_id, {}, [&](const RecordedSpike& spike) {
    return std::pair(spike.step, part_of(spike).id_of(spike.neuron));
  });
  add_in_order(by_id);
}

void SpikeWriter::add_in_order(std::span<const RecordedSpike> spikes) {
  // Fills the buffers, and stops at a spike for which something must be written first.
  const auto buffer_some = [&] {
    for (; !spikes.empty(); spikes = spikes.subspan(1)) {
      const RecordedSpike& spike = spikes[0];
      if (spike.step != latest_.step) whole_ = {spike.step - 1, latest_.digest};
      const NodeMap::Part& part = part_of(spike);
      Group& group = groups_[part.group];
      if (group.ids.size() == group.full_at || spike.step - origin_ > UINT32_MAX) return;
      if (group.ids.empty()) group.before = whole_;
      group.steps.push_back(static_cast<uint32_t>(spike.step - origin_));
      group.ids.push_back(part.id_of(spike.neuron));
      latest_.step = spike.step;
      latest_.digest += hash_words(spike.step, sources_[spike.population].first_neuron + spike.neuron);
    }
    whole_ = latest_;
  };
  buffer_some();
  const bool overdue = since_written_.elapsed() > GrowingFile::patience_s(groups_.size());
  if (spikes.empty() && !overdue) return;
  const auto write_the_rest = [&] {
    for (; !spikes.empty(); buffer_some()) {
      if (spikes[0].step - origin_ > UINT32_MAX) {
        write_all(false);
        origin_ = spikes[0].step;
      } else {
        write(groups_[part_of(spikes[0]).group], false);
      }
    }
    if (overdue) write_all(false);
  };
  file_.change([&] {
    try {
      write_the_rest();
    } catch (const std::system_error&) {
      mark_what_is_written();  // the disk is full, and what it took of these spikes stays readable
      throw;
    }
    mark_what_is_written();
  });
}

void SpikeWriter::write(Group& group, bool last) {
  if (group.ids.empty()) return;
  times_.resize(group.steps.size());
  const TimeGrid grid = file_.grid();
  for (size_t i = 0; i < times_.size(); ++i) times_[i] = grid.to_ms(origin_ + group.steps[i]);
  file_.reserve(chunk_spikes_ * (sizeof(double) + sizeof(uint64_t)));
  group.timestamps.append(file_.root(), times_.data(), times_.size(), last);
  group.node_ids.append(file_.root(), group.ids.data(), group.ids.size(), last);
  group.steps.clear();
  group.ids.clear();
  group.full_at = chunk_spikes_ - group.node_ids.rows() % chunk_spikes_;
}

void SpikeWriter::write_all(bool last) {
  for (Group& group : groups_) write(group, last);
  if (last) mark_what_is_written();
  origin_ = latest_.step;
  since_written_.lap();
}

void SpikeWriter::mark_what_is_written() {
  Mark mark = whole_;
  for (const Group& group : groups_) {
    if (!group.ids.empty() && group.before.step < mark.step) mark = group.before;
  }
  file_.mark_end(mark.step, mark.digest);
}

void SpikeWriter::close(Step end, bool complete) {
  whole_.step = end;
  file_.change([&] {
    write_all(true);
    groups_.clear();
  });
  file_.close(complete);
}

}  // namespace spikehelm::results
