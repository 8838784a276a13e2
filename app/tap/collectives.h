// Observes the collectives, blocking or not, and the calls that make a communicator.
#pragma once

#include <numeric>
#include <tuple>

#include "app/tap/messages.h"

namespace spikehelm::tap {

// The name of the blocking form, without "MPI_" and its first letter, which differs in case between the
// forms.
constexpr std::string_view stem_of(Function function) {
  const std::string_view name = name_of(function).substr(4);
  return name.substr(name.starts_with('I') ? 2 : 1);
}

template <Function kFunction, Function... kBlocking>
concept FormOf = ((stem_of(kFunction) == stem_of(kBlocking)) || ...);

template <Function kFunction>
concept Collective = FormOf<kFunction, Barrier, Bcast, Gather, Gatherv, Scatter, Scatterv, Allgather,
                            Allgatherv, Alltoall, Alltoallv, Alltoallw, Reduce, Allreduce, Reduce_scatter,
                            Reduce_scatter_block, Scan, Exscan, Neighbor_allgather, Neighbor_allgatherv,
                            Neighbor_alltoall, Neighbor_alltoallv, Neighbor_alltoallw> ||
    OneOf<kFunction, Comm_dup, Comm_idup, Comm_dup_with_info, Comm_split, Comm_split_type, Comm_create,
          Cart_create, Cart_sub, Graph_create, Dist_graph_create, Dist_graph_create_adjacent>;

// The ranks to which a neighbourhood collective sends.
inline int count_neighbours(MPI_Comm handle, int rank) {
  int topology = 0, count = 0, ignored = 0;
  TAP_MPI(Topo_test)(handle, &topology);
  if (topology == MPI_CART) TAP_MPI(Cartdim_get)(handle, &count);
  if (topology == MPI_GRAPH) TAP_MPI(Graph_neighbors_count)(handle, rank, &count);
  if (topology == MPI_DIST_GRAPH) TAP_MPI(Dist_graph_neighbors_count)(handle, &ignored, &count, &ignored);
  return topology == MPI_CART ? 2 * count : count;
}

inline uint64_t bytes_of(const int* counts, int parts, MPI_Datatype type) {
  return bytes_of(std::accumulate(counts, counts + parts, int64_t{0}), type);
}

inline uint64_t bytes_of(const int* counts, int parts, const MPI_Datatype* types) {
  uint64_t bytes = 0;
  for (int part = 0; part < parts; ++part) bytes += bytes_of(counts[part], types[part]);
  return bytes;
}

// The data that this rank has put into a collective. It reads only the arguments that count on this rank.
template <Function kFunction>
uint64_t contribution(const Communicator& communicator, MPI_Comm handle, const auto& arguments) {
  using std::get;
  const int rank = communicator.rank;
  const int parts = stem_of(kFunction).starts_with("eighbor") ? count_neighbours(handle, rank)
                                                              : static_cast<int>(communicator.peers.size());
  const auto& a = arguments;
  if constexpr (FormOf<kFunction, Bcast>) {
    return get<3>(a) == rank ? bytes_of(get<1>(a), get<2>(a)) : 0;
  } else if constexpr (FormOf<kFunction, Reduce, Allreduce, Scan, Exscan>) {
    return bytes_of(get<2>(a), get<3>(a));
  } else if constexpr (FormOf<kFunction, Reduce_scatter_block>) {
    return parts * bytes_of(get<2>(a), get<3>(a));
  } else if constexpr (FormOf<kFunction, Reduce_scatter>) {
    return bytes_of(get<2>(a), parts, get<3>(a));
  } else if constexpr (FormOf<kFunction, Scatter>) {
    return get<6>(a) == rank ? parts * bytes_of(get<1>(a), get<2>(a)) : 0;
  } else if constexpr (FormOf<kFunction, Scatterv>) {
    return get<7>(a) == rank ? bytes_of(get<1>(a), parts, get<3>(a)) : 0;
  } else if constexpr (FormOf<kFunction, Gather, Allgather, Neighbor_allgather, Alltoall,
                              Neighbor_alltoall>) {
    const uint64_t each =
        get<0>(a) == MPI_IN_PLACE ? bytes_of(get<4>(a), get<5>(a)) : bytes_of(get<1>(a), get<2>(a));
    return FormOf<kFunction, Alltoall, Neighbor_alltoall> ? parts * each : each;
  } else if constexpr (FormOf<kFunction, Gatherv, Allgatherv, Neighbor_allgatherv>) {
    return get<0>(a) == MPI_IN_PLACE ? bytes_of(get<4>(a)[rank], get<6>(a)) : bytes_of(get<1>(a), get<2>(a));
  } else if constexpr (FormOf<kFunction, Alltoallv, Alltoallw, Neighbor_alltoallv, Neighbor_alltoallw>) {
    return get<0>(a) == MPI_IN_PLACE ? bytes_of(get<5>(a), parts, get<7>(a))
                                     : bytes_of(get<1>(a), parts, get<3>(a));
  } else {
    return 0;
  }
}

template <Function kFunction, class... Arguments>
requires Collective<kFunction>
int observe(Of<kFunction>, Call& call, auto library, Arguments... each) {
  constexpr bool kBlocks = !(std::is_same_v<Arguments, MPI_Request*> || ...);
  const std::tuple arguments(each...);
  MPI_Comm handle = std::get<MPI_Comm>(arguments);
  const std::shared_ptr<const Communicator> communicator = call.rank().communicators.find(handle);
  Part part{kBlocks ? Role::collective : Role::start_collective};
  if (Group* group = communicator->group) {
    part.group = group->hash;
    part.number = group->collectives.value();
    group->collectives += 1;
  }
  if constexpr (FormOf<kFunction, Bcast, Scatter, Scatterv>) {
    const int root = std::get<sizeof...(each) - (kBlocks ? 2 : 3)>(arguments);
    if (root != communicator->rank && root >= 0) part.peer = communicator->in_world(root);
  }
  call.add(part);
  const int result = call.run(library, each...);
  if (result != MPI_SUCCESS) return result;
  if (!communicator->is_inter) part.bytes = contribution<kFunction>(*communicator, handle, arguments);
  call.add_bytes(part.bytes);
  call.add(part);
  if constexpr (!kBlocks) {
    part.role = Role::await_collective;
    remember(call, *std::get<MPI_Request*>(arguments), {part});
  }
  return result;
}

}  // namespace spikehelm::tap
