#include "ui/widgets/figure.h"

#include <QDockWidget>
#include <QRegularExpression>
#include <QStackedWidget>

#include "ui/widgets/panel.h"

namespace spikehelm::ui {
namespace {

constexpr const char *kName = "figureName", *kGroup = "figureGroup", *k3d = "figureIn3d";
constexpr const char* kOffer = "Offer of a table";

struct Offer : QObject {
  std::function<Table()> make;
};

Offer* offerOf(const QWidget& view) {
  return dynamic_cast<Offer*>(view.findChild<QObject*>(kOffer, Qt::FindDirectChildrenOnly));
}

QList<QWidget*> viewsOf(const QWidget& figure) {
  QList<QWidget*> views = figure.findChildren<QWidget*>();
  views.removeIf([&](const QWidget* view) { return !view->isVisibleTo(&figure); });
  return views;
}

}  // namespace

void nameFigure(QWidget* figure, const QString& name) { figure->setProperty(kName, name); }

void nameFigureGroup(QWidget* workspace, const QString& name) {
  workspace->setProperty(kGroup, name.toLower());
}

void offerTable(QWidget* view, std::function<Table()> make) {
  Offer* offer = offerOf(*view);
  if (offer == nullptr) {
    offer = new Offer;
    offer->setObjectName(kOffer);
    offer->setParent(view);
  }
  offer->make = std::move(make);
}

void markAs3d(QWidget* view) { view->setProperty(k3d, true); }

QString figureName(const QWidget& figure) { return figure.property(kName).toString(); }

QString figureGroup(const QWidget& part) {
  const QString own = part.property(kGroup).toString();
  return !own.isEmpty() || part.parentWidget() == nullptr ? own : figureGroup(*part.parentWidget());
}

QString figureId(const QWidget& figure) {
  static const QRegularExpression kBetweenWords("[^a-z0-9]+");
  return figureGroup(figure) + '/' +
         figureName(figure).toLower().split(kBetweenWords, Qt::SkipEmptyParts).join('-');
}

QList<QWidget*> figuresIn(const QWidget& root) {
  QList<QWidget*> figures = root.findChildren<QWidget*>();
  figures.removeIf(
      [](const QWidget* each) { return figureName(*each).isEmpty() || figureGroup(*each).isEmpty(); });
  std::ranges::sort(figures, {}, [](const QWidget* each) { return figureId(*each); });
  return figures;
}

QWidget& frameOf(QWidget& figure) {
  auto* dock = qobject_cast<QDockWidget*>(figure.parentWidget());
  return dock != nullptr ? *dock : figure;
}

void reveal(QWidget& figure) {
  for (QWidget* part = &figure; part != nullptr && !part->property(kGroup).isValid();
       part = part->parentWidget()) {
    if (auto* pages = qobject_cast<QStackedWidget*>(part->parentWidget())) pages->setCurrentWidget(part);
  }
}

bool is3d(const QWidget& figure) {
  return std::ranges::any_of(viewsOf(figure),
                             [](const QWidget* view) { return view->property(k3d).toBool(); });
}

Table tableOf(const QWidget& figure) {
  std::vector<std::pair<QString, Table>> offered;
  Table lines{{"Item", "As shown"}};
  for (const QWidget* view : viewsOf(figure)) {
    if (const Offer* offer = offerOf(*view)) offered.emplace_back(view->objectName(), offer->make());
    const auto* line = dynamic_cast<const TextLine*>(view);
    if (line != nullptr && !line->objectName().isEmpty() && !line->text().isEmpty())
      lines.rows.push_back({line->objectName().trimmed(), line->text()});
  }
  if (offered.empty()) return lines;
  return offered.size() == 1 ? offered.front().second : joined(offered);
}

}  // namespace spikehelm::ui
