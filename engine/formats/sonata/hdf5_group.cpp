#include "engine/formats/sonata/hdf5_group.h"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "engine/base/text.h"
#include "engine/formats/sonata/file_limits.h"

namespace spikehelm::sonata {

// Any HDF5 object. It may hold a failed call's result, with which every further call fails too.
class Hdf5Group::Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

namespace {

constexpr uint64_t kBestCompression = 1100;  // deflate reaches 1032 to 1
constexpr uint64_t kRowsPerRead = 1 << 16;

// The deepest cause of the HDF5 call that just failed.
std::string last_cause() {
  std::string cause = "unknown";
  const auto keep = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep, &cause);
  return in_quotes(cause);
}

herr_t stay_inside(const char*, const char*, const char*, const char*, unsigned*, hid_t, void* tried) {
  *static_cast<bool*>(tried) = true;
  return -1;
}

// `read` fills a buffer with `count` strings of `type`, and gives a negative number if it cannot.
std::optional<std::vector<std::string>> read_texts(hid_t type, size_t count, const auto& read) {
  std::vector<std::string> texts;
  texts.reserve(count);
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    bool whole = read(pointers.data()) >= 0;
    for (char* text : pointers) {
      whole = whole && (text == nullptr || std::strlen(text) <= kTextBytes);
      if (whole) texts.emplace_back(trim(text != nullptr ? text : ""));
      H5free_memory(text);
    }
    return whole ? std::optional(std::move(texts)) : std::nullopt;
  }
  const size_t width = H5Tget_size(type);
  if (width == 0 || width > kTextBytes) return std::nullopt;
  std::vector<char> bytes(count * width);
  if (read(bytes.data()) < 0) return std::nullopt;
  for (size_t at = 0; at < bytes.size(); at += width) {
    texts.emplace_back(trim({&bytes[at], strnlen(&bytes[at], width)}));
  }
  return texts;
}

}  // namespace

uint64_t Column::bytes_per_text() const {
  size_t longest = 0;
  for (const std::string& text : texts) longest = std::max(longest, text.size());
  return sizeof(std::string) + longest;
}

Hdf5Group::Hdf5Group(const std::filesystem::path& file, MemoryBudget& budget)
    : budget_(&budget), file_(file) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle opened(H5Fopen(file_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (opened < 0) spikehelm::refuse("{}: this cannot be read as an HDF5 file: {}", file_, last_cause());
  file_bytes_ = std::filesystem::file_size(file);
  handle_ = std::make_shared<Handle>(H5Gopen2(opened, "/", H5P_DEFAULT));  // keeps the file open
}

std::string Hdf5Group::place(const std::string& name) const {
  std::string path = name.empty() && !path_.empty() ? path_ : path_ + "/" + name;
  std::ranges::replace_if(
      path, [](unsigned char c) { return c < 0x20; }, '?');
  return file_ + ": " + path;
}

std::vector<std::string> Hdf5Group::members() const {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    auto& found = *static_cast<std::vector<std::string>*>(list);
    found.emplace_back(name);
    return found.size() > kGroupMembers ? 1 : 0;
  };
  const herr_t result = H5Literate(*handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names);
  if (result < 0) refuse("", "the group is damaged: {}", last_cause());
  if (result > 0) refuse("", "the group has more than {} members", format_count(kGroupMembers));
  return names;
}

bool Hdf5Group::has(const std::string& name) const {
  // With a slash, HDF5 would walk through links that open() has not seen.
  if (name.empty() || name == "." || name.find_first_of(std::string("/\0", 2)) != std::string::npos)
    return false;
  const htri_t found = H5Lexists(*handle_, name.c_str(), H5P_DEFAULT);
  if (found < 0) refuse("", "the group is damaged: {}", last_cause());
  return found > 0;
}

Hdf5Group::Handle Hdf5Group::open(const std::string& name) const {
  if (!has(name)) refuse(name, "this is missing");
  bool leads_outside = false;
  const Handle access(H5Pcreate(H5P_LINK_ACCESS));
  H5Pset_elink_cb(access, stay_inside, &leads_outside);
  Handle object(H5Oopen(*handle_, name.c_str(), access));
  if (leads_outside) refuse(name, "this is a link to another file, and such links are not followed");
  if (object < 0) refuse(name, "this cannot be opened: {}", last_cause());
  return object;
}

bool Hdf5Group::has_group(const std::string& name) const {
  return has(name) && H5Iget_type(open(name)) == H5I_GROUP;
}

Hdf5Group Hdf5Group::group(const std::string& name) const {
  Hdf5Group inner = *this;
  inner.path_ += "/" + name;
  inner.handle_ = std::make_shared<Handle>(open(name));
  if (H5Iget_type(*inner.handle_) != H5I_GROUP) refuse(name, "this must be a group");
  return inner;
}

Hdf5Group::Shape Hdf5Group::checked_shape(const std::string& name, const Handle& dataset,
                                          uint64_t most) const {
  if (H5Iget_type(dataset) != H5I_DATASET) refuse(name, "this must be a dataset");
  // This comes first, since asking for the shape of a virtual dataset can open its sources.
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
    refuse(name, "its values are kept in other files, which are not followed");
  }
  const Handle space(H5Dget_space(dataset)), type(H5Dget_type(dataset));
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  const int rank = H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  if (rank != 1 && (rank != 2 || shape[1] != 1))
    refuse(name, "this must be a list, with one value in each row");
  const uint64_t count = shape[0], width = H5Tget_size(type);
  if (count > most)
    refuse(name, "it has {} values, and at most {} are allowed here", format_count(count),
           format_count(most));
  if (width > kTextBytes) refuse(name, "each value has {} bytes, and the limit is {}", width, kTextBytes);

  const bool chunked =
      H5Pget_layout(creation) == H5D_CHUNKED && H5Pget_chunk(creation, rank, shape.data()) == rank;
  if (chunked && static_cast<double>(shape[0]) * static_cast<double>(rank == 2 ? shape[1] : 1) *
                         static_cast<double>(width) >
                     kChunkBytes) {
    refuse(name, "its chunks are larger than {}", format_bytes(kChunkBytes));
  }
  const int filters = H5Pget_nfilters(creation);
  for (int i = 0; i < filters; ++i) {
    const H5Z_filter_t filter = H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    if (H5Zfilter_avail(filter) <= 0)
      refuse(name, "HDF5 filter {} is not installed; save it with gzip or no compression", filter);
  }
  // Values that were never written take no room. They are believed up to one for each byte of the file.
  const uint64_t stored = std::min<uint64_t>(H5Dget_storage_size(dataset), file_bytes_);
  if (count > file_bytes_ && count * width / (filters > 0 ? kBestCompression : 1) > stored) {
    refuse(name, "it claims {} values, but the file holds only {} of them", format_count(count),
           format_bytes(stored));
  }
  return {count, chunked ? shape[0] : 0};
}

uint64_t Hdf5Group::length(const std::string& name, uint64_t most) const {
  return checked_shape(name, open(name), most).rows;
}

void Hdf5Group::expect_length(const std::string& name, uint64_t count) const {
  if (const uint64_t found = length(name, count); found != count)
    refuse(name, "it has {} values, and the datasets beside it have {}", found, count);
}

Column Hdf5Group::read(const std::string& name, const Handle& dataset, Shape shape, Rows rows) const {
  Column column;
  if (rows.count == 0) return column;
  const Handle type(H5Dget_type(dataset)), in_file(H5Dget_space(dataset));
  const H5T_class_t kind = H5Tget_class(type);
  const uint64_t width = H5Tget_size(type);
  budget_->require(place(name),
                   shape.chunk_rows * width +
                       rows.count * (kind == H5T_STRING ? 2 * width + sizeof(std::string) : sizeof(double)));
  const std::array<hsize_t, 2> start = {rows.first, 0}, count = {rows.count, 1};
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
  const Handle in_memory(H5Screate_simple(H5Sget_simple_extent_ndims(in_file), count.data(), nullptr));
  if (kind == H5T_STRING) {
    auto texts = read_texts(type, rows.count, [&](void* into) {
      return H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, into);
    });
    if (!texts) refuse(name, "its texts are damaged, or longer than {} bytes", kTextBytes);
    column.texts = std::move(*texts);
    return column;
  }
  if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)
    refuse(name, "its values are neither numbers nor texts");
  column.single_precision = kind == H5T_FLOAT && width == sizeof(float);
  column.numbers.resize(rows.count);
  if (H5Dread(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, column.numbers.data()) < 0) {
    refuse(name, "its values cannot be read: {}", last_cause());
  }
  return column;
}

Column Hdf5Group::column(const std::string& name, Rows rows) const {
  const Handle dataset = open(name);
  return read(name, dataset, checked_shape(name, dataset), rows);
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
  const Handle dataset = open(name);
  const Shape shape = checked_shape(name, dataset);
  // HDF5 unpacks a whole chunk for each read, so shorter reads would save nothing.
  const uint64_t longest_read = std::max(kRowsPerRead, shape.chunk_rows);
  std::vector<uint32_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  const auto row_at = [&](uint32_t position) { return rows[position]; };
  if (!std::ranges::is_sorted(rows)) std::ranges::sort(order, {}, row_at);

  Column gathered;
  for (auto next = order.begin(); next != order.end();) {
    const uint64_t first = rows[*next];
    const auto end = std::ranges::lower_bound(next, order.end(), first + longest_read, {}, row_at);
    const Column part = read(name, dataset, shape, {first, rows[end[-1]] - first + 1});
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
  const Handle owner = open(dataset);
  if (H5Aexists(owner, name.c_str()) == 0) return std::nullopt;
  const Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute)), space(H5Aget_space(attribute));
  if (H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == 1) {
    const auto texts = read_texts(type, 1, [&](void* into) { return H5Aread(attribute, type, into); });
    if (texts) return texts->front();
  }
  refuse(dataset, "its attribute {} must be one text of up to {} bytes", name, kTextBytes);
}

}  // namespace spikehelm::sonata
