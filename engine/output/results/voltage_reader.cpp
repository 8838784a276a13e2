#include "engine/output/results/voltage_reader.h"

#include <cmath>

namespace spikehelm::results {
namespace {

constexpr uint64_t kBlockValues = 1 << 20;  // 4 MiB
constexpr size_t kLongestText = 256;

}  // namespace

VoltageReader::VoltageReader(const StoredRun& run, std::string_view variable)
    : file_(run, variable_file(variable), "report") {
  file_.read([&] {
    for (const NodeMap::Group& group : file_.nodes().groups()) {
      Table table{hdf5::read_list(file_.open(group, "mapping/node_ids")), file_.open(group, "data")};
      const hdf5::Shape shape = hdf5::describe(table.data).shape;
      if (shape.columns == 0 || shape.columns != table.ids.size() || shape.rows < file_.end())
        file_.damaged(fmt::format("the table of population {} has the wrong size", in_quotes(group.name)));
      RecordedSpike found;
      const auto exists = [&](uint64_t id) { return file_.nodes().find(group, id, found); };
      if (!std::ranges::all_of(table.ids, exists) ||
          std::ranges::adjacent_find(table.ids, std::greater_equal()) != table.ids.end())
        file_.damaged(fmt::format("the nodes of {} are out of order or out of range", in_quotes(group.name)));
      if (variable != kPotentialName) {
        if (hdf5::get_text(table.data, "variable", kLongestText) != variable)
          file_.damaged("it holds another variable");
        unit_ = hdf5::get_text(table.data, "units", kLongestText).value_or("");
      }
      columns_ += shape.columns;
      tables_.push_back(std::move(table));
    }
  });
}

void VoltageReader::check() {
  const std::vector<NodeMap::Group>& groups = file_.nodes().groups();
  uint64_t checksum = 0;
  for (size_t g = 0; g < groups.size(); ++g)
    checksum += checksum_of_row<uint64_t>(0, groups[g].order, ids_of(g));
  for_each_row([&](Step step, size_t g, std::span<const float> potentials) {
    checksum += checksum_of_row(step, groups[g].order, potentials);
    if (file_.has_checksum()) return;
    // In a file of format 1, only an absurd value shows damage.
    for (const float mv : potentials) {
      if (std::abs(mv) <= limits::kMagnitude) continue;
      file_.damaged(fmt::format("population {} has a potential of {} mV at {} ms", in_quotes(groups[g].name),
                                mv, file_.grid().to_ms(step)));
    }
  });
  file_.check_contents(checksum);
}

void VoltageReader::for_each_row(const Visit& visit) {
  const uint64_t block_steps = std::max<uint64_t>(kBlockValues / std::max<uint64_t>(columns_, 1), 1);
  for (Step first = 0; first < file_.end(); first += block_steps) {
    const uint64_t rows = std::min(block_steps, file_.end() - first);
    file_.read([&] {
      for (Table& table : tables_) {
        // HDF5 leaves the block as it is where the index has lost a chunk.
        table.block.assign(rows * table.ids.size(), NAN);
        hdf5::read_rows(table.data, hdf5::Type::float32, first, {rows, table.ids.size()}, table.block.data());
      }
    });
    for (uint64_t row = 0; row < rows; ++row) {
      for (size_t g = 0; g < tables_.size(); ++g) {
        const size_t columns = tables_[g].ids.size();
        visit(first + row + 1, g, std::span(tables_[g].block).subspan(row * columns, columns));
      }
    }
  }
}

}  // namespace spikehelm::results
