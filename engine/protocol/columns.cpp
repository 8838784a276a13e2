#include "engine/protocol/columns.h"

#include <bit>
#include <cstring>
#include <numeric>

#include "engine/base/error.h"

namespace spikehelm {
namespace {

static_assert(std::endian::native == std::endian::little, "reals are stored as little-endian bytes");

void write(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

void write(std::string& out, double value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void write(std::string& out, const std::string& text) {
  write(out, uint64_t{text.size()});
  out += text;
}

template <class T>
void write(std::string& out, const std::vector<T>& cells) {
  write(out, uint64_t{cells.size()});
  for (const T& cell : cells) write(out, cell);
}

// Most of a frame is small whole numbers. Their lengths cannot be predicted, so they are written without a
// branch.
void write(std::string& out, const std::vector<uint64_t>& cells) {
  if (std::reduce(cells.begin(), cells.end(), uint64_t{0}, std::bit_or()) >> 28 > 0)
    return write<uint64_t>(out, cells);
  write(out, uint64_t{cells.size()});
  size_t end = out.size();
  out.resize(end + cells.size() * sizeof(uint32_t));
  char* const bytes = out.data();
  for (const uint32_t value : cells) {
    const uint32_t septets =
        (value & 0x7F) | (value << 1 & 0x7F00) | (value << 2 & 0x7F0000) | (value << 3 & 0x7F000000);
    const uint32_t further = (std::bit_width(septets | 1) - 1) / 8;
    const uint32_t word = septets | 0x808080U >> (24 - 8 * further);
    std::memcpy(bytes + end, &word, sizeof word);
    end += 1 + further;
  }
  out.resize(end);
}

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }

  void read(uint64_t& value) {
    value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(take(1)[0]);
      value |= uint64_t{byte & 0x7Fu} << shift;
      if (byte < 0x80) return;
    }
    refuse("a number in the telemetry is too long");
  }
  void read(double& value) { std::memcpy(&value, take(sizeof value).data(), sizeof value); }
  void read(std::string& text) { text = take(next<uint64_t>()); }

  template <class T>
  T next() {
    T value{};
    read(value);
    return value;
  }

  template <class T>
  std::vector<T> cells() {
    const auto count = next<uint64_t>();
    require(count);  // every cell takes a byte or more
    std::vector<T> values(count);
    for (T& value : values) read(value);
    return values;
  }

 private:
  void require(uint64_t bytes) const {
    if (bytes > rest_.size()) refuse("the telemetry ends inside a value");
  }
  std::string_view take(uint64_t bytes) {
    require(bytes);
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace

std::string encode_columns(const Columns& columns) {
  size_t cells_in_all = 0;
  for (const auto& entry : columns)
    cells_in_all += std::visit([](const auto& cells) { return cells.size(); }, entry.second);
  std::string out;
  out.reserve(cells_in_all * sizeof(uint32_t));
  for (const auto& [name, column] : columns) {
    write(out, name);
    write(out, uint64_t{column.index()});
    std::visit([&](const auto& cells) { write(out, cells); }, column);
  }
  return out;
}

Columns decode_columns(std::string_view bytes) {
  Columns columns;
  for (Reader reader(bytes); !reader.done();) {
    Column& column = columns[reader.next<std::string>()];
    switch (reader.next<uint64_t>()) {
      case 0:
        column = reader.cells<uint64_t>();
        break;
      case 1:
        column = reader.cells<double>();
        break;
      case 2:
        column = reader.cells<std::string>();
        break;
      default:
        refuse("the telemetry holds a column of unknown type");
    }
  }
  return columns;
}

}  // namespace spikehelm
