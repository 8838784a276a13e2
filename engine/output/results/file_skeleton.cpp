#include "engine/output/results/file_skeleton.h"

#include <numeric>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/formats/hdf5/hdf5.h"
#include "engine/output/results/layout.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;
using hdf5::Handle;
using hdf5::Type;

constexpr double kSomaPosition = 0;  // as BMTK writes it for a point neuron

void write_hdf5(const fs::path& path, const auto& open, const auto& work) try {
  Handle root = open();
  work(root);
  root.close();
} catch (const hdf5::Error& error) {
  fail("{}: cannot be written: {}", path.string(), error.what());
}

// `add_groups` gets the root and the group `top`, and returns the checksum of what it has added.
void create_skeleton(const fs::path& path, const char* top, const TimeGrid& grid, Step end,
                     const auto& add_groups) {
  const auto create = [&] { return hdf5::create_file(path); };
  write_hdf5(path, create, [&](const Handle& root) {
    hdf5::set_whole(root, "magic", 0x0A7A, Type::uint32);
    hdf5::set_list(root, "version", std::array<uint32_t, 2>{0, 1});
    hdf5::set_whole(root, "spikehelm_format", kHdf5Format);
    hdf5::set_whole(root, "complete", 0);
    hdf5::set_real(root, "dt_ms", grid.dt_ms());
    hdf5::set_real(root, "end_ms", grid.to_ms(end));
    hdf5::set_whole(root, "checksum", add_groups(root, hdf5::create_group(root, top)));
  });
}

Handle add_group(const Handle& root, const Handle& top, const NodeMap& nodes, const NodeMap::Group& group) {
  Handle added = hdf5::create_group(top, group_name(group.name));
  hdf5::set_text(added, "name", group.name);
  hdf5::set_whole(added, "neurons", group.neurons);
  hdf5::set_whole(added, "order", group.order);
  if (!nodes.renames(group)) return added;

  if (!hdf5::has_member(root, kPartsGroup)) hdf5::create_group(root, kPartsGroup);
  const Handle parts = hdf5::create_group(hdf5::open(root, kPartsGroup), group_name(group.name));
  for (const uint32_t p : group.parts) {
    const NodeMap::Part& part = nodes.parts()[p];
    const Handle ids = hdf5::write_list(parts, group_name(part.name), Type::uint64, part.node_ids);
    hdf5::set_whole(ids, "neurons", part.size);
    hdf5::set_whole(ids, "order", part.order);
  }
  return added;
}

// To SONATA, a point neuron is a cell with one element, numbered 0.
void add_mapping(const Handle& mapping, const std::vector<uint64_t>& ids, const TimeGrid& grid, Step end) {
  std::vector<uint64_t> pointers(ids.size() + 1);
  std::iota(pointers.begin(), pointers.end(), 0);
  hdf5::set_whole(write_list(mapping, "node_ids", Type::uint64, ids), "sorted", 1, Type::uint8);
  write_list(mapping, "index_pointers", Type::uint64, pointers);  // libsonata's spelling
  write_list(mapping, "index_pointer", Type::uint64, pointers);   // BMTK's spelling
  write_list(mapping, "element_ids", Type::uint32, std::vector<uint32_t>(ids.size()));
  write_list(mapping, "element_pos", Type::float64, std::vector<double>(ids.size(), kSomaPosition));

  // SONATA's range of times leaves out its end, which is therefore one step after the last row.
  const double start = grid.to_ms(1);
  double stop = grid.to_ms(end + 1);
  // BMTK cuts the fraction off this quotient, and would lose the last row to a rounding error.
  while ((stop - start) / grid.dt_ms() < static_cast<double>(end)) stop = std::nextafter(stop, HUGE_VAL);
  hdf5::set_text(write_list(mapping, "time", Type::float64, std::vector{start, stop, grid.dt_ms()}), "units",
                 "ms");
}

}  // namespace

std::vector<ByteRange> create_spike_file(const fs::path& path, const NodeMap& nodes, const TimeGrid& grid,
                                         Step end, std::span<const uint64_t> spikes_by_group) {
  std::vector<ByteRange> ranges;
  create_skeleton(path, "spikes", grid, end, [&](const Handle& root, const Handle& top) {
    uint64_t checksum = 0;
    for (size_t g = 0; g < nodes.groups().size(); ++g) {
      const uint64_t rows = spikes_by_group[g];
      const Handle group = add_group(root, top, nodes, nodes.groups()[g]);
      hdf5::set_enum(group, "sorting", std::array{"none", "by_id", "by_time"}, 2);
      const Handle times = hdf5::create_dataset(group, "timestamps", Type::float64, {rows});
      const Handle ids = hdf5::create_dataset(group, "node_ids", Type::uint64, {rows});
      hdf5::set_text(times, "units", "ms");
      ranges.push_back({hdf5::offset_of(times), rows * sizeof(double)});
      ranges.push_back({hdf5::offset_of(ids), rows * sizeof(uint64_t)});
      checksum += nodes.checksum(nodes.groups()[g]);
    }
    return checksum;
  });
  return ranges;
}

std::vector<ByteRange> create_report_file(const fs::path& path, const NodeMap& nodes,
                                          const NodeMap::Report& report, const TimeGrid& grid, Step end) {
  std::vector<ByteRange> ranges;
  create_skeleton(path, "report", grid, end, [&](const Handle& root, const Handle& top) {
    uint64_t checksum = 0;
    for (const NodeMap::Group& population : nodes.groups()) {
      const std::vector<uint64_t>& ids = report.ids[ranges.size()];
      ranges.emplace_back();
      if (ids.empty()) continue;
      const Handle group = add_group(root, top, nodes, population);
      add_mapping(hdf5::create_group(group, "mapping"), ids, grid, end);
      const Handle data = hdf5::create_dataset(group, "data", Type::float32, {end, ids.size()});
      hdf5::set_text(data, "units", report.variable.unit);
      hdf5::set_text(data, "variable", report.variable.name);
      ranges.back() = {hdf5::offset_of(data), end * ids.size() * sizeof(float)};
      checksum += nodes.checksum(population) + checksum_of_row<uint64_t>(0, population.order, ids);
    }
    return checksum;
  });
  return ranges;
}

void finish_file(const fs::path& path, uint64_t checksum_of_values, bool complete) {
  const auto open = [&] { return hdf5::open_file(path, true); };
  write_hdf5(path, open, [&](const Handle& root) {
    hdf5::set_whole(root, "checksum", hdf5::get_whole(root, "checksum") + checksum_of_values);
    hdf5::set_whole(root, "complete", complete ? 1 : 0);
  });
  sync_to_disk(path);
}

}  // namespace spikehelm::results
