#include "engine/formats/hdf5/hdf5.h"

#include <fmt/core.h>
#include <hdf5.h>

#include <array>
#include <cstring>

#include "engine/base/text.h"

namespace spikehelm::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, int64_t>);

constexpr size_t kRecordCacheBytes = 512 << 10;

// HDF5's clean-up at exit crashes on a file that it could not close, and our handles close themselves. This
// must come before any other call of the library.
[[maybe_unused]] const herr_t kNoCleanUpAtExit = H5dont_atexit();

using Extent = std::array<hsize_t, 2>;

// The innermost message of the call that failed. If that quotes a system error, the quotation is enough.
std::string last_cause() {
  std::string cause = "unknown HDF5 error";
  const auto take_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &cause);
  constexpr std::string_view kQuoted = "error message = '";
  const size_t at = cause.find(kQuoted);
  if (at == std::string::npos) return "HDF5 reports " + in_quotes(cause);
  cause.erase(0, at + kQuoted.size());
  return cause.substr(0, cause.find('\''));
}

void check(int64_t status) {
  if (status < 0) throw Error(last_cause());
}

hid_t native(Type type) {
  const std::array types = {H5T_NATIVE_UINT8, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT,
                            H5T_NATIVE_DOUBLE};
  return types.at(static_cast<size_t>(type));
}

Handle space_of(Shape shape) {
  const Extent extent{shape.rows, shape.columns};
  return Handle(H5Screate_simple(shape.columns == 0 ? 1 : 2, extent.data(), nullptr));
}

Handle select_rows(const Handle& dataset, uint64_t first, Shape shape) {
  Handle space(H5Dget_space(dataset));
  const Extent start{first, 0}, count{shape.rows, shape.columns};
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  return space;
}

Handle file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_sec2(access));
  // Callers move large blocks once, so a chunk cache would only copy them.
  check(H5Pset_cache(access, 0, 1, 0, 1));
  // Many cluster file systems have no locks, and HDF5 would refuse to open a file there.
  check(H5Pset_file_locking(access, false, true));
  // Left alone, the cache of HDF5's own records grows to hundreds of MB with many populations.
  H5AC_cache_config_t cache{H5AC__CURR_CACHE_CONFIG_VERSION};
  check(H5Pget_mdc_config(access, &cache));
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = kRecordCacheBytes;
  check(H5Pset_mdc_config(access, &cache));
  return access;
}

Handle attribute_for(const Handle& owner, const char* name, hid_t type) {
  if (H5Aexists(owner, name) > 0) return Handle(H5Aopen(owner, name, H5P_DEFAULT));
  return Handle(H5Acreate2(owner, name, type, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
}

template <class Number>
Number get_number(const Handle& owner, const char* name, Type type) {
  const htri_t exists = H5Aexists(owner, name);
  check(exists);
  if (exists == 0) throw Error("it has no attribute " + in_quotes(name));
  const Handle attribute(H5Aopen(owner, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
    throw Error("its attribute " + in_quotes(name) + " is not one number");
  Number value{};
  check(H5Aread(attribute, native(type), &value));
  return value;
}

// `read` fills a buffer with `count` strings of `type`.
std::vector<std::string> texts_from(hid_t type, size_t count, size_t most_bytes, const auto& read) {
  const bool varies = H5Tis_variable_str(type) > 0;
  const size_t width = H5Tget_size(type);
  bool fits = varies || (width > 0 && width <= most_bytes);
  std::vector<std::string> texts;
  texts.reserve(count);
  if (varies) {
    std::vector<char*> pointers(count);
    const herr_t status = read(pointers.data());
    for (char* text : pointers) {
      fits = fits && status >= 0 && (text == nullptr || std::strlen(text) <= most_bytes);
      if (fits) texts.emplace_back(trim(text != nullptr ? text : ""));
      H5free_memory(text);
    }
  } else if (fits) {
    std::vector<char> bytes(count * width);
    check(read(bytes.data()));
    for (size_t at = 0; at < bytes.size(); at += width)
      texts.emplace_back(trim({&bytes[at], strnlen(&bytes[at], width)}));
  }
  if (!fits) throw Error("its texts are damaged, or longer than " + format_bytes(most_bytes));
  return texts;
}

}  // namespace

Handle::Handle(int64_t id) : id_(id) { check(id); }

Handle::~Handle() {
  if (is_open()) H5Idec_ref(id_);
}

void Handle::close() {
  if (is_open()) check(H5Idec_ref(std::exchange(id_, -1)));
}

bool is_thread_safe() {
  hbool_t safe = false;
  return H5is_library_threadsafe(&safe) >= 0 && safe;
}

Handle create_file(const std::filesystem::path& path) {
  const Handle access = file_access();
  // The 1.8 format has small groups and checksums, and every SONATA tool reads it.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
}

Handle open_file(const std::filesystem::path& path, bool writable) {
  return Handle(H5Fopen(path.c_str(), writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, file_access()));
}

Handle create_group(const Handle& parent, const std::string& name) {
  const Handle link(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_char_encoding(link, H5T_CSET_UTF8));
  return Handle(H5Gcreate2(parent, name.c_str(), link, H5P_DEFAULT, H5P_DEFAULT));
}

Handle open(const Handle& parent, const std::string& path) {
  const auto stop = [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void* met) {
    *static_cast<bool*>(met) = true;
    return herr_t{-1};
  };
  bool leads_outside = false;
  const Handle access(H5Pcreate(H5P_LINK_ACCESS));
  check(H5Pset_elink_cb(access, stop, &leads_outside));
  const hid_t object = H5Oopen(parent, path.c_str(), access);
  if (leads_outside) throw Error("this is a link to another file, and such links are not followed");
  return Handle(object);
}

bool is_group(const Handle& object) { return H5Iget_type(object) == H5I_GROUP; }

std::vector<std::string> members(const Handle& group, size_t most) {
  using Found = std::pair<std::vector<std::string>, size_t>;  // the names, and the limit
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* found) -> herr_t {
    auto& [names, limit] = *static_cast<Found*>(found);
    names.emplace_back(name);
    return names.size() > limit ? 1 : 0;
  };
  Found found({}, most);
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &found));
  if (found.first.size() > most) throw Error("the group has more than " + format_count(most) + " members");
  return std::move(found.first);
}

bool has_member(const Handle& group, const std::string& name) {
  const htri_t exists = H5Lexists(group, name.c_str(), H5P_DEFAULT);
  check(exists);
  return exists > 0;
}

Handle create_dataset(const Handle& parent, const std::string& name, Type type, Shape shape) {
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  check(H5Pset_obj_track_times(creation, false));
  return Handle(
      H5Dcreate2(parent, name.c_str(), native(type), space_of(shape), H5P_DEFAULT, creation, H5P_DEFAULT));
}

uint64_t offset_of(const Handle& dataset) { return H5Dget_offset(dataset); }

DatasetInfo describe(const Handle& dataset) {
  if (H5Iget_type(dataset) != H5I_DATASET) throw Error("this must be a dataset");
  // This comes first, since asking for the shape of a virtual dataset can open its sources.
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0)
    throw Error("its values are kept in other files, which are not followed");
  const Handle space(H5Dget_space(dataset)), type(H5Dget_type(dataset));
  std::array<hsize_t, H5S_MAX_RANK> extent{}, chunk{};
  const int rank = H5Sget_simple_extent_dims(space, extent.data(), nullptr);
  if (rank != 1 && (rank != 2 || extent[1] == 0)) throw Error("this is neither a list nor a table");
  if (H5Pget_layout(creation) == H5D_CHUNKED) check(H5Pget_chunk(creation, rank, chunk.data()));
  const int filters = H5Pget_nfilters(creation);
  for (int i = 0; i < filters; ++i) {
    const H5Z_filter_t filter = H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    if (H5Zfilter_avail(filter) <= 0)
      throw Error(
          fmt::format("HDF5 filter {} is not installed; save it with gzip or no compression", filter));
  }
  const H5T_class_t kind = H5Tget_class(type);
  return {.shape = {extent[0], extent[1]},
          .is_text = kind == H5T_STRING,
          .is_number = kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM,
          .is_float32 = kind == H5T_FLOAT && H5Tget_size(type) == sizeof(float),
          .is_compressed = filters > 0,
          .value_bytes = H5Tget_size(type),
          .stored_bytes = H5Dget_storage_size(dataset),
          .chunk = {chunk[0], chunk[1]}};
}

void write_all(const Handle& dataset, Type type, const void* values) {
  check(H5Dwrite(dataset, native(type), H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

void read_rows(const Handle& dataset, Type type, uint64_t first, Shape shape, void* values) {
  if (describe(dataset).shape.columns != shape.columns) throw Error("a dataset has the wrong shape");
  check(H5Dread(dataset, native(type), space_of(shape), select_rows(dataset, first, shape), H5P_DEFAULT,
                values));
}

std::vector<uint64_t> read_list(const Handle& dataset) {
  const uint64_t rows = describe(dataset).shape.rows;
  if (rows > H5Dget_storage_size(dataset) / sizeof(uint64_t)) throw Error("a list is not stored in full");
  std::vector<uint64_t> values(rows);
  if (rows > 0) read_rows(dataset, Type::uint64, 0, {rows}, values.data());
  return values;
}

std::vector<std::string> read_texts(const Handle& dataset, uint64_t first, Shape shape, size_t most_bytes) {
  const Handle type(H5Dget_type(dataset)), rows = select_rows(dataset, first, shape), space = space_of(shape);
  return texts_from(type, shape.rows, most_bytes,
                    [&](void* into) { return H5Dread(dataset, type, space, rows, H5P_DEFAULT, into); });
}

void set_whole(const Handle& owner, const char* name, uint64_t value, Type stored) {
  check(H5Awrite(attribute_for(owner, name, native(stored)), H5T_NATIVE_UINT64, &value));
}

void set_real(const Handle& owner, const char* name, double value) {
  check(H5Awrite(attribute_for(owner, name, H5T_NATIVE_DOUBLE), H5T_NATIVE_DOUBLE, &value));
}

void set_list(const Handle& owner, const char* name, std::span<const uint32_t> values) {
  const Handle attribute(
      H5Acreate2(owner, name, H5T_NATIVE_UINT32, space_of({values.size()}), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, H5T_NATIVE_UINT32, values.data()));
}

// Of variable length, which h5py gives as str and every libsonata reads.
void set_text(const Handle& owner, const char* name, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  const char* characters = text.c_str();
  check(H5Awrite(attribute_for(owner, name, type), type, &characters));
}

void set_enum(const Handle& owner, const char* name, std::span<const char* const> choices, uint8_t chosen) {
  const Handle type(H5Tenum_create(H5T_NATIVE_UINT8));
  uint8_t value = 0;
  for (const char* choice : choices) {
    check(H5Tenum_insert(type, choice, &value));
    ++value;
  }
  check(H5Awrite(attribute_for(owner, name, type), type, &chosen));
}

uint64_t get_whole(const Handle& owner, const char* name) {
  return get_number<uint64_t>(owner, name, Type::uint64);
}

double get_real(const Handle& owner, const char* name) {
  return get_number<double>(owner, name, Type::float64);
}

std::optional<std::string> get_text(const Handle& owner, const char* name, size_t most_bytes) {
  if (H5Aexists(owner, name) == 0) return std::nullopt;
  const Handle attribute(H5Aopen(owner, name, H5P_DEFAULT)), type(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
    throw Error("its attribute " + in_quotes(name) + " is not one text");
  return texts_from(type, 1, most_bytes, [&](void* into) { return H5Aread(attribute, type, into); }).front();
}

}  // namespace spikehelm::hdf5
