#include "engine/comm/communicator.h"

#include <cstdlib>
#include <limits>

#include "engine/base/error.h"
#include "engine/comm/job.h"

namespace spikehelm {
namespace {

std::vector<int> offsets_of(const std::vector<int>& sizes) {
  Communicator::byte_count(std::accumulate(sizes.begin(), sizes.end(), size_t{0}));
  std::vector<int> offsets(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), 0);
  return offsets;
}

}  // namespace

MpiSession::MpiSession() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  try {
    check_world_size(Communicator().size());
  } catch (const InputError&) {
    MPI_Finalize();
    throw;
  }
}

MpiSession::~MpiSession() { MPI_Finalize(); }

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
  // With MPI_COMM_SELF, sums and gathers call no MPI, so a program that never starts MPI can use them.
  if (handle_ == MPI_COMM_SELF) return;
  int rank = 0, size = 0;
  MPI_Comm_rank(handle_, &rank);
  MPI_Comm_size(handle_, &size);
  rank_ = rank;
  size_ = size;
}

Communicator::~Communicator() {
  if (handle_ != MPI_COMM_WORLD && handle_ != MPI_COMM_SELF) MPI_Comm_free(&handle_);
}

Communicator Communicator::on_this_host() const {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  return Communicator(host);
}

Communicator Communicator::duplicate() const {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(handle_, &copy);
  return Communicator(copy);
}

void Communicator::wait(std::span<MPI_Request> requests, Patience patience) {
  poll([&] { return have_finished(requests); }, patience);
}

// These two work on a copy, because some releases of Open MPI give wrong results for MPI_IN_PLACE.
void Communicator::add_up(std::span<uint64_t> counts) const {
  if (size_ == 1) return;
  const std::vector<uint64_t> own(counts.begin(), counts.end());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(own.data(), counts.data(), byte_count(own.size()), MPI_UINT64_T, MPI_SUM, handle_, &request);
  wait({&request, 1});
}

void Communicator::reduce(std::span<uint64_t> values, MPI_Op operation) const {
  if (size_ == 1) return;
  const std::vector<uint64_t> own(values.begin(), values.end());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ireduce(own.data(), values.data(), byte_count(own.size()), MPI_UINT64_T, operation, 0, handle_, &request);
  wait({&request, 1});
}

void Communicator::barrier(Patience patience) const {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(handle_, &request);
  wait({&request, 1}, patience);
}

int Communicator::byte_count(size_t bytes) {
  if (bytes > std::numeric_limits<int>::max()) fail("a message between ranks would pass 2 GiB");
  return static_cast<int>(bytes);
}

std::vector<int> Communicator::share_sizes(size_t bytes) const {
  const int mine = byte_count(bytes);
  if (size_ == 1) return {mine};
  std::vector<int> sizes(size_);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(&mine, 1, MPI_INT, sizes.data(), 1, MPI_INT, handle_, &request);
  wait({&request, 1});
  return sizes;
}

void Communicator::join_bytes(std::span<const std::byte> mine, const std::vector<int>& sizes, void* all,
                              bool everywhere) const {
  const std::vector<int> offsets = offsets_of(sizes);
  if (offsets.back() + sizes.back() == 0) return;
  if (size_ == 1) {
    std::ranges::copy(mine, static_cast<std::byte*>(all));
    return;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  if (everywhere) {
    MPI_Iallgatherv(mine.data(), sizes[rank_], MPI_BYTE, all, sizes.data(), offsets.data(), MPI_BYTE, handle_,
                    &request);
  } else {
    MPI_Igatherv(mine.data(), sizes[rank_], MPI_BYTE, all, sizes.data(), offsets.data(), MPI_BYTE, 0, handle_,
                 &request);
  }
  wait({&request, 1});
}

std::vector<int> Communicator::swap_sizes(const std::vector<int>& sizes) const {
  std::vector<int> arriving(size_);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ialltoall(sizes.data(), 1, MPI_INT, arriving.data(), 1, MPI_INT, handle_, &request);
  wait({&request, 1});
  return arriving;
}

void Communicator::swap_bytes(const void* leaving, const std::vector<int>& sizes, void* arriving,
                              const std::vector<int>& arriving_sizes) const {
  const std::vector<int> offsets = offsets_of(sizes), arriving_offsets = offsets_of(arriving_sizes);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ialltoallv(leaving, sizes.data(), offsets.data(), MPI_BYTE, arriving, arriving_sizes.data(),
                 arriving_offsets.data(), MPI_BYTE, handle_, &request);
  wait({&request, 1});
}

std::string Communicator::first_text(const std::string& mine) const {
  const std::vector<char> all = all_gather(std::span(mine.c_str(), mine.empty() ? 0 : mine.size() + 1));
  return all.empty() ? "" : all.data();
}

void Communicator::abort(int status) const {
  if (size_ > 1) MPI_Abort(handle_, status);
  std::_Exit(status);
}

}  // namespace spikehelm
