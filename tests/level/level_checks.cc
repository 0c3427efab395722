#include "tests/level/level_checks.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>
#include <utility>

#include "tests/oracle/expression.h"

namespace ambit::test {
namespace {

using oracle::Vector;
using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

oracle::Point PointIn(const std::vector<double>& column, size_t row, size_t width) {
  if (column.empty()) return {};
  return {&column.at(row * width), &column.at(row * width) + width};
}

double ValueIn(const std::vector<double>& column, size_t row) {
  return column.empty() ? 0 : column.at(row);
}

std::string TextOf(const oracle::Point& point) {
  std::string text;
  for (const double value : point) text += " " + oracle::ToText(value);
  return text;
}

// How far a contact's point may be out, for a question of this size.
double RoomAt(const HitRow& row, long double size) {
  return 1e-9 * (1 + static_cast<double>(size)) +
         4 * oracle::RoundingAt({row.point.begin(), row.point.end()});
}

AssertionResult IsAsExpected(const HitRow& row, const oracle::Encounters& expected,
                             const oracle::Barriers& barriers, double duration) {
  if (row.is_obstacle == 0 || !expected.contains(row.id))
    return AssertionFailure() << "the oracle has no " << row;
  const oracle::Encounter& met = expected.at(row.id);
  if (!(met.lo * duration <= row.at && row.at <= met.hi * duration))
    return AssertionFailure() << row << " is not within" << TextOf({met.lo, met.hi});
  const auto is_normal = [&](const Vector& normal) {
    return (normal - Vector::Of(row.normal)).Length() <= 1e-9 + 100 * barriers.at(row.id)->blur();
  };
  if (met.normals.empty() || std::ranges::any_of(met.normals, is_normal)) return AssertionSuccess();
  return AssertionFailure() << row << " has the wrong normal";
}

AssertionResult AreHits(const HitRows& rows, const oracle::Encounters& expected,
                        const oracle::Barriers& barriers, VerdictTally& tally,
                        double duration = 1) {
  for (size_t i = 0; i < rows.size(); ++i) {
    if (AssertionResult right = IsAsExpected(rows[i], expected, barriers, duration); !right)
      return right;
    if (i > 0 && std::tie(rows[i - 1].at, rows[i - 1].id) >= std::tie(rows[i].at, rows[i].id))
      return AssertionFailure() << rows[i] << " is out of order";
  }
  bool certain = false;
  for (const auto& [id, met] : expected) {
    const auto count = std::ranges::count(rows, id, &HitRow::id);
    if (count > 1 || (count == 0 && met.certain)) {
      return AssertionFailure() << count << " rows for " << id << ", at"
                                << TextOf({met.lo, met.hi});
    }
    certain |= met.certain;
  }
  ++(expected.empty() ? tally.clear : certain ? tally.met : tally.in_doubt);
  return AssertionSuccess();
}

AssertionResult IsRayAnswer(const HitRows& rows, const oracle::Barriers& barriers,
                            const oracle::Point& from, const oracle::Point& to, bool open,
                            VerdictTally& tally) {
  AssertionResult right =
      AreHits(rows, oracle::MetByRay(barriers, from, to, open), barriers, tally);
  const Vector travel = Vector::Of(to) - Vector::Of(from);
  for (const HitRow& row : rows) {
    const Vector off = Vector::Of(from) + travel * row.at - Vector::Of(row.point);
    if (right && !(off.Length() <= RoomAt(row, travel.Length())))
      right = AssertionFailure() << row << " is off the ray";
  }
  return right ? right : right << ", from" << TextOf(from) << " to" << TextOf(to);
}

// The point is on the surface, and the ball's centre lies along the normal from it.
AssertionResult IsContact(const HitRow& row, const oracle::Barrier& barrier,
                          const oracle::Body& balls, const Vector& travelled) {
  const oracle::Ball& ball = balls.at(row.sphere);
  const double room = RoomAt(row, ball.radius + travelled.Length());
  const Vector center = Vector::Of(row.point) + Vector::Of(row.normal) * (ball.radius - row.depth);
  if (!(std::abs(oracle::SignedDistance(barrier, Vector::Of(row.point), room)) <= room))
    return AssertionFailure() << row << " is off the surface";
  if (!((center - Vector::Of(ball.center) - travelled).Length() <= 4 * room) ||
      !(std::abs(Vector::Of(row.normal).Length() - 1) <= 1e-12)) {
    return AssertionFailure() << row << " does not lead to the centre";
  }
  return AssertionSuccess();
}

AssertionResult IsSweepAnswer(const HitRows& rows, const oracle::Barriers& barriers,
                              const oracle::Body& balls, const Vector& travel, double duration,
                              VerdictTally& tally) {
  AssertionResult right =
      AreHits(rows, oracle::MetBySweep(barriers, balls, travel), barriers, tally, duration);
  for (const HitRow& row : rows) {
    if (right) right = IsContact(row, *barriers.at(row.id), balls, travel * (row.at / duration));
  }
  if (right) return right;
  const oracle::Corner way = travel.Rounded();
  return right << ", for " << balls.size() << " balls, the first of radius " << balls[0].radius
               << " from" << TextOf(balls[0].center) << " by" << TextOf({way.begin(), way.end()});
}

// Whether each contact of a ball has a row, unless a deeper one may hide it.
bool HaveEveryContact(const HitRows& rows, const oracle::Barriers& barriers,
                      const oracle::Ball& ball, double room) {
  const Vector center = Vector::Of(ball.center);
  std::vector<Vector> all;
  for (const auto& [id, barrier] : barriers) {
    if (oracle::SignedDistance(*barrier, center, room) <= room) return true;
    for (const Vector& point : oracle::NearestPoints(*barrier, center, ball.radius - room))
      all.push_back(point);
  }
  return std::ranges::all_of(all, [&](const Vector& point) {
    const auto hides = [&](const Vector& deeper) {
      return deeper.Length() < point.Length() - room &&
             (point - deeper).Dot(deeper.Unit()) >= -1e-4;
    };
    const auto is_row = [&](const HitRow& row) {
      return row.depth >= ball.radius - point.Length() - room &&
             (Vector::Of(row.point) - center - point).Dot(Vector::Of(row.normal)) >= -1e-4;
    };
    return std::ranges::any_of(all, hides) || std::ranges::any_of(rows, is_row);
  });
}

AssertionResult AreContacts(const HitRows& rows, const oracle::Barriers& barriers,
                            const oracle::Body& balls, VerdictTally& tally) {
  const auto behind = [](const HitRow& row, const Vector& point) {
    return (Vector::Of(row.point) - point).Dot(Vector::Of(row.normal));
  };
  for (size_t i = 0; i < rows.size(); ++i) {
    const HitRow& row = rows[i];
    if (!barriers.contains(row.id)) return AssertionFailure() << row << " does not count";
    if (AssertionResult right = IsContact(row, *barriers.at(row.id), balls, {}); !right)
      return right;
    if (i > 0 && row.depth > rows[i - 1].depth) return AssertionFailure() << row << " comes late";
    for (size_t j = 0; j < i; ++j) {
      if (rows[j].sphere == row.sphere && behind(rows[j], Vector::Of(row.point)) >= 0)
        return AssertionFailure() << row << " is hidden by " << rows[j];
    }
  }
  double deepest = -1;
  const double room = 1e-8 + 8 * oracle::RoundingAt(balls[0].center);
  for (const oracle::Ball& ball : balls) {
    const Vector center = Vector::Of(ball.center);
    for (const auto& [id, barrier] : barriers) {
      const double distance = oracle::SignedDistance(*barrier, center, ball.radius + 1);
      deepest = std::max(deepest, ball.radius - distance);
    }
  }
  if (balls.size() == 1 && rows.size() < 16 && !HaveEveryContact(rows, barriers, balls[0], room))
    return AssertionFailure() << "a contact has no row";
  ++(deepest >= 0 ? tally.met : tally.clear);
  if (rows.empty() ? deepest < room : std::abs(rows[0].depth - deepest) <= room)
    return AssertionSuccess();
  return AssertionFailure() << "the greatest depth is " << deepest;
}

}  // namespace

void Extend(std::vector<double>& column, const oracle::Point& point) {
  column.insert(column.end(), point.begin(), point.end());
}

core::Query OfLevel(core::Collision collision, size_t questions) {
  core::Query query = {.questions = questions, .collision = std::move(collision)};
  if (!std::holds_alternative<core::Ground>(query.collision) &&
      !std::holds_alternative<core::ObstacleContacts>(query.collision)) {
    query.region = {core::AnyOf{}};
  }
  return query;
}

oracle::Barriers BarriersFor(const LevelTrial& trial, const oracle::Level& level,
                             const core::Query& query, size_t question) {
  oracle::Meeting meeting;
  if (!query.obstacle_mask.empty()) meeting.mask = query.obstacle_mask.at(question);
  if (!query.anchors.empty()) {
    meeting.anchor = query.anchors.at(question);
    meeting.phase = trial.entities().at(*meeting.anchor).phase;
  }
  if (const auto* line = std::get_if<core::LineOfSight>(&query.collision))
    meeting.target = line->targets.at(question);
  return level.Met(meeting);
}

oracle::Body BallsOf(const oracle::Entity& entity, const oracle::Body& body) {
  if (entity.body.empty()) return {{entity.position, entity.radius}};
  oracle::Body balls = body;
  for (oracle::Ball& ball : balls)
    ball.center = oracle::Plus(entity.position, oracle::Turn(entity.orientation, ball.center));
  return balls;
}

void CheckCasts(LevelTrial& trial, const oracle::Level& level, core::Query query,
                VerdictTally& tally, const oracle::Body& body) {
  query.fields.contacts = true;
  const std::vector<HitRows> answers = trial.AskEveryWay(query);
  const auto& cast = std::get<core::Cast>(query.collision);
  const size_t width = trial.settings().dimensions;
  for (size_t i = 0; i < query.questions; ++i) {
    const oracle::Barriers barriers = BarriersFor(trial, level, query, i);
    const oracle::Point to = PointIn(cast.to, i, width);
    const oracle::Entity moved = {.position = PointIn(cast.from, i, width),
                                  .radius = ValueIn(cast.radius, i),
                                  .orientation = PointIn(cast.orientation, i, 4),
                                  .body = cast.body};
    ASSERT_TRUE(moved.radius == 0 && cast.body.empty()
                    ? IsRayAnswer(answers[i], barriers, moved.position, to, false, tally)
                    : IsSweepAnswer(answers[i], barriers, BallsOf(moved, body),
                                    Vector::Of(to) - Vector::Of(moved.position), 1, tally))
        << "cast " << i;
  }
}

void CheckLines(LevelTrial& trial, core::Query query, VerdictTally& tally) {
  query.fields.contacts = true;
  const std::vector<HitRows> answers = trial.AskEveryWay(query);
  const auto& line = std::get<core::LineOfSight>(query.collision);
  const auto raised = [&trial](oracle::Id id, double height) {
    oracle::Point point = trial.entities().at(id).position;
    if (height != 0) point[oracle::HeightAxis(trial.settings().ground)] += height;
    return point;
  };
  for (size_t i = 0; i < query.questions; ++i) {
    ASSERT_TRUE(IsRayAnswer(answers[i], BarriersFor(trial, trial.level(), query, i),
                            raised(query.anchors[i], ValueIn(line.eye_height, i)),
                            raised(line.targets[i], ValueIn(line.target_height, i)), true, tally))
        << "line " << i;
  }
}

void CheckCourses(LevelTrial& trial, core::Query query, VerdictTally& tally,
                  const oracle::Body& body) {
  query.fields.contacts = true;
  const std::vector<HitRows> answers = trial.AskEveryWay(query);
  const auto& course = std::get<core::Course>(query.collision);
  for (size_t i = 0; i < query.questions; ++i) {
    const Vector velocity = Vector::Of(PointIn(course.velocity, i, trial.settings().dimensions));
    ASSERT_TRUE(IsSweepAnswer(answers[i], BarriersFor(trial, trial.level(), query, i),
                              BallsOf(trial.entities().at(query.anchors[i]), body),
                              velocity * course.seconds[i], course.seconds[i], tally))
        << "course " << i;
  }
}

void CheckGround(LevelTrial& trial, const oracle::Level& level, const core::Query& query,
                 VerdictTally& tally) {
  const std::vector<HitRows> answers = trial.AskEveryWay(query);
  const auto& ground = std::get<core::Ground>(query.collision);
  const int up = oracle::HeightAxis(trial.settings().ground);
  for (size_t i = 0; i < query.questions; ++i) {
    oracle::Point point = PointIn(ground.point, i, 3);
    point[up] += ValueIn(ground.step, i);
    const oracle::Barriers barriers = BarriersFor(trial, level, query, i);
    const oracle::Encounters expected = oracle::GroundBelow(barriers, point, up);
    ++(expected.empty() ? tally.clear : tally.met);
    ASSERT_EQ(answers[i].size(), expected.empty() ? 0 : 1) << "ground below" << TextOf(point);
    if (expected.empty()) continue;
    ASSERT_TRUE(IsAsExpected(answers[i][0], expected, barriers, 1))
        << "ground below" << TextOf(point);
  }
}

void CheckContacts(LevelTrial& trial, const core::Query& query, VerdictTally& tally,
                   const oracle::Body& body) {
  const std::vector<HitRows> answers = trial.AskEveryWay(query);
  for (size_t i = 0; i < query.questions; ++i) {
    const oracle::Entity& entity = trial.entities().at(query.anchors[i]);
    ASSERT_TRUE(AreContacts(answers[i], BarriersFor(trial, trial.level(), query, i),
                            BallsOf(entity, body), tally))
        << "contacts of radius " << entity.radius << " at" << TextOf(entity.position) << ": "
        << ::testing::PrintToString(answers[i]);
  }
}

}  // namespace ambit::test
