#pragma once

#include <mpi.h>

#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "engine/base/backoff.h"

namespace spikehelm {

// Starts MPI, and ends it unless the job is aborted first.
class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();
};

bool mpi_is_running();

enum Tag : int { kSpikeTag = 1, kTileTag, kLaboratoryTag };

// A group of ranks. Every wait goes through a Backoff, because Open MPI's own waits spin, and a spinning rank
// holds up the one it waits for when they share a core. With MPI_COMM_SELF it calls no MPI, so a program that
// never starts MPI can run a simulation.
class Communicator {
 public:
  explicit Communicator(MPI_Comm handle = MPI_COMM_WORLD);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  // The ranks on this rank's machine.
  Communicator on_this_host() const;

  // The same ranks in a new group, whose messages never mix with this group's.
  Communicator duplicate() const;

  // The first `count` ranks in one new group, and the others in another.
  Communicator split(uint32_t count) const;

  // Replaces each count by its sum over all ranks.
  void add_up(std::span<uint64_t> counts) const;

  // The same with any operation, and with the result on rank 0 alone.
  void reduce(std::span<uint64_t> values, MPI_Op operation) const;

  void barrier(Patience patience) const;

  MPI_Comm handle() const { return handle_; }
  uint32_t rank() const { return rank_; }
  uint32_t size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  Patience patience() const { return patience_; }
  void set_patience(Patience patience) { patience_ = patience; }

  void wait(std::span<MPI_Request> requests) const { wait(requests, patience_); }
  static void wait(std::span<MPI_Request> requests, Patience patience);

  // Calls a non-blocking function of MPI, and waits for it. The group and the request follow `arguments`.
  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) const {
    MPI_Request request = MPI_REQUEST_NULL;
    function(arguments..., handle_, &request);
    wait({&request, 1});
  }

  static bool have_finished(std::span<MPI_Request> requests) {
    if (requests.empty()) return true;
    int finished = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &finished, MPI_STATUSES_IGNORE);
    return finished != 0;
  }

  // A test in Open MPI moves messages only after it has found its result, so we test twice before each pause.
  template <class Done>
  static void poll(const Done& done, Patience patience) {
    if (done()) return;
    for (Backoff backoff(patience); !done();) {
      if (done()) return;
      backoff.wait();
    }
  }

  // Every rank's values, joined in order of rank. gather() gives them to rank 0 alone.
  template <class T>
  std::vector<T> all_gather(std::span<const T> mine) const {
    return join(mine, true);
  }
  template <class T>
  std::vector<T> gather(std::span<const T> mine) const {
    return join(mine, false);
  }
  template <class T>
  std::vector<T> all_gather_one(const T& mine) const {
    return all_gather(std::span(&mine, 1));
  }
  template <class T>
  T sum(T mine) const {
    const std::vector<T> all = all_gather_one(mine);
    return std::accumulate(all.begin(), all.end(), T{});
  }

  // Sends each rank its own part, and returns the parts that have arrived, joined in order of rank.
  template <class T>
  std::vector<T> all_to_all(const std::vector<std::vector<T>>& parts) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (size_ == 1) return parts[0];
    std::vector<T> leaving;
    std::vector<int> sizes, arriving_sizes(size_);
    for (const std::vector<T>& part : parts) {
      leaving.insert(leaving.end(), part.begin(), part.end());
      sizes.push_back(byte_count(part.size() * sizeof(T)));
    }
    call(MPI_Ialltoall, sizes.data(), 1, MPI_INT, arriving_sizes.data(), 1, MPI_INT);
    const std::vector<int> offsets = offsets_of(sizes), arriving_offsets = offsets_of(arriving_sizes);
    std::vector<T> arriving(arriving_offsets.back() / sizeof(T));
    call(MPI_Ialltoallv, leaving.data(), sizes.data(), offsets.data(), MPI_BYTE, arriving.data(),
         arriving_sizes.data(), arriving_offsets.data(), MPI_BYTE);
    return arriving;
  }

  // Rank 0's values, on every rank.
  template <class T>
  std::vector<T> broadcast(const std::vector<T>& values) const {
    return all_gather(is_root() ? std::span(values) : std::span<const T>());
  }

  // The text of the first rank that has one.
  std::string first_text(const std::string& mine) const;

  [[noreturn]] void abort(int status) const;

  // Throws if the size is more than MPI's counts can hold.
  static int byte_count(size_t bytes);

 private:
  // Where each part starts if they are laid end to end. One more entry holds their total size.
  static std::vector<int> offsets_of(const std::vector<int>& sizes);

  template <class T>
  std::vector<T> join(std::span<const T> mine, bool everywhere) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (size_ == 1) return {mine.begin(), mine.end()};
    const int bytes = byte_count(mine.size_bytes());
    std::vector<int> sizes(size_);
    call(MPI_Iallgather, &bytes, 1, MPI_INT, sizes.data(), 1, MPI_INT);
    const std::vector<int> offsets = offsets_of(sizes);
    if (offsets.back() == 0) return {};
    std::vector<T> all(everywhere || is_root() ? offsets.back() / sizeof(T) : 0);
    if (everywhere) {
      call(MPI_Iallgatherv, mine.data(), bytes, MPI_BYTE, all.data(), sizes.data(), offsets.data(), MPI_BYTE);
    } else {
      call(MPI_Igatherv, mine.data(), bytes, MPI_BYTE, all.data(), sizes.data(), offsets.data(), MPI_BYTE, 0);
    }
    return all;
  }

  MPI_Comm handle_;
  uint32_t rank_ = 0, size_ = 1;
  Patience patience_ = Patience::shared_core();
};

}  // namespace spikehelm
