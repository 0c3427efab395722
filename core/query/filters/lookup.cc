#include "core/query/filters/lookup.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <variant>

#include "core/query/filters/field_lookups.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

constexpr size_t kMostIdsToSpell = 32;

struct Describer {
  void Add(const Region& region) const {
    key.Add(static_cast<uint8_t>(region.part.index()));
    if (PlacementOf(region) != Placement::kFixed) key.Add(question.anchor);
    std::visit(*this, region.part);
    key.Add(OperandsOf(region).size());
    for (const Region& operand : OperandsOf(region)) Add(operand);
  }

  void operator()(const Group& test) const { key.Add(GroupOf(test, context, question)); }

  void operator()(const SharesTag& test) const {
    key.Add(*RowOf(test.mask, question.index) & context.tree().leaves().tags(question.anchor));
  }

  void operator()(const Visible& visible) const {
    key.Add(question.anchor);
    AddFields(visible);
  }

  void operator()(const Unblocked& test) const {
    key.Add(question.anchor);
    AddFields(test);
  }

  void operator()(const SeenBy& seen) const {
    key.Add(seen.lines.has_value());
    if (seen.lines) AddFields(*seen.lines);
  }

  void operator()(const Phase& test) const {
    key.Add(PhaseOf(test, context, question));
    key.Add(test.exact);
  }

  void operator()(const IdLists& lists) const {
    // A long list for all is not spelled out again for each question.
    const bool numbered = lists.counts.empty() && lists.ids.size() > kMostIdsToSpell;
    key.Add(numbered);
    if (numbered) return key.Add(context.sets->NumberOf(lists));
    key.AddAll(IdsOf(lists, *context.sets, question.index));
  }

  // No search reads a margin.
  void operator()(const Margin& /*margin*/) const {}

  template <typename Part>
  void operator()(const Part& part) const {
    AddFields(part);
  }

  template <typename Part>
  void AddFields(const Part& part) const {
    const auto add = [&]<typename Member>(const Field& field, const Member& member) {
      if constexpr (Number<Member>) {
        key.Add(member);
      } else if constexpr (Numbers<Member> || std::is_same_v<Member, std::string>) {
        const size_t width = field.Width(context.scene->dimensions());
        const bool whole = member.empty() || field.rows == Rows::kList || !Numbers<Member>;
        const std::span all(member);
        key.AddAll(whole || all.size() == width ? all : all.subspan(question.index * width, width));
      }
    };
    if constexpr (Message<Part>) ForEachField(add, part);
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
