#include "engine/comm/communicator.h"

#include <cstdlib>
#include <limits>

#include "engine/base/error.h"
#include "engine/comm/job.h"

namespace spikehelm {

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
  if (handle_ == MPI_COMM_SELF) return;
  int rank = 0, size = 0;
  MPI_Comm_rank(handle_, &rank);
  MPI_Comm_size(handle_, &size);
  rank_ = rank;
  size_ = size;
}

bool mpi_is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

Communicator::~Communicator() {
  if (handle_ != MPI_COMM_WORLD && handle_ != MPI_COMM_SELF && mpi_is_running()) MPI_Comm_free(&handle_);
}

Communicator Communicator::on_this_host() const {
  if (handle_ == MPI_COMM_SELF) return Communicator(handle_);
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  return Communicator(host);
}

Communicator Communicator::split(uint32_t count) const {
  if (handle_ == MPI_COMM_SELF) return Communicator(handle_);
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(handle_, rank_ < count ? 0 : 1, 0, &part);
  return Communicator(part);
}

Communicator Communicator::duplicate() const {
  if (handle_ == MPI_COMM_SELF) return Communicator(handle_);
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(handle_, &copy, &request);
  wait({&request, 1});
  return Communicator(copy);
}

void Communicator::wait(std::span<MPI_Request> requests, Patience patience) {
  poll([&] { return have_finished(requests); }, patience);
}

// These two work on a copy, because some releases of Open MPI give wrong results for MPI_IN_PLACE.
void Communicator::add_up(std::span<uint64_t> counts) const {
  if (size_ == 1) return;
  const std::vector<uint64_t> own(counts.begin(), counts.end());
  call(MPI_Iallreduce, own.data(), counts.data(), byte_count(own.size()), MPI_UINT64_T, MPI_SUM);
}

void Communicator::reduce(std::span<uint64_t> values, MPI_Op operation) const {
  if (size_ == 1) return;
  const std::vector<uint64_t> own(values.begin(), values.end());
  call(MPI_Ireduce, own.data(), values.data(), byte_count(own.size()), MPI_UINT64_T, operation, 0);
}

void Communicator::barrier(Patience patience) const {
  if (size_ == 1) return;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(handle_, &request);
  wait({&request, 1}, patience);
}

int Communicator::byte_count(size_t bytes) {
  if (bytes > std::numeric_limits<int>::max()) fail("a message between ranks would pass 2 GiB");
  return static_cast<int>(bytes);
}

std::vector<int> Communicator::offsets_of(const std::vector<int>& sizes) {
  std::vector<int> offsets = {0};
  offsets.reserve(sizes.size() + 1);
  for (const size_t size : sizes) offsets.push_back(byte_count(offsets.back() + size));
  return offsets;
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
