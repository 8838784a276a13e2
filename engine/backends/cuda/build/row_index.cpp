#include "engine/backends/cuda/build/row_index.h"

namespace spikehelm::cuda {

RowIndex::RowIndex(const BuildContext& context, const RowOrder& order, std::span<const uint32_t> own_tiles,
                   Array<uint64_t> starts, MemoryLevel level)
    : level_(level), rows_(order.rows) {
  const Queue& queue = context.queue;
  if (on_host(level)) {
    split(context, order, own_tiles, starts.span());
    if (level == MemoryLevel::searched) drop_unused_rows();
    return;
  }
  first_row_ = queue.upload(order.first_row);
  if (level != MemoryLevel::full) {
    starts_ = std::move(starts);
    return;
  }
  spans_ = {queue.device(), rows_};
  queue.launch(ConvertIndex{starts.span(), spans_.span(), true}, rows_);
  queue->wait();
}

void RowIndex::split(const BuildContext& context, const RowOrder& order, std::span<const uint32_t> own_tiles,
                     Span<uint64_t> starts) {
  host_first_row_ = order.first_row;
  host_starts_ = context.queue.download(starts);
  std::vector<uint32_t> first_row(order.first_row.size(), kNone);
  std::vector<uint64_t> own_starts;
  for (const uint32_t tile : own_tiles) {
    if (order.first_row[tile] == kNone) continue;
    first_row[tile] = own_starts.size();
    const auto rows =
        std::span(host_starts_).subspan(order.first_row[tile], context.network.tiles()[tile].size + 1);
    own_starts.insert(own_starts.end(), rows.begin(), rows.end());
  }
  first_row_ = context.queue.upload(first_row);
  starts_ = context.queue.upload(own_starts);
}

void RowIndex::drop_unused_rows() {
  const std::vector<uint64_t> all = std::exchange(host_starts_, std::vector<uint64_t>());
  for (uint32_t row = 0; row + 1 < rows_; ++row) {
    if (all[row + 1] == all[row]) continue;
    used_rows_.push_back(row);
    host_starts_.push_back(all[row]);
  }
  host_starts_.push_back(all.back());
  used_rows_.shrink_to_fit();
  host_starts_.shrink_to_fit();
}

Array<uint64_t> RowIndex::all_starts(const Queue& queue) const {
  if (level_ == MemoryLevel::direct) return queue.upload(host_starts_);
  if (level_ == MemoryLevel::searched) {
    std::vector<uint64_t> all;
    all.reserve(rows_);
    for (size_t i = 0; i < used_rows_.size(); ++i) all.resize(used_rows_[i] + 1, host_starts_[i]);
    all.resize(rows_, host_starts_.back());
    return queue.upload(all);
  }
  Array<uint64_t> all(queue.device(), rows_);
  if (level_ == MemoryLevel::full) {
    queue.launch(ConvertIndex{all.span(), spans_.span(), false}, rows_);
    queue->wait();
  } else {
    queue->copy(all.address(), starts_.address(), all.bytes());
  }
  return all;
}

RowSpan RowIndex::find_on_host(Spike spike) const {
  if (host_first_row_[spike.tile()] == kNone) return {};
  size_t image = host_first_row_[spike.tile()] + spike.index();
  if (level_ == MemoryLevel::searched) {
    const auto found = std::ranges::lower_bound(used_rows_, image);
    if (found == used_rows_.end() || *found != image) return {};
    image = found - used_rows_.begin();
  }
  return {host_starts_[image], host_starts_[image + 1] - host_starts_[image]};
}

}  // namespace spikehelm::cuda
