#include "tests/level/occlusion.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/oracle/expression.h"
#include "tests/oracle/level_questions.h"

namespace ambit::test {
namespace {

using oracle::Operator;

Formula Plain(const oracle::Region& region, std::string text) {
  return {ToCore(Parts{&region}), std::move(text),
          [region](const Outlook& /*outlook*/, bool /*negated*/) { return region; }};
}

Formula Joined(Operator op, const Formula& a, const Formula& b) {
  const bool all = op == Operator::kAnd;
  const std::vector<core::Region> operands = {a.region, b.region};
  return {all ? core::Region{core::AllOf{operands}} : core::Region{core::AnyOf{operands}},
          a.text.empty() || b.text.empty()
              ? ""
              : absl::StrCat("(", a.text, all ? " and " : " or ", b.text, ")"),
          [=](const Outlook& outlook, bool negated) -> oracle::Region {
            return oracle::Compound{op, {a.judged(outlook, negated), b.judged(outlook, negated)}};
          }};
}
Formula Both(const Formula& a, const Formula& b) { return Joined(Operator::kAnd, a, b); }
Formula Either(const Formula& a, const Formula& b) { return Joined(Operator::kOr, a, b); }

Formula Opposite(const Formula& a) {
  return {core::Negate(a.region), a.text.empty() ? "" : "not " + a.text,
          [a](const Outlook& outlook, bool negated) { return !a.judged(outlook, !negated); }};
}

// Holds for those that the viewer has an unblocked line to. With `in_sight`, it is right only for
// those that may be visible.
oracle::Region LinesFrom(oracle::Id viewer, const core::Unblocked& test, const Outlook& outlook,
                         bool negated, bool in_sight) {
  const auto own = [&outlook](const auto& column) {
    return column[column.size() == 1 ? 0 : outlook.question];
  };
  const auto raised = [&](oracle::Point point, const std::vector<double>& heights) {
    if (!heights.empty())
      point[oracle::HeightAxis(outlook.trial.settings().ground)] += own(heights);
    return point;
  };
  const oracle::Entity& from = outlook.trial.entities().at(viewer);
  oracle::Meeting meeting = {.phase = from.phase, .anchor = viewer};
  if (!test.obstacle_mask.empty()) meeting.mask = own(test.obstacle_mask);
  oracle::Ids listed;
  for (const auto& [id, entity] : outlook.trial.entities()) {
    const double reach = std::max(from.sight, entity.visible_range) + entity.radius + 4;
    if (in_sight && oracle::SquaredDistance(from.position, entity.position) > reach * reach)
      continue;
    meeting.target = id;
    const bool blocked = oracle::IsBlocked(outlook.trial.level().Met(meeting),
                                           raised(from.position, test.eye_height),
                                           raised(entity.position, test.target_height));
    if (blocked != negated) listed.ids.push_back(id);
  }
  return negated ? oracle::Region(listed) : !oracle::Region(listed);
}

class FormulaMaker {
 public:
  FormulaMaker(LevelMaker& maker, size_t questions)
      : maker_(maker), random_(maker.random()), questions_(questions) {}

  Formula Whole() {
    const Formula shape = Shape();
    Formula lines = Lines();
    switch (random_.Below(14)) {
      case 0:
        return lines;
      case 1:
        return Both(Opposite(lines), shape);
      case 2:
        return Either(Both(shape, lines), Ball(3));
      case 3:
        return Both(Either(lines, Tagged()), shape);
      case 4:
        return Both(Both(lines, shape), Opposite(Lines()));
      case 5:
        return Sight();
      case 6:
        return Both(Tagged(), Sight());
      case 7:
        return Both(shape, Opposite(random_.OneIn(2) ? Sight() : Fog()));
      case 8:
        return Fog();
      case 9:
        return Either(Both(Fog(), shape), Sight());
      case 10:
        return Opposite(Either(Opposite(shape), Opposite(lines)));
      default:
        return Both(shape, lines);
    }
  }

  Formula Stay() { return random_.OneIn(2) ? Ball(12) : Both(Ball(12), Lines()); }

 private:
  static constexpr auto kTouches = oracle::Match::kTouches;
  static constexpr auto kAnchored = oracle::Placement::kAnchored;

  Formula Ball(double radius) {
    const oracle::Point center(maker_.dimensions());
    return Plain(oracle::Sphere{center, radius, kTouches, kAnchored},
                 absl::StrCat("anchored(sphere(", absl::StrJoin(center, ","), "; ", radius, "))"));
  }

  Formula Shape() {
    oracle::Point forward(maker_.dimensions());
    forward[0] = 1;
    switch (random_.Below(7)) {
      case 0:
        return Plain(oracle::Circle{{}, 8.3, {}, kTouches, kAnchored}, "");
      case 1:
        return Plain(oracle::Cone{oracle::Plus({}, forward, -0.3), forward, 1.1, 13.3, kTouches,
                                  oracle::Placement::kTurned},
                     "");
      case 2:
        // One that is far from its anchor.
        return Plain(oracle::Sphere{maker_.Spot(), 7}, "");
      default:
        return Ball(random_.Whole(6, 10));
    }
  }

  Formula Tagged() {
    const oracle::Region test =
        random_.Pick<oracle::Region>({oracle::AnyTag{3}, oracle::SharesTag{3}});
    return Plain(test, ToExpression(test));
  }

  std::pair<core::Unblocked, std::string> Test() {
    const size_t rows = random_.OneIn(3) ? questions_ : 1;
    const bool raised = maker_.dimensions() == 3 && !random_.OneIn(4);
    const bool masked = random_.OneIn(3);
    core::Unblocked test;
    for (size_t row = 0; row < rows; ++row) {
      if (raised) test.eye_height.push_back(random_.Pick({0.0, 1.0, 2.0, 9.0}));
      if (raised) test.target_height.push_back(random_.Pick({-1.0, 0.5, 1.0}));
      if (masked) test.obstacle_mask.push_back(maker_.Mask());
    }
    std::vector<std::string> options;
    if (raised)
      options = {absl::StrCat("eye ", test.eye_height[0]),
                 absl::StrCat("target ", test.target_height[0])};
    if (masked) options.push_back(absl::StrCat("mask ", test.obstacle_mask[0]));
    if (options.empty()) return {test, "unblocked"};
    return {test, rows > 1 ? "" : absl::StrCat("unblocked(", absl::StrJoin(options, "; "), ")")};
  }

  Formula Lines() {
    const auto [test, text] = Test();
    return {{test}, text, [test = test](const Outlook& outlook, bool negated) {
              return LinesFrom(outlook.anchor, test, outlook, negated, false);
            }};
  }

  Formula Sight() {
    auto [test, text] = Test();
    const oracle::Visible sight = {.on_ground = random_.OneIn(3)};
    test.operands = {{core::Visible{sight.on_ground}}};
    return {
        {test},
        text.empty() ? ""
                     : absl::StrCat("visible(", sight.on_ground ? "on_ground; " : "", text, ")"),
        [test = test, sight](const Outlook& outlook, bool negated) {
          return oracle::Region(sight) && LinesFrom(outlook.anchor, test, outlook, negated, false);
        }};
  }

  Formula Fog() {
    const uint64_t group = 1 + random_.Below(2);
    auto [test, text] = Test();
    oracle::SeenBy fog = {{oracle::Group{group}}, random_.OneIn(3)};
    if (random_.OneIn(3)) fog.shares_tag = 3;
    const oracle::Region whole = fog;
    test.operands = {ToCore(Parts{&whole})};
    std::string unclosed = ToExpression(whole);
    unclosed.pop_back();
    return {{test},
            text.empty() ? "" : absl::StrCat(unclosed, "; ", text, ")"),
            [test = test, group, fog](const Outlook& outlook, bool negated) -> oracle::Region {
              oracle::Compound any = {Operator::kOr, {oracle::SeenBy{{oracle::Ids{}}}}};
              for (const auto& [id, entity] : outlook.trial.entities()) {
                if (entity.group != group) continue;
                // A viewer is seen, whatever stands between its eye and its own target point.
                oracle::Region lines = LinesFrom(id, test, outlook, negated, !fog.on_ground);
                auto& listed =
                    std::get<oracle::Ids>((negated ? lines : OperandsOf(lines)->front()).part);
                std::erase(listed.ids, id);
                if (negated) listed.ids.push_back(id);
                const oracle::SeenBy by_one = {{oracle::Ids{{id}}}, fog.on_ground, fog.shares_tag};
                any.operands.push_back(oracle::Region(by_one) && lines);
              }
              return any;
            }};
  }

  LevelMaker& maker_;
  Random& random_;
  const size_t questions_;
};

}  // namespace

Formula RandomFormula(LevelMaker& maker, size_t questions) {
  return FormulaMaker(maker, questions).Whole();
}

Formula RandomStay(LevelMaker& maker, size_t questions) {
  return FormulaMaker(maker, questions).Stay();
}

}  // namespace ambit::test
