#include "engine/formats/toml/sections.h"

#include "engine/formats/common/file_limits.h"
#include "engine/formats/common/paths.h"

namespace spikehelm {

NamedTable open_table(const TomlValue& name, TableContext& context, std::span<const TableColumn> columns,
                      std::span<const size_t> plain_widths, uint64_t bytes_per_row) {
  if (!is_file_name(name.text()))
    name.refuse("{} is not the name of a file; write folders with /", in_quotes(name.text()));
  const std::string path = path_below(context.folder, name.text());
  uint64_t lines = 0;
  try {
    lines = count_lines(path, limits::kTableBytes);
    context.budget.require(path, lines * bytes_per_row);
  } catch (const InputError& error) {
    name.refuse("{}", error.what());
  }
  if ((context.lines += lines) > limits::kTableRows)
    name.refuse("with {}, the model's tables have more than {} lines", path,
                format_count(limits::kTableRows));
  TableFile file(path, [&](std::string_view head) { return find_layout(head, path, columns, plain_widths); });

  const TableLayout& layout = file.layout();
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min<size_t>(layout.ignored.size(), 20); ++i)
    names.push_back(in_quotes(layout.ignored[i].heading));
  if (!names.empty()) context.notes.push_back(fmt::format("{}: ignored the columns {}", path, join(names)));
  if (layout.header_line == 0) {
    for (const TableColumn& column : columns.first(layout.width)) names.push_back(column.names[0]);
    context.notes.push_back(fmt::format("{} has no header; its columns are read as {}", path, join(names)));
  }
  return {std::move(file), lines};
}

}  // namespace spikehelm
