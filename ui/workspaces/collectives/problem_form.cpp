#include "ui/workspaces/collectives/problem_form.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSpinBox>

#include "ui/store/memory_wording.h"
#include "ui/workspaces/collectives/parts.h"

namespace spikehelm::ui {

ProblemForm::ProblemForm(const std::function<void()>& on_change)
    : collective_(makeList("Collective", "What all ranks do together.")),
      size_(
          makeList("Block size", "One block: what one rank has for another, or the vector of a reduction.")),
      operator_(
          makeList("Operator", "What a reduction does with two numbers. Subtraction is not associative.")),
      root_(new QSpinBox) {
  for (const char* name : Names<Collective>::all) collective_->addItem(name, name);
  for (const char* name : Names<Operator>::all) operator_->addItem(name, name);
  for (int bytes = 4; bytes <= 1 << 20; bytes *= 4)
    size_->addItem(formatBytes(bytes), QString::number(bytes));
  collective_->setCurrentIndex(static_cast<int>(Collective::allgather));
  size_->setCurrentIndex(size_->findData("1024"));
  introduce(root_, "Root", "The rank that has the data at the start, or the result at the end.");
  root_->setPrefix("root ");

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  for (QWidget* control : std::initializer_list<QWidget*>{collective_, root_, size_, operator_})
    row->addWidget(control);
  for (QComboBox* box : {collective_, size_, operator_}) connect(box, &QComboBox::activated, this, on_change);
  connect(root_, &QSpinBox::valueChanged, this, on_change);
  connect(collective_, &QComboBox::currentIndexChanged, this, &ProblemForm::enableWhatApplies);
  enableWhatApplies();
}

void ProblemForm::setRanks(uint32_t ranks) {
  const QSignalBlocker quiet(root_);
  root_->setMaximum(static_cast<int>(ranks) - 1);
}

Collective ProblemForm::collective() const { return static_cast<Collective>(collective_->currentIndex()); }

CollectiveSpec ProblemForm::spec(Algorithm algorithm) const {
  return {collective(), algorithm, has_root(collective()) ? static_cast<uint32_t>(root_->value()) : 0,
          size_->currentData().toULongLong(),
          reduces(collective()) ? static_cast<Operator>(operator_->currentIndex()) : Operator::sum};
}

void ProblemForm::enableWhatApplies() {
  root_->setEnabled(has_root(collective()));
  operator_->setEnabled(reduces(collective()));
}

}  // namespace spikehelm::ui
