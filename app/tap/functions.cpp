// Defines every function of mpi.h under both its names. Open MPI's Fortran routines call the one with PMPI_.
#include <cstdarg>

#include "app/tap/collectives.h"
#include "app/tap/lifetime.h"

namespace spikehelm::tap {
namespace {

template <class Result, class... Arguments>
std::tuple<Arguments...> arguments_of(Result (*)(Arguments...));

template <class Pointer, size_t kIndex>
using Argument = std::tuple_element_t<kIndex, decltype(arguments_of(Pointer()))>;

template <class Result, class... Arguments>
Result result_of(Result (*)(Arguments...));

template <Function kFunction, class Library, class... Arguments>
auto watch(Rank& rank, Caller caller, Library library, Arguments... arguments) {
  Call call(rank, kFunction, caller);
  if (!call.is_of_program()) {
    call.unlock();
    return library(arguments...);
  }
  if constexpr (requires { observe(Of<kFunction>(), call, library, arguments...); }) {
    call.set_broken_down();
    return observe(Of<kFunction>(), call, library, arguments...);
  } else {
    return call.run(library, arguments...);
  }
}

template <Function kFunction, class Library, class... Arguments>
auto intercept(Caller caller, void* next, Arguments... arguments) -> decltype(Library()(arguments...)) {
  if (next == nullptr) return MPI_ERR_OTHER;  // a program without MPI has looked for it, and found the tap
  const auto library = reinterpret_cast<Library>(next);
  Rank* const rank = watched_rank.load(std::memory_order_acquire);
  if constexpr (OneOf<kFunction, Init, Init_thread>) {
    if (std::exchange(is_in_call, true)) return library(arguments...);
    prepare_watching();
    const int result = library(arguments...);
    if (result == MPI_SUCCESS) begin_watching(kFunction, caller);
    is_in_call = false;
    return result;
  } else if constexpr (OneOf<kFunction, Finalize, Abort>) {
    end_watching(kFunction, caller);
    if (kFunction == Abort) await_last_report();
    const int result = library(arguments...);
    if (rank != nullptr) await_last_report();
    return result;
  } else if constexpr (OneOf<kFunction, Wtime, Wtick>) {
    // Programs read the clock as they work, so it is counted and not timed.
    if (rank != nullptr && !is_in_call) {
      const std::scoped_lock lock(rank->lock);
      rank->sites.elsewhere(kFunction).count += 1;
    }
    return library();
  } else {
    if (rank == nullptr) return library(arguments...);
    if constexpr (OneOf<kFunction, Comm_free, Comm_disconnect>) {
      const std::scoped_lock lock(rank->lock);
      (rank->communicators.forget(arguments != nullptr ? *arguments : nullptr), ...);
    }
    return is_in_call ? library(arguments...) : watch<kFunction>(*rank, caller, library, arguments...);
  }
}

int control(Caller caller, void* next, int level, const char* name) {
  Rank* const rank = watched_rank;
  if (rank != nullptr && !is_in_call) change_phase(*rank, level, name, caller);
  const bool was_in_call = std::exchange(is_in_call, true);
  const int result =
      next != nullptr ? reinterpret_cast<decltype(&PMPI_Pcontrol)>(next)(level, name) : MPI_SUCCESS;
  is_in_call = was_in_call;
  return result;
}

}  // namespace
}  // namespace spikehelm::tap

namespace tap = spikehelm::tap;

// TAP_EACH_N(item, name) lists item(name, 0) to item(name, N - 1).
#define TAP_EACH_0(item, name)
#define TAP_EACH_1(item, name) item(name, 0)
#define TAP_EACH_2(item, name) TAP_EACH_1(item, name), item(name, 1)
#define TAP_EACH_3(item, name) TAP_EACH_2(item, name), item(name, 2)
#define TAP_EACH_4(item, name) TAP_EACH_3(item, name), item(name, 3)
#define TAP_EACH_5(item, name) TAP_EACH_4(item, name), item(name, 4)
#define TAP_EACH_6(item, name) TAP_EACH_5(item, name), item(name, 5)
#define TAP_EACH_7(item, name) TAP_EACH_6(item, name), item(name, 6)
#define TAP_EACH_8(item, name) TAP_EACH_7(item, name), item(name, 7)
#define TAP_EACH_9(item, name) TAP_EACH_8(item, name), item(name, 8)
#define TAP_EACH_10(item, name) TAP_EACH_9(item, name), item(name, 9)
#define TAP_EACH_11(item, name) TAP_EACH_10(item, name), item(name, 10)
#define TAP_EACH_12(item, name) TAP_EACH_11(item, name), item(name, 11)
#define TAP_EACH_13(item, name) TAP_EACH_12(item, name), item(name, 12)

#define TAP_PARAMETER(name, index) tap::Argument<decltype(&PMPI_##name), index> argument##index
#define TAP_VALUE(name, index) argument##index
#define TAP_AFTER_COMMA(...) __VA_OPT__(, ) __VA_ARGS__
#define TAP_CALLER \
  { static_cast<const char*>(__builtin_return_address(0)), static_cast<const char*>(__builtin_dwarf_cfa()) }

#define TAP_DEFINE(prefix, is_profiling, name, count)                                                \
  auto prefix##name(TAP_EACH_##count(TAP_PARAMETER, name))->decltype(tap::result_of(&PMPI_##name)) { \
    return tap::intercept<tap::Function::name, decltype(&PMPI_##name)>(                              \
        TAP_CALLER, tap::next_function(tap::Function::name, is_profiling)                            \
                        TAP_AFTER_COMMA(TAP_EACH_##count(TAP_VALUE, name)));                         \
  }

#define TAP_DEFINE_VARIADIC(prefix, is_profiling, name)                                                  \
  int prefix##name(const int level, ...) {                                                               \
    va_list rest;                                                                                        \
    va_start(rest, level);                                                                               \
    const char* const text = va_arg(rest, const char*);                                                  \
    va_end(rest);                                                                                        \
    return tap::control(TAP_CALLER, tap::next_function(tap::Function::name, is_profiling), level, text); \
  }

#define TAP_FUNCTION(name, count) TAP_DEFINE(MPI_, false, name, count) TAP_DEFINE(PMPI_, true, name, count)
#define TAP_VARIADIC(name) TAP_DEFINE_VARIADIC(MPI_, false, name) TAP_DEFINE_VARIADIC(PMPI_, true, name)

extern "C" {
#include <mpi_functions.inc>

// Open MPI's monitoring, when it is on, calls this for every message. A negative tag marks the library's own.
// Its MPI_T variables would be the proper way, but version 4.1 withdraws them during MPI_Init.
[[gnu::visibility("default")]] void mca_common_monitoring_record_pml(int world_rank, size_t bytes, int tag) {
  using Record = decltype(&mca_common_monitoring_record_pml);
  static const auto kNext = reinterpret_cast<Record>(tap::find_next("mca_common_monitoring_record_pml"));
  if (kNext != nullptr) kNext(world_rank, bytes, tag);
  if (tap::Rank* const rank = tap::watched_rank; rank != nullptr && tag < 0)
    rank->peers.count_library_message(world_rank, bytes);
}
}
