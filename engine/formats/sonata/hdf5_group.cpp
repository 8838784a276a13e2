#include "engine/formats/sonata/hdf5_group.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/text.h"
#include "engine/formats/sonata/file_limits.h"

namespace spikehelm::sonata {
namespace {

constexpr uint64_t kBestCompression = 1100;  // deflate reaches 1032 to 1
constexpr uint64_t kRowsPerRead = 1 << 16;

}  // namespace

uint64_t Column::bytes_per_text() const {
  size_t longest = 0;
  for (const std::string& text : texts) longest = std::max(longest, text.size());
  return sizeof(std::string) + longest;
}

auto Hdf5Group::reading(const std::string& name, const auto& work) const {
  try {
    return work();
  } catch (const hdf5::Error& error) {
    refuse(name, "{}", error.what());
  }
}

Hdf5Group::Hdf5Group(const std::filesystem::path& file, MemoryBudget& budget) try
    : budget_(&budget), file_(file), handle_(std::make_shared<hdf5::Handle>(hdf5::open_file(file))) {
  file_bytes_ = std::filesystem::file_size(file);
} catch (const hdf5::Error& error) {
  spikehelm::refuse("{}: this cannot be read as an HDF5 file: {}", file.string(), error.what());
}

std::string Hdf5Group::place(const std::string& name) const {
  std::string path = name.empty() && !path_.empty() ? path_ : path_ + "/" + name;
  std::ranges::replace_if(
      path, [](unsigned char c) { return c < 0x20; }, '?');
  return file_ + ": " + path;
}

std::vector<std::string> Hdf5Group::members() const {
  return reading("", [&] { return hdf5::members(*handle_, kGroupMembers); });
}

bool Hdf5Group::has(const std::string& name) const {
  // With a slash, HDF5 would walk through links that open() has not seen.
  if (name.empty() || name == "." || name.find_first_of(std::string("/\0", 2)) != std::string::npos)
    return false;
  return reading("", [&] { return hdf5::has_member(*handle_, name); });
}

hdf5::Handle Hdf5Group::open(const std::string& name) const {
  if (!has(name)) refuse(name, "this is missing");
  return reading(name, [&] { return hdf5::open(*handle_, name); });
}

bool Hdf5Group::has_group(const std::string& name) const { return has(name) && hdf5::is_group(open(name)); }

Hdf5Group Hdf5Group::group(const std::string& name) const {
  Hdf5Group inner = *this;
  inner.path_ += "/" + name;
  inner.handle_ = std::make_shared<hdf5::Handle>(open(name));
  if (!hdf5::is_group(*inner.handle_)) refuse(name, "this must be a group");
  return inner;
}

hdf5::DatasetInfo Hdf5Group::check_list(const std::string& name, const hdf5::Handle& dataset,
                                        uint64_t most) const {
  const hdf5::DatasetInfo info = reading(name, [&] { return hdf5::describe(dataset); });
  if (info.shape.columns > 1) refuse(name, "this must be a list, with one value in each row");
  const uint64_t count = info.shape.rows, width = info.value_bytes;
  if (count > most)
    refuse(name, "it has {} values, and at most {} are allowed here", format_count(count),
           format_count(most));
  if (width > kTextBytes) refuse(name, "each value has {} bytes, and the limit is {}", width, kTextBytes);
  if (info.chunk.rows >
      kChunkBytes / std::max<uint64_t>(info.chunk.columns, 1) / std::max<uint64_t>(width, 1))
    refuse(name, "its chunks are larger than {}", format_bytes(kChunkBytes));
  // Values that were never written take no room, so a small file could claim any number of them. One for each
  // byte of the file is allowed.
  const uint64_t stored = std::min(info.stored_bytes, file_bytes_);
  if (count > file_bytes_ && count * width / (info.is_compressed ? kBestCompression : 1) > stored) {
    refuse(name, "it claims {} values, but the file holds only {} of them", format_count(count),
           format_bytes(stored));
  }
  return info;
}

uint64_t Hdf5Group::length(const std::string& name, uint64_t most) const {
  return check_list(name, open(name), most).shape.rows;
}

void Hdf5Group::expect_length(const std::string& name, uint64_t count) const {
  if (const uint64_t found = length(name, count); found != count)
    refuse(name, "it has {} values, and the datasets beside it have {}", found, count);
}

Column Hdf5Group::read(const std::string& name, const hdf5::Handle& dataset, const hdf5::DatasetInfo& info,
                       Rows rows) const {
  Column column;
  if (rows.count == 0) return column;
  if (!info.is_text && !info.is_number) refuse(name, "its values are neither numbers nor texts");
  const uint64_t row_bytes = info.is_text ? 2 * info.value_bytes + sizeof(std::string) : sizeof(double);
  budget_->require(place(name), info.chunk.rows * info.value_bytes + rows.count * row_bytes);
  const hdf5::Shape shape{rows.count, info.shape.columns};
  if (info.is_text) {
    column.texts = reading(name, [&] { return hdf5::read_texts(dataset, rows.first, shape, kTextBytes); });
    return column;
  }
  column.single_precision = info.is_float32;
  column.numbers.resize(rows.count);
  reading(name,
          [&] { hdf5::read_rows(dataset, hdf5::Type::float64, rows.first, shape, column.numbers.data()); });
  return column;
}

Column Hdf5Group::column(const std::string& name, Rows rows) const {
  const hdf5::Handle dataset = open(name);
  return read(name, dataset, check_list(name, dataset), rows);
}

std::vector<double> Hdf5Group::numbers(const std::string& name, Rows rows) const {
  Column found = column(name, rows);
  if (!found.texts.empty()) refuse(name, "it holds texts, and must hold numbers");
  return std::move(found.numbers);
}

std::vector<double> Hdf5Group::ids(const std::string& name, Rows rows) const {
  std::vector<double> values = numbers(name, rows);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] >= 0 && values[i] <= kLargestId && values[i] == std::floor(values[i])) continue;
    refuse(name, "row {} is {}, and must be a whole number from 0 to {:g}", rows.first + i, values[i],
           kLargestId);
  }
  return values;
}

Column Hdf5Group::gather(const std::string& name, std::span<const uint32_t> rows) const {
  const hdf5::Handle dataset = open(name);
  const hdf5::DatasetInfo info = check_list(name, dataset);
  // HDF5 unpacks a whole chunk for each read, so shorter reads would save nothing.
  const uint64_t longest_read = std::max(kRowsPerRead, info.chunk.rows);
  std::vector<uint32_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  const auto row_at = [&](uint32_t position) { return rows[position]; };
  if (!std::ranges::is_sorted(rows)) std::ranges::sort(order, {}, row_at);

  Column gathered;
  for (auto next = order.begin(); next != order.end();) {
    const uint64_t first = rows[*next];
    const auto end = std::ranges::lower_bound(next, order.end(), first + longest_read, {}, row_at);
    const Column part = read(name, dataset, info, {first, rows[end[-1]] - first + 1});
    gathered.single_precision = part.single_precision;
    if (part.texts.empty()) {
      gathered.numbers.resize(rows.size());
      for (; next != end; ++next) gathered.numbers[*next] = part.numbers[rows[*next] - first];
    } else {
      budget_->require(place(name), (end - next) * part.bytes_per_text());
      gathered.texts.resize(rows.size());
      for (; next != end; ++next) gathered.texts[*next] = part.texts[rows[*next] - first];
    }
  }
  return gathered;
}

std::optional<std::string> Hdf5Group::text_attribute(const std::string& dataset,
                                                     const std::string& name) const {
  return reading(dataset, [&] { return hdf5::get_text(open(dataset), name.c_str(), kTextBytes); });
}

}  // namespace spikehelm::sonata
