// Numbers and the engine's answers, in words for people. All of it is plain text.
#pragma once

#include <QJsonObject>
#include <QString>

#include "engine/protocol/outcome.h"

namespace spikehelm::ui {

inline QString text(const std::string& utf8) { return QString::fromStdString(utf8); }

QString formatValue(double value);       // three digits, or all of the whole part: 0.0123, 12.3, 1,234
QString formatDuration(double ms);       // 200 ms, 1.5 s
QString formatModelTime(double ms);      // 1,234.5 ms
QString formatPercent(double fraction);  // 62%
QString formatSpeedup(double factor);    // 1.25×
QString formatSeconds(double seconds);   // 450 ns, 12.3 µs, 4.5 ms
QString formatTraffic(double bytes);     // 1.23 MB, in powers of 1,000

QString formatCount(int64_t count, const QString& noun);  // 1 round, 1,234 rounds

// For a widget that guesses whether its text is HTML, as tooltips do.
QString asTooltip(const QString& plain);

QJsonObject detailsOf(const Outcome& outcome);

bool isQuery(const Outcome& outcome);            // it changed nothing, and is not worth showing
bool isRebalanceResult(const Outcome& outcome);  // a measured gain, which answers no command
bool isProblem(const Outcome& outcome);          // a refusal, an alarm, or the pause or stop that follows one
QString markLabel(const Outcome& outcome);       // a word or two for the time axis
QString describe(const Outcome& outcome);        // a sentence or two

}  // namespace spikehelm::ui
