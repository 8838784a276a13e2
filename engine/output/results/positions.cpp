#include "engine/output/results/positions.h"

#include "engine/base/csv.h"
#include "engine/base/files.h"
#include "engine/model/node_names.h"
#include "engine/network/sheet_layout.h"
#include "engine/output/results/branch.h"
#include "engine/output/results/section_file.h"
#include "engine/output/results/text_output.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kKind = "positions";
constexpr uint32_t kFormat = 1;

// The first section. One section for each sheet follows.
struct Contents {
  uint32_t sheets = 0;

  SPIKEHELM_FIELDS(sheets)
};

struct StoredSheet {
  std::string population;  // as the other results name it
  uint32_t neurons = 0;
  std::vector<uint64_t> node_ids;
  std::string kind;
  uint64_t key = 0;
  std::vector<uint32_t> shape;  // this and the next two have one number for each dimension
  std::vector<double> extent, center;
  bool edge_wrap = false;
  std::vector<double> coordinates;  // of a free sheet, by neuron and then axis

  SPIKEHELM_FIELDS(population, neurons, node_ids, kind, key, shape, extent, center, edge_wrap, coordinates)
};

StoredSheet store(const Population& population, uint64_t key) {
  const Sheet& sheet = *population.sheet;
  const auto used = [&](const auto& all) { return std::vector(all.begin(), all.begin() + sheet.dimensions); };
  StoredSheet stored{node_population_of(population),
                     population.size,
                     population.node_ids,
                     name_of(sheet.kind),
                     key,
                     used(sheet.shape),
                     used(sheet.extent),
                     used(sheet.center),
                     sheet.edge_wrap};
  for (const Point& point : sheet.points)
    stored.coordinates.insert(stored.coordinates.end(), point.begin(), point.begin() + sheet.dimensions);
  return stored;
}

Sheet restore(const StoredSheet& stored, const SectionReader& file) {
  const size_t dimensions = stored.extent.size();
  if (dimensions < 2 || dimensions > 3 || stored.center.size() != dimensions ||
      stored.shape.size() != dimensions || std::ranges::count(Names<Sheet::Kind>::all, stored.kind) == 0)
    file.damaged("a sheet is of no known kind");
  Sheet sheet{.kind = parse_name<Sheet::Kind>(stored.kind), .dimensions = static_cast<uint32_t>(dimensions)};
  std::ranges::copy(stored.shape, sheet.shape.begin());
  std::ranges::copy(stored.extent, sheet.extent.begin());
  std::ranges::copy(stored.center, sheet.center.begin());
  sheet.points.resize(stored.coordinates.size() / dimensions);
  for (size_t i = 0; i < sheet.points.size() * dimensions; ++i)
    sheet.points[i / dimensions][i % dimensions] = stored.coordinates[i];
  if ((sheet.kind == Sheet::Kind::grid && sheet.grid_size() != stored.neurons) ||
      (sheet.kind == Sheet::Kind::free && sheet.points.size() != stored.neurons) ||
      (!stored.node_ids.empty() && stored.node_ids.size() != stored.neurons))
    file.damaged("positions are missing");
  return sheet;
}

// A branch has the positions of its run.
fs::path find_file(const StoredRun& run) {
  if (run.has(kPositionFile)) return run.folder / kPositionFile;
  const fs::path of_run = run.folder / ".." / ".." / kPositionFile;
  if (std::error_code ignored; is_branch(run.folder) && fs::exists(of_run, ignored)) return of_run;
  refuse("{}: this run has no {}, so none of its populations has positions", run.folder.string(),
         kPositionFile);
}

}  // namespace

void write_positions(const fs::path& folder, const Model& model, uint64_t seed) {
  Contents contents;
  std::string sections;
  for (uint32_t p = 0; p < model.populations.size(); ++p) {
    if (!model.populations[p].sheet) continue;
    sections +=
        encode_section(encode_fields(store(model.populations[p], position_key(seed, p))), ++contents.sheets);
  }
  if (contents.sheets == 0) return;
  write_file(folder / kPositionFile,
             format_line(kKind, kFormat) + encode_section(encode_fields(contents), 0) + sections);
}

void export_positions(const ExportRequest& request) {
  SectionReader file(find_file(request.run), kKind, kFormat);
  std::vector<std::pair<StoredSheet, Sheet>> sheets;
  bool has_z = false;
  for (uint32_t left = file.decode<Contents>(file.require_next()).sheets; left > 0; --left) {
    auto stored = file.decode<StoredSheet>(file.require_next());
    Sheet sheet = restore(stored, file);
    has_z |= sheet.dimensions == 3;
    sheets.emplace_back(std::move(stored), std::move(sheet));
  }
  TextOutput out(request.out, request.force);
  out.print("population,node_id,x,y{}\n", has_z ? ",z" : "");
  for (const auto& [stored, sheet] : sheets) {
    const std::string name = csv_field(stored.population);
    for (uint32_t neuron = 0; neuron < stored.neurons; ++neuron) {
      const Point point = sheet.position(neuron, stored.key);
      out.print("{},{},{}{}\n", name, stored.node_ids.empty() ? neuron : stored.node_ids[neuron],
                fmt::join(std::span(point).first(sheet.dimensions), ","),
                has_z && sheet.dimensions == 2 ? "," : "");
    }
  }
  out.commit();
}

}  // namespace spikehelm::results
