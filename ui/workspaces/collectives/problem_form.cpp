#include "ui/workspaces/collectives/problem_form.h"

#include <QComboBox>
#include <QSpinBox>

#include "ui/store/memory_wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

namespace spikehelm::ui {

ProblemForm::ProblemForm(const std::function<void()>& on_change, bool is_whole)
    : is_whole_(is_whole),
      collective_(makeChoice("Collective", "What all ranks do together.")),
      size_(makeChoice("Block size",
                       "One block: what one rank has for another, or the vector of a reduction.")),
      operator_(
          makeChoice("Operator", "What a reduction does with two numbers. Subtraction is not associative.")),
      root_(new QSpinBox),
      segments_(new QSpinBox) {
  followSchema(collective_, "collective", "name");
  followSchema(operator_, "collective", "operator");
  for (int bytes = 4; bytes <= 1 << 20; bytes *= 4)
    size_->addItem(formatBytes(bytes), QString::number(bytes));
  collective_->setCurrentIndex(static_cast<int>(Collective::allgather));
  size_->setCurrentIndex(size_->findData("1024"));
  nameControl(root_, "Root", "The rank that has the data at the start, or the result at the end.");
  root_->setPrefix("root ");

  nameControl(segments_, "Segments", "The parts into which a pipelined broadcast cuts its data.");
  segments_->setRange(1, 64);
  segments_->setValue(static_cast<int>(CollectiveSpec().segments));
  segments_->setSuffix(" segments");

  setLayout(makeRow({collective_, root_, size_, operator_, segments_}));
  for (QComboBox* box : {collective_, size_, operator_}) connect(box, &QComboBox::activated, this, on_change);
  for (QSpinBox* box : {root_, segments_}) connect(box, &QSpinBox::valueChanged, this, on_change);
  connect(collective_, &QComboBox::currentIndexChanged, this, &ProblemForm::showWhatApplies);
  showWhatApplies();
}

void ProblemForm::setCollective(Collective collective) {
  collective_->setCurrentIndex(static_cast<int>(collective));
}

void ProblemForm::setRanks(uint32_t ranks) {
  const QSignalBlocker quiet(root_);
  root_->setMaximum(static_cast<int>(ranks) - 1);
}

Collective ProblemForm::collective() const { return static_cast<Collective>(collective_->currentIndex()); }

CollectiveSpec ProblemForm::spec(Algorithm algorithm) const {
  return {collective(),
          algorithm,
          has_root(collective()) ? static_cast<uint32_t>(root_->value()) : 0,
          size_->currentData().toULongLong(),
          reduces(collective()) ? static_cast<Operator>(operator_->currentIndex()) : Operator::sum,
          static_cast<uint32_t>(segments_->value())};
}

void ProblemForm::showWhatApplies() {
  root_->setVisible(has_root(collective()) && is_whole_);
  size_->setVisible(collective() != Collective::barrier);
  operator_->setVisible(reduces(collective()) && is_whole_);
  segments_->setVisible(collective() == Collective::broadcast);
}

}  // namespace spikehelm::ui
