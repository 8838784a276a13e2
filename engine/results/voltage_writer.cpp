#include "engine/results/voltage_writer.h"

#include <bit>
#include <numeric>

#include "engine/results/layout.h"

namespace spikehelm::results {
namespace {

constexpr size_t kBufferedValues = 1 << 19;  // 2 MiB
constexpr size_t kLeastChunkRows = 256, kMostChunkRows = 8192;
constexpr size_t kIndexBytes = 8 << 10;  // what a group's chunk index may grow by

template <class Value>
hdf5::Handle write_list(const hdf5::Handle& group, const std::string& name, hdf5::Type type,
                        const std::vector<Value>& values) {
  hdf5::Handle dataset = hdf5::create_dataset(group, name, type, {values.size()});
  hdf5::write_rows(dataset, type, 0, {values.size()}, values.data());
  return dataset;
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
      chunk_rows_(std::clamp(std::bit_floor(kBufferedValues / columns_), kLeastChunkRows, kMostChunkRows)) {
  waiting_.reserve(chunk_rows_ * columns_);
  file_.change([&] {
    hdf5::create_group(file_.root(), "report");
    uint32_t order = 0;
    for (const Population& population : model.populations) {
      if (!population.simulated()) continue;
      if (!population.recorded_neurons.empty()) add_group(population, order);
      ++order;
    }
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
void VoltageWriter::add_group(const Population& population, uint32_t order) {
  file_.reserve(0);
  const std::string path = "report/" + group_name(population.name);
  const hdf5::Handle mapping = hdf5::create_group(file_.add_population(path, population, order), "mapping");
  const std::vector<uint64_t> ids(population.recorded_neurons.begin(), population.recorded_neurons.end());
  std::vector<uint64_t> pointers(ids.size() + 1);
  std::iota(pointers.begin(), pointers.end(), 0);
  hdf5::set_whole(write_list(mapping, "node_ids", hdf5::Type::uint64, ids), "sorted", 1, hdf5::Type::uint8);
  write_list(mapping, "index_pointers", hdf5::Type::uint64, pointers);
  write_list(mapping, "element_ids", hdf5::Type::uint32, std::vector<uint32_t>(ids.size()));
  hdf5::set_text(hdf5::create_dataset(mapping, "time", hdf5::Type::float64, {3}), "units", "ms");
  const GrowingDataset::Form form{hdf5::Type::float32, ids.size(), "mV", kLeastChunkRows, chunk_rows_};
  groups_.push_back({path, ids.size(), GrowingDataset(file_.root(), path + "/data", form)});
  write_times(groups_.back());
}

// SONATA's range leaves out its end, which is therefore one step after the last row.
void VoltageWriter::write_times(const Group& group) {
  const TimeGrid& grid = file_.grid();
  const std::array range = {grid.to_ms(1), grid.to_ms(group.data.rows() + 1), grid.dt_ms()};
  hdf5::write_rows(hdf5::open_dataset(file_.root(), group.path + "/mapping/time"), hdf5::Type::float64, 0,
                   {range.size()}, range.data());
}

void VoltageWriter::add(std::span<const float> potentials) {
  if (potentials.size() % columns_ != 0)
    fail("{} potentials are not whole steps of {} neurons", potentials.size(), columns_);
  while (!potentials.empty()) {
    const size_t room = (chunk_rows_ - written_ % chunk_rows_) * columns_ - waiting_.size();
    const std::span<const float> taken = potentials.first(std::min(room, potentials.size()));
    waiting_.insert(waiting_.end(), taken.begin(), taken.end());
    potentials = potentials.subspan(taken.size());
    if (taken.size() == room) file_.change([&] { write(false); });
  }
  if (since_written_.elapsed() > GrowingFile::patience_s(groups_.size())) file_.change([&] { write(false); });
}

void VoltageWriter::write(bool last) {
  since_written_.lap();
  if (waiting_.empty()) return;
  const size_t rows = waiting_.size() / columns_;
  file_.reserve(chunk_rows_ * columns_ * sizeof(float) + groups_.size() * kIndexBytes);
  std::vector<float> table;
  size_t first = 0;
  for (Group& group : groups_) {
    table.resize(rows * group.neurons);
    for (size_t row = 0; row < rows; ++row)
      std::copy_n(&waiting_[row * columns_ + first], group.neurons, &table[row * group.neurons]);
    group.data.append(file_.root(), table.data(), rows, last);
    first += group.neurons;
  }
  waiting_.clear();
  file_.mark_end(written_ += rows);
  for (const Group& group : groups_) write_times(group);
}

void VoltageWriter::break_off() {
  file_.change([&] {
    write(true);
    groups_.clear();
  });
}

void VoltageWriter::finish() {
  break_off();
  file_.finish();
}

}  // namespace spikehelm::results
