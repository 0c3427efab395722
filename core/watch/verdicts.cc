#include "core/watch/verdicts.h"

#include <algorithm>
#include <optional>

#include "core/base/overloaded.h"
#include "core/region/column.h"
#include "core/region/phases.h"

namespace ambit::core {

struct Verdicts::Subject {
  template <typename T>
  T OwnOr(const std::vector<T>& column, T anchors) const {
    return column.empty() ? anchors : *RowOf(column, question);
  }

  // Nothing for a part that is not such a test.
  std::optional<bool> Holds(const Region& region) const {
    using Truth = std::optional<bool>;
    const Overloaded holds{
        [&](const AnyTag& test) -> Truth {
          return (entity.tags & *RowOf(test.mask, question)) != 0;
        },
        [&](const AllTags& test) -> Truth {
          return (~entity.tags & *RowOf(test.mask, question)) == 0;
        },
        [&](const Group& test) -> Truth {
          return entity.group != 0 && entity.group == OwnOr(test.group, anchor.group);
        },
        [&](const Phase& test) -> Truth {
          const uint32_t phase = OwnOr(test.phase, anchor.phase);
          return test.exact ? entity.phase == phase : SharePhase(entity.phase, phase);
        },
        [&](const IdLists& lists) -> Truth {
          std::span<const EntityId> ids = lists.ids;
          if (!lists.counts.empty()) {
            ids = ids.subspan(sets.Starts(lists)[question], lists.counts[question]);
          }
          return std::ranges::binary_search(ids, entity.id);
        },
        [](const auto&) -> Truth { return std::nullopt; },
    };
    return std::visit(holds, region.part);
  }

  uint32_t question;
  const Traits& entity;
  const Traits& anchor;
  SharedSets& sets;
};

Verdicts::Verdicts(const Region& region, uint32_t question, const Traits& entity,
                   const Traits& anchor, SharedSets& sets) {
  Judge(region, false, {question, entity, anchor, sets});
}

void Verdicts::Judge(const Region& region, bool negated, const Subject& subject) {
  if (!negated && (IsSamePhase(region) || Is<Visible>(region))) {
    out_of_phase_ = !SharePhase(subject.entity.phase, subject.anchor.phase);
  } else if (const std::optional<bool> holds = subject.Holds(region)) {
    const uint32_t test = tests_++;
    if (*holds != negated) return;
    failed_.push_back(test);
    has_excluded_tag_ |= negated && Is<AnyTag, AllTags>(region);
  } else if (!Is<SeenBy>(region)) {
    for (const Region& operand : OperandsOf(region)) {
      Judge(operand, negated != Is<Not>(region), subject);
    }
  }
}

}  // namespace ambit::core
