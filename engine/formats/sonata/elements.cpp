#include "engine/formats/sonata/elements.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "engine/formats/sonata/file_limits.h"
#include "engine/model/checks.h"

namespace spikehelm::sonata {
namespace {

constexpr const char* kParameters = "dynamics_params";
constexpr const char* kLibrary = "@library";

}  // namespace

const Attribute::Stored& Attribute::stored(size_t element) const {
  return by_group_[elements_->group_of_[element]];
}

bool Attribute::exists() const {
  return type_column_ ||
         std::ranges::any_of(by_group_, [](const Stored& group) { return !group.place.empty(); });
}

bool Attribute::is_own(size_t element) const { return !stored(element).place.empty(); }
bool Attribute::is_single_precision(size_t element) const { return stored(element).column.single_precision; }
bool Attribute::is_text(size_t element) const { return stored(element).column.numbers.empty(); }

std::string_view Attribute::text(size_t element) const {
  if (!is_own(element))
    return type_column_ ? elements_->types_->text(elements_->type_row_[element], *type_column_) : "";
  if (!is_text(element)) refuse(element, "{} is a number, and must be a text", name_);
  const std::string_view text = stored(element).column.texts[elements_->slot_[element]];
  return is_null(text) ? "" : text;
}

std::optional<double> Attribute::number(size_t element) const {
  if (!is_text(element)) return stored(element).column.numbers[elements_->slot_[element]];
  const std::string_view written = text(element);
  if (written.empty()) return std::nullopt;
  if (is_own(element) || !type_column_) {
    const std::optional<double> value = parse_number(written);
    if (!value) refuse(element, "{} is {}, which is not a finite number", name_, in_quotes(written));
    return value;
  }
  const size_t row = elements_->type_row_[element];
  if (!type_numbers_[row]) type_numbers_[row] = elements_->types_->number(row, *type_column_);
  return type_numbers_[row];
}

std::optional<double> Attribute::number(size_t element, Range allowed) const {
  const std::optional<double> value = number(element);
  if (value && !within(*value, allowed)) Checker(place(element)).number(name_, *value, allowed);
  return value;
}

std::string Attribute::place(size_t element) const {
  if (is_own(element)) {
    return fmt::format("{}: row {}", stored(element).place,
                       elements_->groups_[elements_->group_of_[element]].rows[elements_->slot_[element]]);
  }
  if (elements_->types_) return elements_->types_->place(elements_->type_row_[element]);
  return fmt::format("{}: row {}", elements_->group_.place(), elements_->selected_.first + element);
}

Elements::Elements(const Hdf5Group& all, const std::string& name, std::string noun,
                   std::shared_ptr<const Table> types, uint64_t most)
    : group_(all.group(name)), noun_(std::move(noun)), types_(std::move(types)) {
  const std::string type_id = noun_ + "_type_id";
  size_ = group_.length(type_id, most);
  used_ = {type_id, "population", kLibrary, kParameters, ""};
  if (types_) find_types(name);
  find_groups();
}

void Elements::find_types(const std::string& population) {
  const size_t id_column = types_->column({noun_ + "_type_id"});
  const std::optional<size_t> owner = types_->find("population");
  const auto is_ours = [&](size_t row) { return owner && types_->text(row, *owner) == population; };
  for (size_t row = 0; row < types_->rows(); ++row) {
    const double id = types_->id(row, id_column);
    uint32_t& first = type_rows_by_id_.emplace(id, row).first->second;
    bool same = true;
    for (size_t i = 0; i < types_->headings().size(); ++i)
      same = same && types_->text(row, i) == types_->text(first, i);
    if (same || (is_ours(first) && !is_ours(row))) continue;
    if (is_ours(row) && !is_ours(first)) {
      first = row;
      repeated_types_.erase(id);
    } else {
      repeated_types_[id] = row;
    }
  }
}

void Elements::find_groups() {
  const std::string id_name = noun_ + "_group_id", index_name = noun_ + "_group_index";
  lists_groups_ = group_.has(id_name) || group_.has(index_name);
  if (lists_groups_) {
    group_.expect_length(id_name, size_);
    group_.expect_length(index_name, size_);
  }
  for (const std::string& name : group_.members()) {
    const std::optional<double> id = parse_number(name);
    if (id && groups_by_id_.emplace(*id, groups_.size()).second) groups_.push_back({group_.group(name)});
  }
  if (!lists_groups_ && size_ > 0 && groups_.size() > groups_by_id_.count(0))
    group_.refuse(id_name, "this is missing");
}

void Elements::select(Rows rows) {
  selected_ = rows;
  if (types_) select_types();
  select_groups();
}

void Elements::select_types() {
  const std::string type_id = noun_ + "_type_id";
  const std::vector<double> ids = group_.numbers(type_id, selected_);
  type_row_.resize(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    const auto found = type_rows_by_id_.find(ids[i]);
    if (found == type_rows_by_id_.end() || found->first != ids[i]) {  // the second test is for NaN
      group_.refuse(type_id, "row {} has type {}, which {} lacks", selected_.first + i, ids[i],
                    types_->file());
    }
    if (const auto repeat = repeated_types_.find(ids[i]); repeat != repeated_types_.end()) {
      types_->refuse(repeat->second, "{} {} is defined twice", type_id, ids[i]);
    }
    type_row_[i] = found->second;
  }
}

void Elements::select_groups() {
  const std::string id_name = noun_ + "_group_id", index_name = noun_ + "_group_index";
  const size_t count = selected_.count;
  const std::vector<double> ids = lists_groups_ ? group_.ids(id_name, selected_) : std::vector<double>(count);
  std::vector<double> indices =
      lists_groups_ ? group_.ids(index_name, selected_) : std::vector<double>(count);
  if (!lists_groups_) std::iota(indices.begin(), indices.end(), static_cast<double>(selected_.first));

  for (Group& group : groups_) group.rows = std::vector<uint32_t>();
  group_of_.assign(count, groups_.size());
  slot_.resize(count);
  for (size_t i = 0; i < count && !groups_.empty(); ++i) {
    const auto found = groups_by_id_.find(ids[i]);
    if (found == groups_by_id_.end())
      group_.refuse(id_name, "row {} names group {}, which does not exist", selected_.first + i, ids[i]);
    if (indices[i] >= kEdges)
      group_.refuse(index_name, "row {} is {}, which is beyond any group", selected_.first + i, indices[i]);
    std::vector<uint32_t>& rows = groups_[found->second].rows;
    group_of_[i] = found->second;
    slot_[i] = rows.size();
    rows.push_back(static_cast<uint32_t>(indices[i]));
  }
}

Attribute::Stored Elements::load(const Group& group, const std::string& name, bool is_parameter) const {
  if (is_parameter && !group.stored.has_group(kParameters)) return {};
  const Hdf5Group holder = is_parameter ? group.stored.group(kParameters) : group.stored;
  if (group.rows.empty() || !holder.has(name)) return {};
  if (name == kParameters && holder.has_group(name)) return {};
  const uint64_t most = noun_ == "node" ? kNodes : kEdges;
  const uint64_t length = holder.length(name, most), last_row = std::ranges::max(group.rows);
  if (last_row >= length)
    holder.refuse(name, "it has {} values, but {}_group_index goes up to {}", length, noun_, last_row);
  Column column = holder.gather(name, group.rows);
  if (holder.has_group(kLibrary) && holder.group(kLibrary).has(name)) {  // the values index a list of texts
    if (!column.texts.empty()) holder.refuse(name, "it holds texts, and must hold numbers");
    const Hdf5Group lists = holder.group(kLibrary);
    const Column library = lists.column(name, {0, lists.length(name, most)});
    holder.budget().require(holder.place(name), column.size() * library.bytes_per_text());
    for (const double index : std::exchange(column, {}).numbers) {
      if (!(index >= 0 && index < static_cast<double>(library.texts.size())) || index != std::floor(index))
        holder.refuse(name, "{} has no text number {}", kLibrary, index);
      column.texts.push_back(library.texts[static_cast<size_t>(index)]);
    }
  }
  return {std::move(column), holder.place(name)};
}

bool Elements::has(const std::string& name) const {
  return (types_ && types_->find(name)) ||
         std::ranges::any_of(groups_, [&](const Group& group) { return group.stored.has(name); });
}

bool Elements::may_have(const std::string& name, const std::function<bool(std::string_view)>& test) const {
  if (const std::optional<size_t> column = types_ ? types_->find(name) : std::nullopt) {
    for (size_t row = 0; row < types_->rows(); ++row) {
      if (test(types_->text(row, *column))) return true;
    }
  }
  return std::ranges::any_of(groups_, [&](const Group& group) { return group.stored.has(name); });
}

Attribute Elements::read_groups(const std::string& name, bool is_parameter) const {
  Attribute attribute;
  attribute.elements_ = this;
  attribute.name_ = name;
  for (const Group& group : groups_) attribute.by_group_.push_back(load(group, name, is_parameter));
  attribute.by_group_.emplace_back();
  return attribute;
}

Attribute Elements::attribute(const std::string& name) {
  used_.insert(plain_heading(name));
  Attribute attribute = read_groups(name, false);
  if (types_) {
    attribute.type_column_ = types_->find(name);
    attribute.type_numbers_.resize(types_->rows());
  }
  return attribute;
}

std::set<std::string> Elements::parameter_names() const {
  std::set<std::string> names;
  for (const Group& group : groups_) {
    if (!group.stored.has_group(kParameters)) continue;
    for (const std::string& name : group.stored.group(kParameters).members()) names.insert(name);
  }
  return names;
}

std::set<std::string> Elements::unused() const {
  std::set<std::string> names;
  if (types_) names.insert(types_->headings().begin(), types_->headings().end());
  for (const Group& group : groups_) {
    for (const std::string& name : group.stored.members()) names.insert(name);
  }
  std::erase_if(names, [&](const std::string& name) { return used_.contains(name); });
  return names;
}

void Elements::note_unused(Notes& notes) const {
  for (const std::string& name : unused())
    notes.list(fmt::format("ignored {} attributes", noun_), in_quotes(name));
}

}  // namespace spikehelm::sonata
