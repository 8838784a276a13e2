#include "engine/teaching/laboratory/schedule_runner.h"

#include <cstring>

#include "engine/protocol/collective/contents.h"

namespace spikehelm {

void reduce_elements(Operator op, const std::byte* left, const std::byte* right, std::byte* result,
                     size_t bytes) {
  for (size_t at = 0; at < bytes; at += sizeof(int32_t)) {
    int32_t a = 0, b = 0;
    std::memcpy(&a, left + at, sizeof a);
    std::memcpy(&b, right + at, sizeof b);
    a = apply_operator(op, a, b);
    std::memcpy(result + at, &a, sizeof a);
  }
}

ScheduleRunner::ScheduleRunner(const Schedule& schedule, const Communicator& world)
    : schedule_(schedule), world_(world) {
  uint64_t most_bytes = 0;
  for (uint32_t index = 0; index < schedule.rounds(); ++index) {
    Round& own = own_rounds_.emplace_back();
    uint64_t bytes = 0;
    for (const Transfer& transfer : schedule.round(index)) {
      if (transfer.sender != world.rank() && transfer.receiver != world.rank()) continue;
      own.push_back(transfer);
      bytes += schedule.bytes(transfer);
    }
    most_bytes = std::max(most_bytes, bytes);
  }
  message_buffer_.resize(most_bytes);
}

void ScheduleRunner::run(SlotRow& row) {
  transfers_.clear();
  for (uint32_t index = 0; index < own_rounds_.size(); ++index) run_round(index, row);
}

void ScheduleRunner::run_round(uint32_t index, SlotRow& row) {
  const Round& round = own_rounds_[index];
  requests_.resize(round.size());
  statuses_.resize(round.size());
  std::byte* place = message_buffer_.data();
  for (size_t i = 0; i < round.size(); ++i) {
    const Transfer& transfer = round[i];
    const uint64_t bytes = schedule_.bytes(transfer);
    if (transfer.receiver == world_.rank()) {
      MPI_Irecv(place, static_cast<int>(bytes), MPI_BYTE, static_cast<int>(transfer.sender), kLaboratoryTag,
                world_.handle(), &requests_[i]);
    } else {
      transfers_.push_back({index, transfer.sender, transfer.receiver, false, bytes, wall_seconds()});
      std::byte* end = place;
      transfer.blocks.for_each(schedule_.slot_count(), [&](uint32_t slot) {
        end = std::copy_n(row.data() + schedule_.slot_offset(slot), schedule_.slot_bytes(slot), end);
      });
      MPI_Isend(place, static_cast<int>(bytes), MPI_BYTE, static_cast<int>(transfer.receiver), kLaboratoryTag,
                world_.handle(), &requests_[i]);
    }
    place += bytes;
  }
  const auto complete = [&] {
    int flag = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &flag, statuses_.data());
    return flag != 0;
  };
  Communicator::poll(complete, world_.patience());

  place = message_buffer_.data();
  for (size_t i = 0; i < round.size(); place += schedule_.bytes(round[i++])) {
    if (round[i].receiver != world_.rank()) continue;
    int bytes = 0;
    MPI_Get_count(&statuses_[i], MPI_BYTE, &bytes);
    transfers_.push_back({index, static_cast<uint32_t>(statuses_[i].MPI_SOURCE), world_.rank(), true,
                          static_cast<uint64_t>(bytes), wall_seconds()});
    store(round[i], place, row);
  }
}

void ScheduleRunner::store(const Transfer& transfer, const std::byte* arrived, SlotRow& row) const {
  transfer.blocks.for_each(schedule_.slot_count(), [&](uint32_t slot) {
    std::byte* const own = row.data() + schedule_.slot_offset(slot);
    const uint64_t bytes = schedule_.slot_bytes(slot);
    if (transfer.merge == Merge::replace) {
      std::copy_n(arrived, bytes, own);
    } else {
      const bool on_left = transfer.merge == Merge::on_left;
      reduce_elements(schedule_.spec().op, on_left ? arrived : own, on_left ? own : arrived, own, bytes);
    }
    arrived += bytes;
  });
}

}  // namespace spikehelm
