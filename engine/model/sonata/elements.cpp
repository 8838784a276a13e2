#include "engine/model/sonata/elements.h"

#include <numeric>

#include "engine/model/checks.h"
#include "engine/model/sonata/file_limits.h"

namespace spikehelm::sonata {
namespace {

constexpr uint64_t kBytesWhileReading =
    128;  // for each element, with its attributes and its part of the model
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
  const std::string_view text = stored(element).column.texts[elements_->index_in_group_[element]];
  return is_null(text) ? "" : text;
}

std::optional<double> Attribute::number(size_t element) const {
  if (!is_text(element)) return stored(element).column.numbers[elements_->index_in_group_[element]];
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
  if (is_own(element))
    return fmt::format("{}: row {}", stored(element).place, elements_->index_in_group_[element]);
  if (elements_->types_) return elements_->types_->place(elements_->type_row_[element]);
  return fmt::format("{}: row {}", elements_->group_.place(), element);
}

Elements::Elements(const Hdf5Group& all, const std::string& name, std::string noun,
                   std::shared_ptr<const Table> types, uint64_t most)
    : group_(all.group(name)), noun_(std::move(noun)), types_(std::move(types)) {
  const std::string type_id = noun_ + "_type_id";
  const std::vector<double> type_ids = group_.numbers(type_id, most);
  size_ = type_ids.size();
  check_memory(group_.place(), size_ * kBytesWhileReading);
  used_ = {type_id, "population", kLibrary, kParameters, ""};
  if (types_) find_types(name, type_ids);
  find_groups();
}

void Elements::find_types(const std::string& population, const std::vector<double>& type_ids) {
  const std::string type_id = noun_ + "_type_id";
  const size_t id_column = types_->column({type_id});
  const std::optional<size_t> owner = types_->find("population");
  const auto is_ours = [&](size_t row) { return owner && types_->text(row, *owner) == population; };
  std::map<double, uint32_t> rows;
  std::map<double, size_t> repeats;  // populations that share a table may use one id for different types
  for (size_t row = 0; row < types_->rows(); ++row) {
    const double id = types_->id(row, id_column);
    uint32_t& first = rows.emplace(id, row).first->second;
    bool same = true;
    for (size_t i = 0; i < types_->headings().size(); ++i)
      same = same && types_->text(row, i) == types_->text(first, i);
    if (same || (is_ours(first) && !is_ours(row))) continue;
    if (is_ours(row) && !is_ours(first)) {
      first = row;
      repeats.erase(id);
    } else {
      repeats[id] = row;
    }
  }
  type_row_.resize(size_);
  for (size_t i = 0; i < size_; ++i) {
    const auto found = rows.find(type_ids[i]);
    if (found == rows.end() || found->first != type_ids[i]) {  // the second test is for NaN
      group_.refuse(type_id, "row {} has type {}, which {} lacks", i, type_ids[i], types_->file());
    }
    if (const auto repeat = repeats.find(type_ids[i]); repeat != repeats.end()) {
      types_->refuse(repeat->second, "{} {} is defined twice", type_id, type_ids[i]);
    }
    type_row_[i] = found->second;
  }
}

void Elements::find_groups() {
  const std::string id_name = noun_ + "_group_id", index_name = noun_ + "_group_index";
  // Files with one group may leave both datasets out.
  const bool listed = group_.has(id_name) || group_.has(index_name);
  const std::vector<double> ids = listed ? group_.ids_for(id_name, size_) : std::vector<double>(size_);
  std::vector<double> indices = listed ? group_.ids_for(index_name, size_) : std::vector<double>(size_);
  if (!listed) std::iota(indices.begin(), indices.end(), 0.0);

  std::map<double, uint32_t> by_id;
  for (const std::string& name : group_.members()) {
    const std::optional<double> id = parse_number(name);
    if (id && by_id.emplace(*id, groups_.size()).second) groups_.push_back({group_.group(name)});
  }
  if (!listed && size_ > 0 && groups_.size() > by_id.count(0)) group_.refuse(id_name, "this is missing");
  group_of_.assign(size_, groups_.size());
  index_in_group_.resize(size_);
  for (size_t i = 0; i < size_ && !groups_.empty(); ++i) {
    const auto found = by_id.find(ids[i]);
    if (found == by_id.end())
      group_.refuse(id_name, "row {} names group {}, which does not exist", i, ids[i]);
    if (indices[i] >= kEdges)
      group_.refuse(index_name, "row {} is {}, which is beyond any group", i, indices[i]);
    group_of_[i] = found->second;
    index_in_group_[i] = static_cast<uint32_t>(indices[i]);
    uint64_t& needed = groups_[found->second].rows_needed;
    needed = std::max<uint64_t>(needed, index_in_group_[i] + 1);
  }
}

Attribute::Stored Elements::load(const Group& group, const Hdf5Group& holder, const std::string& name) const {
  if (group.rows_needed == 0 || !holder.has(name)) return {};
  if (name == kParameters && holder.has_group(name)) return {};
  const uint64_t most = noun_ == "node" ? kNodes : kEdges;
  Column column;
  if (holder.has_group(kLibrary) && holder.group(kLibrary).has(name)) {  // the values index a list of texts
    const std::vector<std::string> library = holder.group(kLibrary).column(name, most).texts;
    const std::vector<double> indices = holder.ids(name, most);
    size_t longest = 0;
    for (const std::string& text : library) longest = std::max(longest, text.size());
    check_memory(holder.place(name), indices.size() * (longest + sizeof(std::string)));
    for (const double index : indices) {
      if (index >= static_cast<double>(library.size()))
        holder.refuse(name, "{} has no text number {}", kLibrary, index);
      column.texts.push_back(library[static_cast<size_t>(index)]);
    }
  } else {
    column = holder.column(name, most);
  }
  if (column.size() < group.rows_needed) {
    holder.refuse(name, "it has {} values, but {}_group_index goes up to {}", column.size(), noun_,
                  group.rows_needed - 1);
  }
  return {std::move(column), holder.place(name)};
}

Attribute Elements::attribute(const std::string& name) {
  used_.insert(plain_heading(name));
  Attribute attribute;
  attribute.elements_ = this;
  attribute.name_ = name;
  for (const Group& group : groups_) attribute.by_group_.push_back(load(group, group.stored, name));
  attribute.by_group_.emplace_back();
  if (types_) {
    attribute.type_column_ = types_->find(name);
    attribute.type_numbers_.resize(types_->rows());
  }
  return attribute;
}

Attribute Elements::parameter(const std::string& name) const {
  Attribute attribute;
  attribute.elements_ = this;
  attribute.name_ = name;
  for (const Group& group : groups_) {
    const bool has = group.stored.has_group(kParameters);
    attribute.by_group_.push_back(has ? load(group, group.stored.group(kParameters), name)
                                      : Attribute::Stored{});
  }
  attribute.by_group_.emplace_back();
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

void Elements::note_unused(Notes& notes) const {
  const std::string heading = fmt::format("ignored {} attributes", noun_);
  if (types_) {
    for (const std::string& name : types_->headings()) {
      if (!used_.contains(name)) notes.list(heading, in_quotes(name));
    }
  }
  for (const Group& group : groups_) {
    for (const std::string& name : group.stored.members()) {
      if (!used_.contains(name)) notes.list(heading, in_quotes(name));
    }
  }
}

}  // namespace spikehelm::sonata
