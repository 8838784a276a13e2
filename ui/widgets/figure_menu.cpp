#include "ui/widgets/figure_menu.h"

#include <QDockWidget>
#include <QFileDialog>
#include <QMenu>
#include <QToolButton>

#include "ui/store/preferences.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {
namespace {

// In the order of FigureFormat.
constexpr std::array kKinds = {"PNG picture", "SVG drawing", "PDF drawing", "CSV data"};

QString suffixOf(FigureFormat format) { return kFigureSuffixes.at(static_cast<size_t>(format)); }
QString kindOf(FigureFormat format) { return kKinds.at(static_cast<size_t>(format)); }

std::vector<FigureFormat> formatsOf(const QWidget& figure) {
  using enum FigureFormat;
  return is3d(figure) ? std::vector{png, csv} : std::vector{png, svg, pdf, csv};
}

void ask(QWidget& parent, const QString& name, const std::vector<FigureFormat>& formats, FigureFormat offered,
         const std::function<void(const std::filesystem::path&)>& save) {
  std::vector<FileKind> kinds(formats.size());
  std::ranges::transform(formats, kinds.begin(), [](FigureFormat each) {
    return FileKind{kindOf(each), suffixOf(each)};
  });
  askForFile(parent, name, kinds, std::ranges::find(formats, offered) - formats.begin(), save);
}

void fill(QMenu& menu, QWidget* figure) {
  menu.clear();
  for (const FigureFormat format : formatsOf(*figure))
    menu.addAction("Save " + kindOf(format) + "…", figure, [=] { askToSave(*figure, format); });
  auto* dock = qobject_cast<QDockWidget*>(&frameOf(*figure));
  if (dock == nullptr) return;
  menu.addSeparator();
  menu.addAction(dock->isFloating() ? "Dock" : "Float", dock,
                 [dock] { dock->setFloating(!dock->isFloating()); });
  menu.addAction("Hide", dock->toggleViewAction(), &QAction::trigger);
}

}  // namespace

QWidget* makeFigureButton(QWidget* figure) {
  auto* button = new QToolButton;
  nameWidget(button, "Figure menu", "Save this figure or its data");
  button->setText("⋮");
  button->setProperty("quiet", true);
  button->setFixedSize(18, 24);
  button->setPopupMode(QToolButton::InstantPopup);
  auto* menu = new QMenu(button);
  QObject::connect(menu, &QMenu::aboutToShow, figure, [menu, figure] { fill(*menu, figure); });
  button->setMenu(menu);
  return button;
}

void askToSave(QWidget& figure, FigureFormat offered) {
  ask(figure, figureId(figure).section('/', -1), formatsOf(figure), offered,
      [&figure](const std::filesystem::path& file) { saveFigure(figure, file); });
}

void askForFile(QWidget& parent, const QString& name, const std::vector<FileKind>& kinds, size_t offered,
                const std::function<void(const std::filesystem::path&)>& save) {
  auto* dialog = new QFileDialog(parent.window(), "Save " + name, readPreference("figure-folder").toString());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  QStringList filters;
  for (const FileKind& kind : kinds) filters << kind.name + " (*" + kind.suffix + ')';
  dialog->setNameFilters(filters);
  dialog->selectNameFilter(filters[static_cast<qsizetype>(offered)]);
  dialog->setDefaultSuffix(kinds[offered].suffix);
  dialog->selectFile(name + kinds[offered].suffix);
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [=](const QString& filter) {
    if (filters.contains(filter)) dialog->setDefaultSuffix(kinds[filters.indexOf(filter)].suffix);
  });
  QObject::connect(dialog, &QFileDialog::fileSelected, &parent, [&parent, save](const QString& file) {
    try {
      save(file.toStdString());
      writePreference("figure-folder", QFileInfo(file).absolutePath());
    } catch (const std::exception& error) {
      showProblem(*parent.window(), "Not saved", error.what());
    }
  });
  dialog->open();
}

void askToSavePicture(QWidget& window) {
  ask(window, "window", {FigureFormat::png}, FigureFormat::png,
      [picture = window.grab()](const std::filesystem::path& file) { savePicture(picture, file); });
}

}  // namespace spikehelm::ui
