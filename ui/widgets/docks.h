// Panels that can be moved, stacked, resized, floated and hidden.
#pragma once

#include <QMainWindow>
#include <vector>

namespace spikehelm::ui {

class Panel;

// A panel, or a row or column of such. Shares are relative to those of the neighbours.
struct Arrangement {
  Panel* panel = nullptr;
  int share = 1;
  Qt::Orientation direction = Qt::Horizontal;
  std::vector<Arrangement> parts;
};

Arrangement across(std::vector<Arrangement> parts, int share = 1);
Arrangement down(std::vector<Arrangement> parts, int share = 1);

// Lays a workspace out, below a strip that stays in place. The panels' figure names must differ.
void dockPanels(QWidget* workspace, Arrangement usual, QWidget* strip = nullptr);

// The docks of one workspace. They keep their usual shares at every size until the user rearranges them. The
// user's layout is saved whenever the area is hidden.
class DockArea : public QMainWindow {
 public:
  explicit DockArea(Arrangement usual);

  static DockArea* in(const QWidget& workspace);  // that of the page on show; null if it has none

  const QList<QDockWidget*>& docks() const { return docks_; }
  void resetLayout();

 protected:
  bool event(QEvent* event) override;

 private:
  void addDocks(const Arrangement& part);
  void split(const Arrangement& part);
  void arrangeAsUsual();
  void shareOut(const Arrangement& part, QSize room);
  void restoreLayout();
  void followWorkspace(bool shown);
  QString key() const;

  Arrangement usual_;
  QList<QDockWidget*> docks_;
  QList<QDockWidget*> put_away_;  // floating, but hidden with their workspace
  bool restored_ = false, changed_ = false;
};

}  // namespace spikehelm::ui
