#include <fmt/format.h>

#include <cmath>

#include "engine/formats/toml/space.h"
#include "engine/model/checks.h"

namespace spikehelm {
namespace {

enum Column : size_t { kX, kY, kZ, kNeuron, kPopulation };

const std::array<TableColumn, 5> kColumns = {{
    {{"x", "posx", "xpos", "positionx"}},
    {{"y", "posy", "ypos", "positiony"}},
    {{"z", "posz", "zpos", "positionz"}, false},
    {{"neuron", "index", "id", "node", "nodeid", "nodeids"}, false},
    {{"population", "pop"}, false, true},
}};
constexpr std::array<size_t, 2> kPlainWidths = {2, 3};

// The first list of a sheet says how many dimensions it has, and the others must agree.
std::span<const TomlValue> coordinates(const TomlValue& list, Sheet& sheet) {
  const std::span<const TomlValue> items = list.list();
  if (items.size() != 2 && items.size() != 3)
    list.refuse("{} must be [x, y] or [x, y, z]", in_quotes(list.key));
  if (sheet.dimensions != 0 && items.size() != sheet.dimensions) {
    list.refuse("{} has {} numbers, but these positions have {} dimensions", in_quotes(list.key),
                items.size(), sheet.dimensions);
  }
  sheet.dimensions = items.size();
  return items;
}

Point read_point(const TomlValue& list, Sheet& sheet, Range allowed) {
  Point point{};
  for (size_t axis = 0; const TomlValue& item : coordinates(list, sheet))
    Checker(item.place()).number(list.key, point[axis++] = item.number(), allowed);
  return point;
}

void read_shape(const TomlValue& list, Sheet& sheet) {
  for (size_t axis = 0; const TomlValue& item : coordinates(list, sheet))
    sheet.shape[axis++] = item.whole_number(limits::kNeurons);
  if (sheet.grid_size() < 1 || sheet.grid_size() > limits::kNeurons)
    list.refuse("a grid has from 1 to {} neurons, not {:g}", format_count(limits::kNeurons),
                sheet.grid_size());
}

// A table that has several populations, as `export` writes it, must have this one. Returns its cell, if so.
std::optional<std::string> choose_rows(const TableFile& table, const std::string& name) {
  std::optional<std::string> first;
  bool has_others = false;
  for (TableReader row(table); table.has(kPopulation) && row.next();) {
    std::string cell(row.cell(kPopulation));
    if (cell_text(cell) == name || cell_text(cell) == fmt::format("'{}", name)) return cell;
    if (!first) first = cell;
    has_others |= cell != *first;
  }
  if (has_others)
    table.refuse("it has the positions of several populations, and none is {}", in_quotes(name));
  return std::nullopt;
}

void read_table(const TomlValue& file, const std::string& population, Sheet& sheet, TableContext& context) {
  const auto [table, most_rows] = open_table(file, context, kColumns, kPlainWidths, sizeof(Point));
  const std::optional<std::string> chosen = choose_rows(table, population);
  if (!chosen) sheet.points.reserve(most_rows);
  std::optional<uint64_t> last_id;
  for (TableReader row(table); row.next();) {
    if (chosen && row.cell(kPopulation) != *chosen) continue;
    const uint32_t dimensions = row.cell(kZ).empty() ? 2 : 3;
    if (sheet.points.empty()) sheet.dimensions = dimensions;
    if (dimensions != sheet.dimensions) row.refuse("either every row has a z, or none");
    if (table.has(kNeuron)) {
      const uint64_t id = row.whole_number(kNeuron);
      if (last_id && id <= *last_id)
        row.refuse("neuron {} follows {}; the rows must be in the neurons' order", id, *last_id);
      last_id = id;
    }
    Point& point = sheet.points.emplace_back();
    for (size_t axis = 0; axis < dimensions; ++axis) {
      point[axis] = row.number(axis);
      if (!within(point[axis], kAnySign))
        Checker(row.place()).number(kColumns[axis].names[0], point[axis], kAnySign);
    }
  }
  if (sheet.points.empty()) file.refuse("{} lists no position", table.path());
}

// As in NEST, the extent is the points' own, rounded up to a whole number.
void read_points(const TomlValue& given, const std::string& population, Sheet& sheet, TableContext& context) {
  const TomlValue *file = given.find("file"), *listed = given.find("pos");
  if ((file == nullptr) == (listed == nullptr)) given.refuse("free positions need either 'file' or 'pos'");
  if (file != nullptr) {
    read_table(*file, population, sheet, context);
  } else {
    for (const TomlValue& item : listed->list()) sheet.points.push_back(read_point(item, sheet, kAnySign));
    if (sheet.points.empty()) listed->refuse("'pos' lists no position");
  }
  for (size_t axis = 0; axis < sheet.dimensions; ++axis) {
    const auto [low, high] =
        std::ranges::minmax(sheet.points, {}, [&](const Point& point) { return point[axis]; });
    sheet.center[axis] = (low[axis] + high[axis]) / 2;
    sheet.extent[axis] = std::max(std::ceil(high[axis] - low[axis]), 1.0);
  }
}

Sheet read_sheet(const TomlValue& positions, const std::string& population, TableContext& context) {
  const auto& kinds = Names<Sheet::Kind>::all;
  positions.allow_keys(Keys(kinds.begin(), kinds.end()));
  if (positions.items.size() != 1)
    positions.refuse(
        "'positions' needs one of grid, random and free, as in {{ grid = {{ shape = [10, 10] }} }}");
  const TomlValue& given = positions.items[0];
  Sheet sheet{.kind = parse_name<Sheet::Kind>(given.key), .dimensions = 0};
  Keys keys = {"extent", "center", "edge_wrap"};
  if (sheet.kind == Sheet::Kind::grid) keys.emplace_back("shape");
  if (sheet.kind == Sheet::Kind::free) keys.insert(keys.end(), {"file", "pos"});
  given.allow_keys(keys);

  if (sheet.kind == Sheet::Kind::grid) read_shape(given.require("shape"), sheet);
  if (sheet.kind == Sheet::Kind::free) read_points(given, population, sheet, context);
  if (const TomlValue* center = given.find("center")) sheet.center = read_point(*center, sheet, kAnySign);
  const TomlValue* extent = given.find("extent");
  if (extent != nullptr) sheet.extent = read_point(*extent, sheet, kPositive);
  if (sheet.dimensions == 0) sheet.dimensions = 2;
  if (sheet.dimensions == 3 && sheet.extent[2] == 0) sheet.extent[2] = 1;
  if (const TomlValue* wraps = given.find("edge_wrap")) sheet.edge_wrap = wraps->boolean();
  if (sheet.edge_wrap && sheet.kind == Sheet::Kind::free && extent == nullptr)
    given.refuse("free positions with edge_wrap need an 'extent', which says where they wrap");
  return sheet;
}

}  // namespace

void read_size_and_positions(const TomlValue& section, Population& population, TableContext& context) {
  if (const TomlValue* positions = section.find("positions"))
    population.sheet = std::make_shared<const Sheet>(read_sheet(*positions, population.name, context));
  const Sheet* sheet = population.sheet.get();
  if (sheet == nullptr || sheet->kind == Sheet::Kind::random) {
    population.size = section.require("size").whole_number(limits::kNeurons);
    return;
  }
  population.size =
      sheet->kind == Sheet::Kind::grid ? static_cast<size_t>(sheet->grid_size()) : sheet->points.size();
  const TomlValue* size = section.find("size");
  if (size != nullptr && size->whole_number(limits::kNeurons) != population.size)
    size->refuse("'size' is {}, but there are {} positions", size->number(), population.size);
}

void scale_grid(Population& population, const TomlValue& section, double scale) {
  Sheet sheet = *population.sheet;
  const double factor = sheet.dimensions == 2 ? std::sqrt(scale) : std::cbrt(scale);
  for (size_t axis = 0; axis < sheet.dimensions; ++axis) {
    sheet.shape[axis] =
        static_cast<uint32_t>(std::clamp<double>(std::round(sheet.shape[axis] * factor), 1, UINT32_MAX));
  }
  if (sheet.grid_size() > limits::kNeurons) {
    section.require("positions")
        .refuse("scaled, the grid has {:g} neurons, and the limit is {}", sheet.grid_size(),
                format_count(limits::kNeurons));
  }
  population.size = static_cast<uint32_t>(sheet.grid_size());
  population.sheet = std::make_shared<const Sheet>(std::move(sheet));
}

void require_room_for_sheets(const Model& model, const TomlValue& root, MemoryBudget& budget) {
  uint64_t held = 0;
  for (size_t p = 0; p < model.populations.size(); ++p) {
    const Population& population = model.populations[p];
    if (!population.sheet) continue;
    held += kSheetBytesPerNeuron * population.size;
    budget.require(root.tables("population")[p].require("positions").place(),
                   held + kSheetSortingBytesPerNeuron * population.size);
  }
}

std::string positions_text(const Sheet& sheet, const std::string& file_literal) {
  const auto list = [&](const auto& numbers) {
    return fmt::format("[{}]", fmt::join(std::span(numbers).first(sheet.dimensions), ", "));
  };
  std::string text = fmt::format("{{ {} = {{ ", name_of(sheet.kind));
  if (sheet.kind == Sheet::Kind::grid) text += fmt::format("shape = {}, ", list(sheet.shape));
  text += fmt::format("extent = {}, center = {}, edge_wrap = {}", list(sheet.extent), list(sheet.center),
                      sheet.edge_wrap);
  if (!file_literal.empty()) return fmt::format("{}, file = {} }} }}", text, file_literal);
  if (sheet.kind == Sheet::Kind::free) {
    text += ", pos = [\n";
    for (const Point& point : sheet.points) text += fmt::format("  {},\n", list(point));
    text += ']';
  }
  return fmt::format("{} }} }}", text);
}

std::string positions_table(const Sheet& sheet) {
  std::string text = sheet.dimensions == 2 ? "x,y\n" : "x,y,z\n";
  for (const Point& point : sheet.points)
    text += fmt::format("{}\n", fmt::join(std::span(point).first(sheet.dimensions), ","));
  return text;
}

}  // namespace spikehelm
