#include "engine/teaching/laboratory/reference.h"

#include <cstring>

#include "engine/base/hash.h"
#include "engine/protocol/collective/contents.h"

namespace spikehelm {
namespace {

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void subtract(void* left, void* right_and_result, int* count, MPI_Datatype* /*type*/) {
  auto* const result = static_cast<std::byte*>(right_and_result);
  reduce_elements(Operator::subtract, static_cast<std::byte*>(left), result, result,
                  *count * sizeof(int32_t));
}

// No two blocks are alike, and the numbers are too small for a sum to overflow.
SlotRow make_input(const Schedule& schedule, uint32_t rank) {
  SlotRow row(schedule.slot_offset(schedule.slot_count()));
  const bool numbers = reduces(schedule.spec().collective);
  for (uint32_t slot = 0; slot < schedule.slot_count(); ++slot) {
    if (!schedule.starts_with(rank, slot)) continue;
    const uint64_t begin = schedule.slot_offset(slot), end = schedule.slot_offset(slot + 1);
    for (uint64_t at = begin; at < end; at += sizeof(int32_t)) {
      const uint64_t noise = hash_words(rank + 1, at);
      const auto word = static_cast<int32_t>(!numbers      ? noise
                                             : at == begin ? first_operand(rank)
                                                           : noise % 1000);
      std::memcpy(&row[at], &word, std::min<uint64_t>(sizeof word, end - at));
    }
  }
  return row;
}

}  // namespace

Reference::Reference(const Schedule& schedule, const Communicator& world)
    : schedule_(schedule),
      world_(world),
      input_(make_input(schedule, world.rank())),
      sent_(input_),
      result_(input_) {
  const CollectiveSpec& spec = schedule.spec();
  if (spec.collective == Collective::alltoall)
    std::rotate(sent_.begin(), sent_.end() - static_cast<ptrdiff_t>(schedule.slot_offset(world.rank())),
                sent_.end());
  op_ = spec.op == Operator::max ? MPI_MAX : MPI_SUM;
  if (spec.op == Operator::subtract) MPI_Op_create(subtract, 0, &op_);
}

Reference::~Reference() {
  if (schedule_.spec().op == Operator::subtract) MPI_Op_free(&op_);
}

void Reference::run() {
  const int bytes = static_cast<int>(schedule_.spec().bytes), root = static_cast<int>(schedule_.spec().root);
  const int numbers = bytes / static_cast<int>(sizeof(int32_t));
  const uint64_t own = schedule_.spec().bytes * world_.rank();
  std::byte *const from = sent_.data(), *const to = result_.data();
  switch (schedule_.spec().collective) {
    case Collective::broadcast:
      return world_.call(MPI_Ibcast, to, bytes, MPI_BYTE, root);
    case Collective::scatter:
      return world_.call(MPI_Iscatter, from, bytes, MPI_BYTE, to + own, bytes, MPI_BYTE, root);
    case Collective::gather:
      return world_.call(MPI_Igather, from + own, bytes, MPI_BYTE, to, bytes, MPI_BYTE, root);
    case Collective::reduce:
      return world_.call(MPI_Ireduce, from, to, numbers, MPI_INT32_T, op_, root);
    case Collective::allgather:
      return world_.call(MPI_Iallgather, from + own, bytes, MPI_BYTE, to, bytes, MPI_BYTE);
    case Collective::allreduce:
      return world_.call(MPI_Iallreduce, from, to, numbers, MPI_INT32_T, op_);
    case Collective::alltoall:
      return world_.call(MPI_Ialltoall, from, bytes, MPI_BYTE, to, bytes, MPI_BYTE);
    case Collective::scan:
      return world_.call(MPI_Iscan, from, to, numbers, MPI_INT32_T, op_);
    case Collective::reduce_scatter:
      return world_.call(MPI_Ireduce_scatter_block, from, to + own, numbers, MPI_INT32_T, op_);
    case Collective::barrier:
      return world_.call(MPI_Ibarrier);
  }
}

bool Reference::matches(const SlotRow& row) const {
  const uint32_t rank = world_.rank(), ranks = world_.size();
  for (uint32_t slot = 0; slot < schedule_.slot_count(); ++slot) {
    const uint32_t place =
        schedule_.spec().collective == Collective::alltoall ? (rank + ranks - slot) % ranks : slot;
    const std::byte* const ours = row.data() + schedule_.slot_offset(slot);
    if (schedule_.ends_with(rank, slot) &&
        !std::equal(ours, ours + schedule_.slot_bytes(slot), result_.data() + schedule_.slot_offset(place)))
      return false;
  }
  return true;
}

}  // namespace spikehelm
