// What the tap in each rank of a watched program sends to `spikehelm watch`. Both come from one build, and
// none of this is stored. The tap links no library, so these are plain bytes.
#pragma once

#include <sched.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/protocol/timeline.h"

namespace spikehelm::tap {

// Its value is "PORT,GREETING,TOKEN,ADDRESS,...". mpirun passes on all variables that start with OMPI_.
constexpr const char* kVariable = "OMPI_SPIKEHELM_TAP";

// The collector speaks first, so that no stranger at one of its addresses is told the token.
constexpr size_t kSecretBytes = 32;

constexpr uint32_t kMostRanks = 4096, kMostSites = 4096, kMostGroups = 1024, kMostPhases = 64;
constexpr uint32_t kMostReportBytes = 64 << 20;
constexpr uint32_t kSizeClasses = 48;
constexpr uint32_t kAnyPeer = kNoPeer - 1;
constexpr int32_t kAnyTag = -1;

using Nanoseconds = int64_t;  // of CLOCK_MONOTONIC
inline Nanoseconds now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

constexpr Nanoseconds kReportInterval = 50'000'000;

template <size_t kBytes>
struct Text {
  std::array<char, kBytes> bytes{};

  Text() = default;
  explicit Text(std::string_view text) { text.copy(bytes.data(), kBytes); }
  std::string_view view() const { return {bytes.data(), strnlen(bytes.data(), kBytes)}; }
};

// It is equal for processes whose clocks agree: those of one boot and one time namespace.
inline Text<64> name_clock() {
  std::string name;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> name;
  std::error_code ignored;
  return Text<64>(name + std::filesystem::read_symlink("/proc/self/ns/time", ignored).string());
}

struct Hello {
  Text<kSecretBytes> token;
  uint32_t rank = 0, ranks = 0;
  Nanoseconds begin = 0, now = 0;  // the first is when MPI_Init returned
  Text<64> host, program, job, clock;
  cpu_set_t cores{};
};

// What a call does with one message or collective. `send` and `collective` both start it and await it.
enum class Role : uint8_t {
  none,
  send,
  start_send,
  await_send,
  receive,
  probe,
  collective,
  start_collective,
  await_collective
};

constexpr bool starts_send(Role role) { return role == Role::send || role == Role::start_send; }
constexpr bool awaits_send(Role role) { return role == Role::send || role == Role::await_send; }
constexpr bool awaits_message(Role role) { return role == Role::receive || role == Role::probe; }
constexpr bool starts_collective(Role role) {
  return role == Role::collective || role == Role::start_collective;
}
constexpr bool awaits_collective(Role role) {
  return role == Role::collective || role == Role::await_collective;
}

struct Part {
  Role role = Role::none;
  uint32_t peer = kNoPeer;  // in MPI_COMM_WORLD. A collective has one only if it needs no rank but its root
  int32_t tag = 0;
  uint32_t group = 0;   // a hash of the communicator's ranks
  uint32_t number = 0;  // among the group's collectives, or the messages of one pair and stream
  uint64_t bytes = 0;
};

// Both ends number their messages in a few streams, so that they can be paired even if some are not traced.
constexpr uint32_t kStreams = 16;
constexpr uint32_t stream_of(const Part& part) { return (part.group + part.tag) % kStreams; }

// A call has one event for each of its parts, and at least one.
struct Event {
  Nanoseconds begin = 0, end = 0;
  Part part;
  uint16_t site = 0;
  bool continues = false;  // it is of the same call as the event before
  bool needs_one = false;  // any one part would end the call, as in MPI_Waitany
  bool polls = false;      // the call is a row of tests, which the program may give up
};

struct SiteName {
  uint32_t site = 0;
  bool is_broken_down = false;  // the tap knows the function's messages or group, and not just its time
  Text<48> function;
  Text<512> module;  // a file's path; empty for all the sites that found no room
  uint64_t offset = 0;
};

struct SiteTotals {
  uint32_t site = 0;
  uint64_t count = 0, bytes = 0;
  Nanoseconds time = 0;
};

struct PeerTotals {
  uint32_t peer = 0;
  uint64_t messages = 0, bytes = 0, library_messages = 0, library_bytes = 0;
};

struct PhaseTotals {
  Text<48> name;
  Nanoseconds wall = 0, useful = 0;
};

struct GroupState {
  uint32_t group = 0, collectives = 0;  // that this rank has started so far
  uint32_t members = 0;                 // in Report::members, the first time; otherwise 0
};

// All counts and times but `now` and `in_mpi` are those since the last report.
struct Report {
  struct Head {
    Nanoseconds now = 0, in_mpi = 0;
    double queued_s = 0, stopped_s = 0, asleep_s = 0;
    uint64_t dropped_calls = 0, resident_bytes = 0;
    uint32_t threads = 0;        // that have called MPI and still exist
    bool has_finalized = false;  // at `now`; this is then the last report
    std::array<uint64_t, kSizeClasses> sizes{};
  };

  Head head;
  std::vector<SiteName> names;
  std::vector<SiteTotals> sites;
  std::vector<PeerTotals> peers;
  std::vector<PhaseTotals> phases;
  std::vector<GroupState> groups;
  std::vector<uint32_t> members;
  std::vector<Event> events;  // in order of their ends
  std::vector<Event> open;    // the calls that have not returned

  static void lists(auto& self, auto&& visit) {
    [&](auto&... each) { (visit(each), ...); }(self.names, self.sites, self.peers, self.phases, self.groups,
                                               self.members, self.events, self.open);
  }
};

template <class T>
std::string_view bytes_of(const T* first, size_t count = 1) {
  return {reinterpret_cast<const char*>(first), count * sizeof(T)};
}

// Its first four bytes are the length of the rest.
inline std::string encode(const Report& report) {
  std::string bytes(sizeof(uint32_t), '\0');
  bytes += bytes_of(&report.head);
  Report::lists(report, [&](const auto& list) {
    const auto count = static_cast<uint32_t>(list.size());
    bytes.append(bytes_of(&count)).append(bytes_of(list.data(), count));
  });
  const auto length = static_cast<uint32_t>(bytes.size() - sizeof(uint32_t));
  return bytes.replace(0, sizeof length, bytes_of(&length));
}

// Takes what follows the length, and returns whether that was a whole report.
inline bool decode(std::string_view bytes, Report& report) {
  bool fits = true;
  const auto take = [&](void* place, size_t size) {
    fits = fits && size <= bytes.size();
    if (!fits || size == 0) return;
    std::memcpy(place, bytes.data(), size);
    bytes.remove_prefix(size);
  };
  take(&report.head, sizeof report.head);
  Report::lists(report, [&](auto& list) {
    uint32_t count = 0;
    take(&count, sizeof count);
    list.resize(count * sizeof list[0] <= bytes.size() ? count : 0);
    take(list.data(), count * sizeof list[0]);
  });
  return fits && bytes.empty();
}

}  // namespace spikehelm::tap
