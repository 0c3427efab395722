#include "core/watch/scope.h"

#include <cmath>
#include <span>
#include <variant>

#include "core/query/filters/field_lookups.h"

namespace ambit::core {
namespace {

// A watch that would need more keys or spheres than this is tested against every write instead.
constexpr size_t kMostOfAKind = 64;

}  // namespace

void Scope::Clear() {
  everywhere = false;
  spheres.clear();
  discs.clear();
  keys.clear();
}

void ScopeMaker::Start(const LookupContext& context, Question question) {
  context_ = context;
  question_ = question;
}

void ScopeMaker::AddMembers(const Envelope& envelope, Scope& scope) {
  AddBox(envelope, scope);
  for (const auto [test, margin] : envelope.listings) {
    if (scope.everywhere) return;
    if (const auto* group = std::get_if<Group>(&test->part)) {
      const uint64_t value = GroupOf(*group, context_, question_);
      if (value != 0) scope.keys.push_back({Scope::Key::Kind::kGroup, value});
    } else if (const auto* lists = std::get_if<IdLists>(&test->part)) {
      const std::span<const EntityId> ids = IdsOf(*lists, *context_.sets, question_.index);
      for (const EntityId id : ids.first(std::min(ids.size(), kMostOfAKind + 1))) {
        scope.keys.push_back({Scope::Key::Kind::kId, id});
      }
    } else {
      AddSights(OperandsOf(*test).front(), margin, scope);
    }
    scope.everywhere |= scope.keys.size() > kMostOfAKind;
  }
}

void ScopeMaker::AddViewers(const Region& region, Scope& scope) {
  if (!Is<SeenBy>(region)) {
    for (const Region& operand : OperandsOf(region)) AddViewers(operand, scope);
    return;
  }
  const Region& viewers = OperandsOf(region).front();
  scope.everywhere |= DependsOnOthers(viewers);
  if (scope.everywhere) return;
  BindViewers(viewers);
  AddMembers(viewers_.Enclose(), scope);
}

void ScopeMaker::AddBox(const Envelope& envelope, Scope& scope) const {
  const Space space = context_.snapshot().space();
  if (envelope.lo[0] > envelope.hi[0] && std::isinf(envelope.lo[0])) return;
  for (const bool on_ground : {false, true}) {
    Scope::Ball ball{};
    for (int axis = 0; axis < space.dimensions; ++axis) {
      if (on_ground && axis != space.ground[0] && axis != space.ground[1]) continue;
      const double half = (envelope.hi[axis] - envelope.lo[axis]) / 2;
      ball.center[axis] = (envelope.lo[axis] + envelope.hi[axis]) / 2;
      ball.radius += half * half;
    }
    ball.radius = std::sqrt(ball.radius);
    if (!(ball.radius <= kMaxMagnitude)) continue;
    return (on_ground ? scope.discs : scope.spheres).push_back(ball);
  }
  scope.everywhere = true;
}

// Any write to a viewer has the watch reviewed, and its scope made again.
void ScopeMaker::AddSights(const Region& viewers, double margin, Scope& scope) {
  BindViewers(viewers);
  // Viewers that are chosen otherwise may be very many, and so not worth finding.
  const Envelope chosen = viewers_.Enclose();
  size_t most = DependsOnOthers(viewers) || chosen.lo[0] <= chosen.hi[0] ? SIZE_MAX / 2 : 0;
  for (const Envelope::Listing listing : chosen.listings) {
    if (const auto* group = std::get_if<Group>(&listing.test->part)) {
      most += context_.extras().groups().Count(GroupOf(*group, context_, question_));
    } else if (const auto* lists = std::get_if<IdLists>(&listing.test->part)) {
      most += IdsOf(*lists, *context_.sets, question_.index).size();
    }
  }
  scope.everywhere |= scope.spheres.size() + scope.discs.size() + most > kMostOfAKind;
  if (scope.everywhere) return;

  found_.clear();
  viewers_.Find({}, kNone, found_);
  const auto* rules = std::get_if<Viewers>(&viewers.part);
  Buffer<Scope::Ball>& sights = rules != nullptr && rules->on_ground ? scope.discs : scope.spheres;
  for (const Slot viewer : found_) {
    Scope::Ball sight{.radius = context_.extras().sight(context_.row(viewer)) + margin};
    context_.tree().ReadCenter(viewer, sight.center.data());
    sights.push_back(sight);
  }
}

void ScopeMaker::BindViewers(const Region& viewers) {
  viewers_.Start(*context_.scene, viewers, *context_.sets);
  viewers_.Bind(question_);
}

}  // namespace ambit::core
