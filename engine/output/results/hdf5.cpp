#include "engine/output/results/hdf5.h"

#include <hdf5.h>

#include <array>

#include "engine/base/text.h"

namespace spikehelm::results::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, int64_t>);

constexpr size_t kRecordCacheBytes = 512 << 10;
constexpr unsigned kChunkIndexOrder = 4;  // a node of the default order takes 18 kB of memory

// HDF5's clean-up at exit crashes on a file that it could not close, and our handles close themselves. This
// must come before any other call of the library.
[[maybe_unused]] const herr_t kNoCleanUpAtExit = H5dont_atexit();

using Extent = std::array<hsize_t, 2>;

// The innermost message, or the system's words alone where it quotes them.
std::string last_cause() {
  std::string cause = "unknown HDF5 error";
  const auto take_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &cause);
  constexpr std::string_view kQuoted = "error message = '";
  const size_t at = cause.find(kQuoted);
  if (at == std::string::npos) return cause;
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

int rank_of(Shape shape) { return shape.columns == 0 ? 1 : 2; }

Handle space_of(Shape shape, bool grows = false) {
  const Extent now{shape.rows, shape.columns}, most{H5S_UNLIMITED, shape.columns};
  return Handle(H5Screate_simple(rank_of(shape), now.data(), grows ? most.data() : nullptr));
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
  // GrowingFile takes the lock itself, and our readers know how far a growing file is whole.
  check(H5Pset_file_locking(access, false, true));
  // Left alone, the cache of HDF5's own records grows to hundreds of MB with many populations.
  H5AC_cache_config_t cache{H5AC__CURR_CACHE_CONFIG_VERSION};
  check(H5Pget_mdc_config(access, &cache));
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = kRecordCacheBytes;
  check(H5Pset_mdc_config(access, &cache));
  return access;
}

Handle utf8_link() {
  Handle link(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_char_encoding(link, H5T_CSET_UTF8));
  return link;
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

}  // namespace

Handle::Handle(int64_t id) : id_(id) { check(id); }

Handle::~Handle() {
  if (is_open()) H5Idec_ref(id_);
}

void Handle::close() {
  if (is_open()) check(H5Idec_ref(std::exchange(id_, -1)));
}

Handle create_file(const std::filesystem::path& path) {
  const Handle access = file_access();
  // The 1.8 format has small groups and checksums. Later ones mark a file as open, and after a kill no
  // reader would take it.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  check(H5Pset_istore_k(creation, kChunkIndexOrder));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));
}

Handle open_file(const std::filesystem::path& path) {
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access()));
}

void flush(const Handle& file) { check(H5Fflush(file, H5F_SCOPE_LOCAL)); }

uint64_t file_size(const Handle& file) {
  hsize_t size = 0;
  check(H5Fget_filesize(file, &size));
  return size;
}

int descriptor(const Handle& file) {
  void* handle = nullptr;
  check(H5Fget_vfd_handle(file, H5P_DEFAULT, &handle));
  return *static_cast<int*>(handle);
}

Handle create_group(const Handle& parent, const std::string& name) {
  return Handle(H5Gcreate2(parent, name.c_str(), utf8_link(), H5P_DEFAULT, H5P_DEFAULT));
}

Handle open_group(const Handle& parent, const std::string& name) {
  return Handle(H5Gopen2(parent, name.c_str(), H5P_DEFAULT));
}

std::vector<std::string> members(const Handle& group, size_t most) {
  H5G_info_t info{};
  check(H5Gget_info(group, &info));
  if (info.nlinks > most) throw Error("a group has more than " + format_count(most) + " members");
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names));
  return names;
}

bool has_member(const Handle& group, const std::string& name) {
  const htri_t exists = H5Lexists(group, name.c_str(), H5P_DEFAULT);
  check(exists);
  return exists > 0;
}

void remove(const Handle& parent, const std::string& name) {
  check(H5Ldelete(parent, name.c_str(), H5P_DEFAULT));
}

Handle create_dataset(const Handle& parent, const std::string& name, Type type, Shape shape,
                      uint64_t chunk_rows) {
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  check(H5Pset_obj_track_times(creation, false));
  const Extent chunk{chunk_rows, shape.columns};
  if (chunk_rows > 0) check(H5Pset_chunk(creation, rank_of(shape), chunk.data()));
  return Handle(H5Dcreate2(parent, name.c_str(), native(type), space_of(shape, chunk_rows > 0), H5P_DEFAULT,
                           creation, H5P_DEFAULT));
}

Handle open_dataset(const Handle& parent, const std::string& name) {
  return Handle(H5Dopen2(parent, name.c_str(), H5P_DEFAULT));
}

Shape shape_of(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset));
  const int rank = H5Sget_simple_extent_ndims(space);
  if (rank != 1 && rank != 2) throw Error("a dataset is neither a list nor a table");
  Extent extent{};
  check(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
  if (rank == 2 && extent[1] == 0) throw Error("a table has no columns");
  return {extent[0], extent[1]};
}

void resize(const Handle& dataset, Shape shape) {
  const Extent extent{shape.rows, shape.columns};
  check(H5Dset_extent(dataset, extent.data()));
}

void write_rows(const Handle& dataset, Type type, uint64_t first, Shape shape, const void* values) {
  check(H5Dwrite(dataset, native(type), space_of(shape), select_rows(dataset, first, shape), H5P_DEFAULT,
                 values));
}

void read_rows(const Handle& dataset, Type type, uint64_t first, Shape shape, void* values) {
  if (shape_of(dataset).columns != shape.columns) throw Error("a dataset has the wrong shape");
  check(H5Dread(dataset, native(type), space_of(shape), select_rows(dataset, first, shape), H5P_DEFAULT,
                values));
}

std::vector<uint64_t> read_list(const Handle& dataset) {
  const uint64_t rows = shape_of(dataset).rows;
  if (rows > H5Dget_storage_size(dataset) / sizeof(uint64_t)) throw Error("a list is not stored in full");
  std::vector<uint64_t> values(rows);
  if (rows > 0) read_rows(dataset, Type::uint64, 0, {rows}, values.data());
  return values;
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

}  // namespace spikehelm::results::hdf5
