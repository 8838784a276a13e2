#include "ui/workspaces/collectives/formula.h"

#include <muParser.h>

#include <cmath>
#include <functional>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

// Calls `use` with a parser that holds the formula.
auto withParser(const std::string& formula, const std::string& place, const auto& use) {
  try {
    mu::Parser parser;
    parser.DefineNameChars("0123456789_.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    parser.DefineFun(
        "floor", +[](double x) { return std::floor(x); });
    parser.DefineFun(
        "ceil", +[](double x) { return std::ceil(x); });
    parser.DefineFun(
        "log2", +[](double x) { return std::log2(x); });  // its own is not exact for powers of two
    parser.SetExpr(formula);
    return use(parser);
  } catch (const mu::ParserError& error) {
    refuse("{}: {} is no formula: {}", place, in_quotes(formula), to_lower(error.GetMsg()));
  }
}

std::vector<std::string> namesIn(const std::string& formula, const std::string& place) {
  return withParser(formula, place, [](mu::Parser& parser) {
    std::vector<std::string> names;
    for (const auto& each : parser.GetUsedVar()) names.push_back(each.first);
    return names;
  });
}

double evaluate(const std::string& formula, const std::string& place, const NamedValues& values) {
  return withParser(formula, place, [&](mu::Parser& parser) {
    for (const std::string& name : namesIn(formula, place)) {
      if (const auto found = values.numbers.find(name); found != values.numbers.end()) {
        parser.DefineConst(name, found->second);
        continue;
      }
      std::vector<std::string> known;
      known.reserve(values.numbers.size());
      for (const auto& each : values.numbers) known.push_back(each.first);
      refuse("{}: there is no number {}; {}", place, in_quotes(name), suggest(name, known));
    }
    const double value = parser.Eval();
    if (!(std::abs(value) < 1e18))
      refuse("{}: {} has no finite value in this run", place, in_quotes(formula));
    return value;
  });
}

QString withUnit(double value, const std::string& unit) {
  if (unit == "bytes") return formatBytes(std::llround(std::abs(value)));
  if (unit == "seconds") return formatSeconds(value);
  if (unit == "percent") return formatPercent(value);
  const QString number = formatValue(value).replace('-', "−");
  return unit.empty() ? number : number + ' ' + text(unit) + (value == 1 ? "" : "s");
}

using Replace = std::function<QString(const std::string& formula, const std::string& unit)>;

QString replaceBraces(const LessonText& whole, const Replace& replace) {
  QString result;
  for (std::string_view rest = whole.text; !rest.empty();) {
    const size_t brace = std::min(rest.find_first_of("{}"), rest.size());
    result += text(std::string(rest.substr(0, brace)));
    rest.remove_prefix(brace);
    if (rest.empty()) break;
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      result += rest[0];
      rest.remove_prefix(2);
      continue;
    }
    const size_t end = rest.find('}');
    if (end == 0 || end == std::string_view::npos)
      refuse("{}: the brace in {} has no partner; write it twice to show it", whole.place, in_quotes(rest));
    const std::string_view inside = rest.substr(1, end - 1);
    // The other colons belong to conditions, as in a ? b : c.
    const bool has_unit = std::ranges::count(inside, ':') > std::ranges::count(inside, '?');
    const size_t colon = has_unit ? inside.rfind(':') : inside.size();
    result += replace(std::string(trim(inside.substr(0, colon))),
                      has_unit ? std::string(trim(inside.substr(colon + 1))) : "");
    rest.remove_prefix(end + 1);
  }
  return result;
}

}  // namespace

double LessonText::value(const NamedValues& values) const { return evaluate(text, place, values); }

QString LessonText::filled(const NamedValues& values) const {
  const Replace replace = [&](const std::string& formula, const std::string& unit) {
    const auto word = values.words.find(formula);
    return word != values.words.end() ? word->second : withUnit(evaluate(formula, place, values), unit);
  };
  return replaceBraces(*this, replace).simplified();
}

std::string LessonText::filledPlainly(const NamedValues& values) const {
  const Replace replace = [&](const std::string& formula, const std::string& /*unit*/) {
    return QString::number(evaluate(formula, place, values), 'g', 15);
  };
  return replaceBraces(*this, replace).simplified().toStdString();
}

std::vector<std::string> LessonText::namesInFormula() const { return namesIn(text, place); }

std::vector<std::string> LessonText::namesInBraces() const {
  std::vector<std::string> names;
  replaceBraces(*this, [&](const std::string& formula, const std::string& /*unit*/) {
    std::ranges::move(namesIn(formula, place), std::back_inserter(names));
    return QString();
  });
  return names;
}

}  // namespace spikehelm::ui
