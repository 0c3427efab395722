#include "core/query/filters/region_key.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "core/query/filters/field_lookups.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

constexpr size_t kMostIdsToSpell = 32;

struct Describer {
  void Add(const Region& region) const {
    key.Add(static_cast<uint8_t>(region.part.index()));
    if (IsShape(region)) {
      ForEachColumn(region, [&](const Field& field, const auto& column) {
        const size_t width = field.Width(context.scene->dimensions());
        AddRow(column, field.rows == Rows::kList ? column.size() : width);
      });
    }
    std::visit(*this, region.part);
    key.Add(OperandsOf(region).size());
    for (const Region& operand : OperandsOf(region)) Add(operand);
  }

  void operator()(const AnyTag& test) const { AddRow(test.mask, 1); }
  void operator()(const AllTags& test) const { AddRow(test.mask, 1); }
  void operator()(const Group& test) const { key.Add(GroupOf(test, context, question)); }
  void operator()(const Visible& /*visible*/) const { key.Add(question.anchor); }

  void operator()(const Phase& test) const {
    key.Add(PhaseOf(test, context, question));
    key.Add(test.exact);
  }

  void operator()(const IdLists& lists) const {
    // A long list for all is not spelled out again for each question.
    const bool numbered = lists.counts.empty() && lists.ids.size() > kMostIdsToSpell;
    key.Add(numbered);
    if (numbered) return key.Add(context.sets->NumberOf(lists));
    const std::span<const EntityId> ids = lists.ids;
    key.AddAll(lists.counts.empty() ? ids
                                    : ids.subspan(context.sets->Starts(lists)[question.index],
                                                  lists.counts[question.index]));
  }

  void operator()(const TrackRange& range) const {
    key.AddAll(std::span<const char>(range.track));
    AddRow(range.distances, 2);
    AddRow(range.alongs, 2);
    AddRow(range.cross, 2);
    key.Add(range.whole_family);
    AddPlacing(range);
  }

  // No search reads a margin, so the other parts have nothing to add.
  template <typename Part>
  void operator()(const Part& part) const {
    if constexpr (SpatialShape<Part>) AddPlacing(part);
  }

  template <typename Part>
  void AddPlacing(const Part& part) const {
    key.Add(part.match);
    key.Add(part.placement);
    if (part.placement != Placement::kFixed) key.Add(question.anchor);
  }

  template <typename T>
  void AddRow(const std::vector<T>& column, size_t width) const {
    key.AddAll(column.empty() ? std::span<const T>()
                              : std::span(RowOf(column, question.index, width), width));
  }

  const LookupContext& context;
  Question question;
  SetKey& key;
};

}  // namespace

void AddRegion(const Region& region, const LookupContext& context, Question question, SetKey& key) {
  Describer{context, question, key}.Add(region);
}

}  // namespace ambit::core
