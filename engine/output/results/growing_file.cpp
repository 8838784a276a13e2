#include "engine/output/results/growing_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <bit>
#include <cstring>
#include <system_error>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/output/results/layout.h"

namespace spikehelm::results {
namespace {

constexpr uint64_t kBookkeepingBytes = 64 << 10;  // for HDF5's own records
constexpr uint64_t kReserveAheadBytes = 1 << 20;

// Returns 0, or the error that a write up to `end` would meet.
int make_room(int descriptor, uint64_t begin, uint64_t end) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur) return EFBIG;
  if (fallocate(descriptor, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(begin),
                static_cast<off_t>(end - begin)) == 0)
    return 0;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) return errno;
  // Not every file system can set room aside.
  struct statvfs disk {};
  const bool known = fstatvfs(descriptor, &disk) == 0 && disk.f_blocks > 0;
  return known && disk.f_bavail * disk.f_frsize < end - begin ? ENOSPC : 0;
}

}  // namespace

GrowingFile::GrowingFile(std::filesystem::path path, double dt_ms) : path_(std::move(path)), grid_(dt_ms) {
  change([&] {
    root_ = hdf5::create_file(path_);
    descriptor_ = hdf5::descriptor(root_);
    fcntl(descriptor_, F_SETFD, FD_CLOEXEC);
    // This is the lock that HDF5 looks for. Some cluster file systems have none, which is no reason to
    // refuse.
    flock(descriptor_, LOCK_EX | LOCK_NB);
    hdf5::set_whole(root_, "magic", 0x0A7A, hdf5::Type::uint32);
    hdf5::set_list(root_, "version", std::array<uint32_t, 2>{0, 1});
    hdf5::set_whole(root_, "spikehelm_format", kHdf5Format);
    hdf5::set_whole(root_, "complete", 0);
    hdf5::set_real(root_, "dt_ms", dt_ms);
    hdf5::set_real(root_, "end_ms", 0);
    hdf5::set_whole(root_, "checksum", 0);
  });
}

GrowingFile::~GrowingFile() {
  if (root_.is_open()) release_room();
}

void GrowingFile::change(const std::function<void()>& work) {
  if (failed_) fail("{}: cannot be written after an earlier failure", path_.string());
  try {
    work();
    if (root_.is_open()) flush();
  } catch (const std::system_error& error) {
    give_up(std::strerror(error.code().value()));
  } catch (const hdf5::Error& error) {
    // HDF5 cannot close a file that it cannot write, so its last writes go to memory.
    if (const int sink = memfd_create("abandoned", MFD_CLOEXEC); sink >= 0) {
      if (root_.is_open() && descriptor_ >= 0) dup3(sink, descriptor_, O_CLOEXEC);
      ::close(sink);
    }
    give_up(error.what());
  }
}

// HDF5 may shorten the file when it flushes, which gives back the room that was set aside.
void GrowingFile::flush() {
  hdf5::flush(root_);
  reserved_ = 0;
}

void GrowingFile::give_up(const char* cause) {
  failed_ = true;
  fail("{}: cannot be written: {}", path_.string(), cause);
}

void GrowingFile::reserve(uint64_t bytes) {
  const uint64_t size = hdf5::file_size(root_), needed = size + bytes + kBookkeepingBytes;
  if (needed <= reserved_) return;
  int error = 0;
  for (const uint64_t end : {needed + kReserveAheadBytes, needed}) {
    error = make_room(descriptor_, std::max(size, reserved_), end);
    if (error != 0) continue;
    reserved_ = end;
    return;
  }
  flush();
  throw std::system_error(error, std::generic_category());
}

void GrowingFile::release_room() const {
  struct stat status {};
  if (fstat(descriptor_, &status) == 0) std::ignore = ftruncate(descriptor_, status.st_size);
}

hdf5::Handle GrowingFile::add_group(const std::string& path, const NodeMap& nodes,
                                    const NodeMap::Group& group) {
  reserve(0);
  hdf5::Handle added = hdf5::create_group(root_, path);
  hdf5::set_text(added, "name", group.name);
  hdf5::set_whole(added, "neurons", group.neurons);
  hdf5::set_whole(added, "order", group.order);
  checksum_of_groups_ += nodes.checksum(group);
  if (!nodes.renames(group)) return added;

  if (!hdf5::has_member(root_, kPartsGroup)) hdf5::create_group(root_, kPartsGroup);
  const hdf5::Handle parts = hdf5::create_group(hdf5::open(root_, kPartsGroup), group_name(group.name));
  for (const uint32_t p : group.parts) {
    const NodeMap::Part& part = nodes.parts()[p];
    reserve(part.node_ids.size() * sizeof(uint64_t));
    const hdf5::Handle ids =
        hdf5::write_list(parts, group_name(part.name), hdf5::Type::uint64, part.node_ids);
    hdf5::set_whole(ids, "neurons", part.size);
    hdf5::set_whole(ids, "order", part.order);
  }
  return added;
}

void GrowingFile::mark_end(Step end, uint64_t checksum) {
  if (std::exchange(end_, end) == end) return;
  flush();  // the data must be there before the claim is
  hdf5::set_real(root_, "end_ms", grid_.to_ms(end));
  hdf5::set_whole(root_, "checksum", checksum_of_groups_ + checksum);
}

void GrowingFile::close(bool complete) {
  change([&] {
    hdf5::set_whole(root_, "complete", complete ? 1 : 0);
    flush();
    release_room();
    // The system tells of a write that failed late only to a descriptor that was open then.
    if (fsync(descriptor_) != 0 && errno != EINVAL) throw std::system_error(errno, std::generic_category());
    root_.close();
  });
  if (std::filesystem::exists(path_)) sync_to_disk(path_);  // closing writes the superblock once more
}

double GrowingFile::patience_s(size_t populations) {
  return std::max(5.0, static_cast<double>(populations) / 50);
}

GrowingDataset::GrowingDataset(const hdf5::Handle& root, std::string path, const Form& form)
    : path_(std::move(path)), form_(form) {
  create(root, 0, 0);
}

hdf5::Handle GrowingDataset::create(const hdf5::Handle& root, uint64_t rows, uint64_t chunk_rows) const {
  hdf5::Handle dataset = hdf5::create_dataset(root, path_, form_.type, {rows, form_.columns}, chunk_rows);
  if (form_.units != nullptr) hdf5::set_text(dataset, "units", form_.units);
  if (form_.variable != nullptr) hdf5::set_text(dataset, "variable", form_.variable);
  return dataset;
}

void GrowingDataset::append(const hdf5::Handle& root, const void* values, uint64_t rows, bool last) {
  if (rows == 0) return;
  if (rows_ == 0) {
    hdf5::remove(root, path_);
    const uint64_t chunk_rows =
        std::min(std::max(std::bit_ceil(rows), form_.least_chunk_rows), form_.most_chunk_rows);
    dataset_ = create(root, rows, last ? 0 : chunk_rows);
  } else {
    if (!dataset_.is_open()) dataset_ = hdf5::open(root, path_);
    hdf5::resize(dataset_, {rows_ + rows, form_.columns});
  }
  hdf5::write_rows(dataset_, form_.type, rows_, {rows, form_.columns}, values);
  if (rows_ == 0 || !form_.stays_open) dataset_.close();
  rows_ += rows;
}

}  // namespace spikehelm::results
