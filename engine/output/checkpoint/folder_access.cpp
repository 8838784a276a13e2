#include "engine/output/checkpoint/folder_access.h"

#include <ranges>

namespace spikehelm {
namespace {

std::vector<uint32_t> choose_proxies(const Communicator& world, bool sees_folder) {
  const std::vector<uint32_t> direct =
      world.all_gather(std::span<const uint32_t>(std::vector(sees_folder ? 1 : 0, world.rank())));
  std::vector<uint32_t> proxies(world.size());
  for (uint32_t rank = 0, next = 0; rank < world.size(); ++rank)
    proxies[rank] = std::ranges::binary_search(direct, rank) ? rank : direct[next++ % direct.size()];
  return proxies;
}

bool all_are_direct(const std::vector<uint32_t>& proxies) {
  return std::ranges::equal(proxies, std::views::iota(size_t{0}, proxies.size()));
}

MPI_Comm split(const Communicator& world, uint32_t colour, bool comes_first) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(world.handle(), static_cast<int>(colour), comes_first ? 0 : 1, &part);
  return part;
}

}  // namespace

FolderAccess::FolderAccess(const Communicator& world, bool sees_folder)
    : world_(world),
      proxies_(choose_proxies(world, sees_folder)),
      team_(all_are_direct(proxies_) ? MPI_COMM_SELF : split(world, proxies_[world.rank()], sees_folder)) {
  if (!all_are_direct(proxies_)) direct_.emplace(split(world, sees_folder ? 0 : 1, true));
}

void FolderAccess::on_direct_ranks(const std::function<void(const Communicator&)>& work) const {
  on_every_rank(world_, [&] {
    if (is_direct()) work(direct_ ? *direct_ : world_);
  });
}

FolderAccess::Bytes FolderAccess::ask_proxy(const Bytes& request,
                                            const std::function<Bytes(uint32_t, const Bytes&)>& serve) const {
  Bytes answer;
  on_every_rank(world_, [&] {
    const std::vector<uint32_t> ranks = team_.all_gather_one(world_.rank());
    for (uint32_t member = 1; member < team_.size(); ++member) {
      const bool asks = member == team_.rank();
      const Bytes arrived = team_.gather(asks ? std::span(request) : std::span<const char>());
      std::vector<Bytes> answers(team_.size());
      on_root(team_, [&] { answers[member] = serve(ranks[member], arrived); });
      if (Bytes own = team_.all_to_all(answers); asks) answer = std::move(own);
    }
  });
  return answer;
}

}  // namespace spikehelm
