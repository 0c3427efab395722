#include "core/watch/watch.h"

#include <algorithm>
#include <cassert>

#include "core/query/filters/membership.h"
#include "core/region/lines.h"
#include "core/region/phases.h"

namespace ambit::core {
namespace {

// What one id in one watch's `always` costs the engine's index of them.
constexpr size_t kBytesPerNamedId = 32;

void ListRequired(const Region& region, std::vector<const Region*>& parts) {
  if (!Is<AllOf>(region)) return parts.push_back(&region);
  for (const Region& operand : OperandsOf(region)) ListRequired(operand, parts);
}

// How well the part suits a shared descent; 0 if it does not.
int Roundness(const Region* part) {
  if (Is<Visible>(*part)) return 2;
  if (const auto* circle = std::get_if<Circle>(&part->part)) {
    const bool plain = circle->match == Match::kTouches && circle->height.empty();
    return plain && circle->placement != Placement::kTurned ? 1 : 0;
  }
  const auto* sphere = std::get_if<Sphere>(&part->part);
  if (sphere == nullptr || sphere->match == Match::kInside) return 0;
  if (sphere->placement == Placement::kTurned) return sphere->center.empty() ? 2 : 0;
  return sphere->placement == Placement::kAnchored ? 2 : 1;
}

std::optional<RoundRegion> AsRound(const Region& region) {
  std::vector<const Region*> parts;
  ListRequired(region, parts);
  const auto roundest = std::ranges::max_element(parts, {}, Roundness);
  if (roundest == parts.end() || Roundness(*roundest) == 0) return std::nullopt;
  RoundRegion round = {.sight = std::get_if<Visible>(&(*roundest)->part),
                       .sphere = std::get_if<Sphere>(&(*roundest)->part),
                       .circle = std::get_if<Circle>(&(*roundest)->part)};
  parts.erase(roundest);
  for (const Region* part : parts) {
    const auto* negation = std::get_if<Not>(&part->part);
    const auto* none =
        negation == nullptr ? nullptr : std::get_if<AnyTag>(&negation->operands[0].part);
    const auto* any = std::get_if<AnyTag>(&part->part);
    if (IsSamePhase(*part)) {
      round.same_phase = true;
    } else if (none != nullptr) {
      round.none.push_back(none);
    } else if (any != nullptr && round.any == nullptr) {
      round.any = any;
    } else if (Is<SharesTag>(*part) && round.shared == nullptr) {
      round.shared = &std::get<SharesTag>(part->part);
    } else if (const auto* all = std::get_if<AllTags>(&part->part)) {
      round.all.push_back(all);
    } else {
      round.others.push_back(part);
    }
  }
  if (std::ranges::count_if(round.others, [](const Region* part) { return TestsLines(*part); }) ==
      1) {
    round.lines = std::get_if<Unblocked>(&round.others.back()->part);
  }
  return round;
}

Region WithIdsSorted(Region region) {
  for (Region& operand : OperandsOf(region)) operand = WithIdsSorted(std::move(operand));
  if (auto* lists = std::get_if<IdLists>(&region.part)) {
    auto next = lists->ids.begin();
    for (const uint32_t count : lists->counts) {
      std::sort(next, next + count);
      next += count;
    }
    std::sort(next, lists->ids.end());
  }
  return region;
}

size_t BytesOf(const Region& region) {
  size_t bytes = sizeof(Region);
  if (const auto* seen = std::get_if<SeenBy>(&region.part); seen != nullptr && seen->lines) {
    bytes += BytesOf({*seen->lines});
  }
  ForEachColumn(region, [&bytes](const Field& /*field*/, const auto& column) {
    bytes += column.size() * sizeof(double);
  });
  for (const Region& operand : OperandsOf(region)) bytes += BytesOf(operand);
  return bytes;
}

}  // namespace

WatchTemplate::WatchTemplate(const Watches& watches, size_t& bytes)
    : region(WithIdsSorted(watches.anchors.empty()
                               ? WithLinesLast(watches.region)
                               : InAnchorsPhase(WithLinesLast(watches.region)))),
      stay(watches.stay ? std::optional(WithIdsSorted(WithLinesLast(*watches.stay)))
                        : std::nullopt),
      bands(watches.bands),
      distance_from(watches.distance_from),
      round(AsRound(region)),
      lenient(stay || CountOf<Margin>(region) > 0),
      depends_on_others(DependsOnOthers(region) || (stay && DependsOnOthers(*stay))),
      tests_lines(TestsLines(region) || (stay && TestsLines(*stay))),
      selects_all(Is<AllOf>(watches.region) && OperandsOf(watches.region).empty()),
      account_(bytes) {
  const IdLists& lists = watches.always;
  auto next = lists.ids.begin();
  for (size_t list = 0; list < std::max<size_t>(lists.counts.size(), 1); ++list) {
    const auto end = lists.counts.empty() ? lists.ids.end() : next + lists.counts[list];
    const auto first = always_.insert(always_.end(), next, end);
    std::sort(first, always_.end());
    always_.erase(std::unique(first, always_.end()), always_.end());
    always_ends_.push_back(always_.size());
    next = end;
  }

  const size_t named = always_.size() * (lists.counts.empty() ? watches.keys.size() : 1);
  bytes_ = sizeof(WatchTemplate) + BytesOf(region) + (stay ? BytesOf(*stay) : 0) +
           (bands.size() + distance_from.size() + always_ends_.size()) * sizeof(double) +
           named * kBytesPerNamedId;
  account_ += bytes_;
}

void CopyRound(Watch& watch) {
  const std::optional<RoundRegion>& round = watch.settings->round;
  const uint32_t row = watch.question;
  watch.form = Watch::Form::kIrregular;
  watch.on_anchor = watch.on_ground = watch.tests_tags = watch.shares_tag = watch.tests_phase =
      watch.tests_others = false;
  if (!round || (round->any != nullptr && *RowOf(round->any->mask, row) == 0)) return;
  watch.form = Watch::Form::kSight;
  watch.on_anchor = true;
  if (const Sphere* sphere = round->sphere) {
    watch.form = sphere->match == Match::kCenter ? Watch::Form::kCenterInSphere
                                                 : Watch::Form::kTouchesSphere;
    watch.radius = *RowOf(sphere->radius, row);
    watch.on_anchor = watch.anchored && sphere->center.empty();
  }
  if (const Circle* circle = round->circle) {
    watch.form = Watch::Form::kCircle;
    watch.radius = *RowOf(circle->radius, row);
    watch.on_anchor = watch.anchored && circle->placement != Placement::kFixed &&
                      (circle->center.empty() ||
                       (circle->center.size() == 2 && circle->center == std::vector<double>(2)));
  }
  watch.on_ground = round->sight != nullptr ? round->sight->on_ground : round->circle != nullptr;
  watch.tests_phase = round->same_phase || watch.form == Watch::Form::kSight;
  watch.tests_others = !round->others.empty();
  TagTests& tags = watch.tags = {.any = round->any == nullptr ? 0 : *RowOf(round->any->mask, row)};
  for (const AllTags* test : round->all) tags.all |= *RowOf(test->mask, row);
  for (const AnyTag* test : round->none) tags.none |= *RowOf(test->mask, row);
  watch.shares_tag = round->shared != nullptr;
  watch.tests_tags = watch.shares_tag || (tags.any | tags.all | tags.none) != 0;
  if ((tags.all & tags.none) != 0) watch.form = Watch::Form::kIrregular;
}

void Watch::ReadCenter(const Snapshot& world, double* center) const {
  assert(form != Form::kIrregular && (!anchored || anchor != kNone));
  const Tree& tree = world.tree();
  std::fill_n(center, tree.dimensions(), 0);
  if (anchored) tree.ReadCenter(tree.slot(anchor), center);
  if (on_anchor) return;
  if (const Sphere* sphere = settings->round->sphere) {
    return PlacePoint(sphere->center, sphere->placement, question, center, tree.dimensions(),
                      center);
  }
  const Circle& circle = *settings->round->circle;
  for (int i = 0; i < 2; ++i) {
    double& own = center[world.space().ground[i]];
    own = RowOf(circle.center, question, 2)[i] + (circle.placement == Placement::kFixed ? 0 : own);
  }
}

}  // namespace ambit::core
