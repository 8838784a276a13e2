#include "ui/widgets/run_page.h"

#include "ui/store/session.h"
#include "ui/widgets/layouts.h"

namespace spikehelm::ui {

RunPageWorkspace::RunPageWorkspace(Session& session, std::vector<const char*> columns, MakePage make)
    : Workspace(session, std::move(columns)), make_(std::move(make)) {
  setLayout(makeColumn({}));
  makePage();
}

void RunPageWorkspace::makePage() {
  delete page_;
  page_ = make_(is_program_);
  if (is_program_) page_->setProperty("layout variant", "-program");
  layout()->addWidget(page_);
  page_->show();
}

void RunPageWorkspace::showRun() {
  const bool is_program = session().history()->run().is_program;
  if (std::exchange(is_program_, is_program) != is_program) makePage();
  page_->showRun();
}

}  // namespace spikehelm::ui
