#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>

namespace spikehelm::ui {

// A list that forgets its oldest items to stay within a budget. The newest two stay whatever their size.
template <class Item>
class BoundedLog {
 public:
  explicit BoundedLog(size_t most_bytes, size_t most_items = SIZE_MAX)
      : most_bytes_(most_bytes), most_items_(most_items) {}

  // `heap_bytes` is what the item owns beyond its own size.
  void push(Item item, size_t heap_bytes) {
    items_.push_back(std::move(item));
    bytes_ += sizes_.emplace_back(sizeof(Item) + heap_bytes);
    while (items_.size() > most_items_ || (items_.size() > 2 && bytes_ > most_bytes_)) pop();
  }

  // Forgets the oldest item if there is no room for another like it, and returns it so that its memory can be
  // reused.
  Item makeRoom() { return items_.size() > 2 && bytes_ + sizes_.front() > most_bytes_ ? pop() : Item(); }

  template <class Condition>
  void dropNewestWhile(Condition is_unwanted) {
    for (; !items_.empty() && is_unwanted(items_.back()); items_.pop_back(), sizes_.pop_back())
      bytes_ -= sizes_.back();
  }

  const std::deque<Item>& items() const { return items_; }
  Item& newest() { return items_.back(); }
  size_t bytes() const { return bytes_; }

 private:
  Item pop() {
    Item oldest = std::move(items_.front());
    bytes_ -= sizes_.front();
    sizes_.pop_front();
    items_.pop_front();
    return oldest;
  }

  size_t most_bytes_, most_items_, bytes_ = 0;
  std::deque<Item> items_;
  std::deque<size_t> sizes_;
};

// The summed sizes of the elements of some vectors or strings.
size_t heapBytes(const auto&... lists) { return (... + (lists.size() * sizeof lists[0])); }

}  // namespace spikehelm::ui
