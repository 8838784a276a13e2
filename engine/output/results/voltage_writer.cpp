#include "engine/output/results/voltage_writer.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "engine/output/results/layout.h"

namespace spikehelm::results {
namespace {

constexpr size_t kUsualValues = 1 << 19, kMostValues = 1 << 21;  // that wait: 2 and 8 MiB
constexpr size_t kUsualChunkRows = 256, kMostChunkRows = 8192;
constexpr size_t kIndexBytes = 8 << 10;  // what a group's chunk index may grow by
constexpr size_t kMappingBytes = 40;     // for each neuron
constexpr size_t kMostOpenGroups = 1000;
constexpr double kSomaPosition = 0;  // as BMTK writes it for a point neuron

size_t chunk_rows_for(size_t columns) {
  const size_t values = std::clamp(kUsualChunkRows * columns, kUsualValues, kMostValues);
  return std::clamp<size_t>(std::bit_floor(values / columns), 1, kMostChunkRows);
}

}  // namespace

size_t VoltageWriter::recorded_neurons(const Model& model) {
  size_t neurons = 0;
  for (const Population& population : model.populations)
    neurons += population.simulated() ? population.recorded_neurons.size() : 0;
  return neurons;
}

VoltageWriter::VoltageWriter(std::filesystem::path path, const Model& model)
    : file_(std::move(path), model.dt_ms),
      columns_(recorded_neurons(model)),
      chunk_rows_(chunk_rows_for(columns_)) {
  const NodeMap nodes(model);
  std::map<uint32_t, Columns> by_group;
  uint32_t parts = 0, column = 0;
  for (const Population& population : model.populations) {
    if (!population.simulated()) continue;
    const NodeMap::Part& part = nodes.parts()[parts++];
    for (const uint32_t neuron : population.recorded_neurons)
      by_group[part.group].emplace_back(part.id_of(neuron), column++);
  }
  file_.change([&] {
    hdf5::create_group(file_.root(), "report");
    for (auto& [group, columns] : by_group) {
      std::sort(columns.begin(), columns.end());
      add_group(nodes, nodes.groups()[group], columns, by_group.size() <= kMostOpenGroups);
    }
    file_.mark_end(0, checksum_);
  });
}

VoltageWriter::~VoltageWriter() {
  try {
    if (file_.is_writable()) file_.change([&] { write(true); });
  } catch (const std::exception&) {
    // The run has failed already, and that is the error to tell.
  }
}

// A point neuron is a cell with one element, numbered 0.
void VoltageWriter::add_group(const NodeMap& nodes, const NodeMap::Group& group, const Columns& columns,
                              bool stays_open) {
  const std::string path = "report/" + group_name(group.name);
  const hdf5::Handle mapping = hdf5::create_group(file_.add_group(path, nodes, group), "mapping");
  file_.reserve(columns.size() * kMappingBytes);
  std::vector<uint64_t> ids, pointers(columns.size() + 1);
  std::vector<uint32_t> places;
  for (const auto& [id, place] : columns) {
    ids.push_back(id);
    places.push_back(place);
  }
  std::iota(pointers.begin(), pointers.end(), 0);
  checksum_ += checksum_of_row<uint64_t>(0, group.order, ids);
  hdf5::set_whole(write_list(mapping, "node_ids", hdf5::Type::uint64, ids), "sorted", 1, hdf5::Type::uint8);
  write_list(mapping, "index_pointers", hdf5::Type::uint64, pointers);  // libsonata's spelling
  write_list(mapping, "index_pointer", hdf5::Type::uint64, pointers);   // and BMTK's
  write_list(mapping, "element_ids", hdf5::Type::uint32, std::vector<uint32_t>(ids.size()));
  write_list(mapping, "element_pos", hdf5::Type::float64, std::vector<double>(ids.size(), kSomaPosition));
  hdf5::set_text(hdf5::create_dataset(mapping, "time", hdf5::Type::float64, {3}), "units", "ms");
  const GrowingDataset::Form form{hdf5::Type::float32, ids.size(), "mV", kUsualChunkRows,
                                  chunk_rows_,         stays_open, "V_m"};
  groups_.push_back(
      {path, group.order, std::move(places), GrowingDataset(file_.root(), path + "/data", form)});
  groups_.back().waiting.reserve(chunk_rows_ * ids.size());
  write_times(groups_.back());
}

// SONATA's range leaves out its end, which is therefore one step after the last row.
void VoltageWriter::write_times(const Group& group) {
  const TimeGrid& grid = file_.grid();
  const double start = grid.to_ms(1);
  double stop = grid.to_ms(group.data.rows() + 1);
  // BMTK cuts the fraction off this quotient, and would lose the last row to a rounding error.
  while ((stop - start) / grid.dt_ms() < static_cast<double>(group.data.rows()))
    stop = std::nextafter(stop, HUGE_VAL);
  const std::array range = {start, stop, grid.dt_ms()};
  hdf5::write_rows(hdf5::open(file_.root(), group.path + "/mapping/time"), hdf5::Type::float64, 0,
                   {range.size()}, range.data());
}

void VoltageWriter::add(std::span<const float> potentials) {
  if (potentials.size() % columns_ != 0)
    fail("{} potentials are not whole steps of {} neurons", potentials.size(), columns_);
  for (; !potentials.empty(); potentials = potentials.subspan(columns_)) {
    ++taken_;
    for (Group& group : groups_) {
      for (const uint32_t column : group.columns) group.waiting.push_back(potentials[column]);
      checksum_ +=
          checksum_of_row<float>(taken_, group.order, std::span(group.waiting).last(group.columns.size()));
    }
    if (taken_ % chunk_rows_ == 0) file_.change([&] { write(false); });
  }
  if (since_written_.elapsed() > GrowingFile::patience_s(groups_.size())) file_.change([&] { write(false); });
}

void VoltageWriter::write(bool last) {
  since_written_.lap();
  if (taken_ == written_) return;
  file_.reserve(chunk_rows_ * columns_ * sizeof(float) + groups_.size() * kIndexBytes);
  for (Group& group : groups_) {
    group.data.append(file_.root(), group.waiting.data(), taken_ - written_, last);
    group.waiting.clear();
  }
  file_.mark_end(written_ = taken_, checksum_);
  for (const Group& group : groups_) write_times(group);
}

void VoltageWriter::close(bool complete) {
  file_.change([&] {
    write(true);
    groups_.clear();
  });
  file_.close(complete);
}

}  // namespace spikehelm::results
