#include "engine/protocol/collective/contents.h"

namespace spikehelm {
namespace {

Content combined(Operator op, Content left, const Content& right) {
  left.origins.insert(left.origins.end(), right.origins.begin(), right.origins.end());
  left.value = apply_operator(op, left.value, right.value);
  left.formula = op == Operator::max ? fmt::format("max({}, {})", left.formula, right.formula)
                                     : fmt::format("({} {} {})", left.formula,
                                                   op == Operator::sum ? '+' : '-', right.formula);
  return left;
}

}  // namespace

int32_t apply_operator(Operator op, int32_t left, int32_t right) {
  const auto a = static_cast<uint32_t>(left), b = static_cast<uint32_t>(right);
  return op == Operator::max ? std::max(left, right)
                             : static_cast<int32_t>(op == Operator::sum ? a + b : a - b);
}

int32_t in_rank_order(Operator op, uint32_t ranks) {
  int32_t value = first_operand(0);
  for (uint32_t rank = 1; rank < ranks; ++rank) value = apply_operator(op, value, first_operand(rank));
  return value;
}

Contents initial_contents(const Schedule& schedule) {
  const Collective collective = schedule.spec().collective;
  Contents contents(schedule.ranks(), std::vector<Content>(schedule.slot_count()));
  for (uint32_t rank = 0; rank < schedule.ranks(); ++rank) {
    for (uint32_t slot = 0; slot < schedule.slot_count(); ++slot) {
      if (!schedule.starts_with(rank, slot)) continue;
      contents[rank][slot] = reduces(collective)
                                 ? Content{{rank}, first_operand(rank), std::to_string(first_operand(rank))}
                                 : Content{{collective == Collective::scatter ? slot : rank}};
    }
  }
  return contents;
}

void carry_out(const Schedule& schedule, const Round& round, Contents& contents) {
  std::vector<Content> carried;
  for (const Transfer& transfer : round) {
    transfer.blocks.for_each(schedule.slot_count(),
                             [&](uint32_t slot) { carried.push_back(contents[transfer.sender][slot]); });
  }
  auto next = carried.begin();
  for (const Transfer& transfer : round) {
    transfer.blocks.for_each(schedule.slot_count(), [&](uint32_t slot) {
      Content &own = contents[transfer.receiver][slot], &arrived = *next++;
      const Operator op = schedule.spec().op;
      own = transfer.merge == Merge::replace   ? std::move(arrived)
            : transfer.merge == Merge::on_left ? combined(op, std::move(arrived), own)
                                               : combined(op, std::move(own), arrived);
    });
  }
}

}  // namespace spikehelm
