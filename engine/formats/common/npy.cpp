// xtensor has a reader too, but it reads uninitialised memory if a file is cut short.
#include "engine/formats/common/npy.h"

#include <bit>
#include <cstring>

#include "engine/base/files.h"
#include "engine/formats/common/file_limits.h"
#include "engine/model/checks.h"

namespace spikehelm {

static_assert(std::endian::native == std::endian::little);

std::vector<double> read_npy_matrix(const std::filesystem::path& path, size_t rows, size_t columns,
                                    Range allowed) {
  const Checker check(path.string());
  const std::string bytes = read_file(path, limits::kDataFileBytes);
  std::string_view rest = bytes;
  const auto take = [&](size_t count) {
    if (rest.size() < count) check.refuse("the file is cut short");
    return std::exchange(rest, rest.substr(count)).substr(0, count);
  };
  if (take(6) != "\x93NUMPY") check.refuse("this is not a NumPy .npy file");
  const int version = static_cast<unsigned char>(take(2)[0]);
  if (version < 1 || version > 3) check.refuse("the .npy version is {}, and 1 to 3 are known", version);
  uint32_t header_size = 0;
  take(version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&header_size), sizeof header_size);

  // The header is a Python dictionary, as in {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }.
  std::string header(take(header_size));
  std::erase_if(header, [](char c) { return c == ' ' || c == '\n' || c == '\'' || c == '"'; });
  const auto has = [&](const std::string& entry) { return header.find(entry) != std::string::npos; };
  const bool by_column = has("fortran_order:True");
  if (!has("descr:<f8") || !has(fmt::format("shape:({},{})", rows, columns)) ||
      by_column == has("fortran_order:False")) {
    check.refuse("the header is {}, and must describe {} by {} doubles", in_quotes(header), rows, columns);
  }

  std::vector<double> values(rows * columns);
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t row = by_column ? i % rows : i / columns, column = by_column ? i / rows : i % columns;
    double& value = values[row * columns + column];
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    if (!within(value, allowed))
      check.number(fmt::format("the value at [{}, {}]", row, column), value, allowed);
  }
  if (!rest.empty()) check.refuse("the file is too long for its shape");
  return values;
}

}  // namespace spikehelm
