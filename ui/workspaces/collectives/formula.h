// The formulas of a lesson, and text that has formulas in braces.
#pragma once

#include <QString>
#include <map>
#include <string>
#include <vector>

namespace spikehelm::ui {

struct NamedValues {
  std::map<std::string, double> numbers;
  std::map<std::string, QString> words;  // a word can only stand alone in braces
};

// Each throws InputError, which begins with the place.
struct LessonText {
  std::string text, place;

  double value(const NamedValues& values) const;  // of a bare formula

  // Replaces {FORMULA} and {FORMULA:UNIT}. Doubled braces stand for themselves.
  QString filled(const NamedValues& values) const;
  std::string filledPlainly(const NamedValues& values) const;  // with numbers that a command can take

  std::vector<std::string> namesInFormula() const;
  std::vector<std::string> namesInBraces() const;
};

}  // namespace spikehelm::ui
