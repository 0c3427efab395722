#include "tests/support/race_oracle.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <vector>

#include "tests/support/track_shapes.h"

namespace ambit::test::race {
namespace {

constexpr double kRounding = 1e-7;
constexpr double kRoadLength = 500;
constexpr double kPitTurns = 0.08;

std::string FamilyOf(const std::string& track) { return track == "pit" ? "ring" : track; }

double OffsetAt(const std::string& track, double along, double cross) {
  if (track == "pit") return 3 * cross;
  if (track == "ring") return cross * (cross < 0 ? 5 : 10);
  const double part = std::clamp(along / kRoadLength, 0.0, 1.0);
  return cross * (cross < 0 ? 4 + 4 * part : 6 - 3 * part);
}

// How a family of tracks measures `along`.
struct Course {
  Course(const Paddock& paddock, const std::string& track)
      : closed(track != "road"), length(closed ? paddock.ring_length : kRoadLength) {}

  // On a circuit, within [0, length).
  double Forward(double gap) const {
    return closed ? gap - length * std::floor(gap / length) : gap;
  }
  double Shorter(double gap) const { return closed ? Forward(gap + length / 2) - length / 2 : gap; }

  bool closed;
  double length;
};

bool InRange(const Paddock& paddock, const Range& range, const Vehicle& vehicle,
             const Vehicle* anchor, double margin, int lean) {
  const std::string& track = range.track.empty() ? anchor->track : range.track;
  if (vehicle.track.empty() || FamilyOf(vehicle.track) != FamilyOf(track)) return false;
  if (!range.whole_family && vehicle.track != track) return false;
  if (range.anchored && FamilyOf(anchor->track) != FamilyOf(track)) return false;

  const int sign = range.match == Match::kTouches ? 1 : range.match == Match::kInside ? -1 : 0;
  const double reach = sign * vehicle.entity.radius + margin + lean * kRounding;
  if (!range.cross.empty() &&
      (vehicle.offset < OffsetAt(vehicle.track, vehicle.along, range.cross[0]) - reach ||
       vehicle.offset > OffsetAt(vehicle.track, vehicle.along, range.cross[1]) + reach)) {
    return false;
  }
  const Course course(paddock, track);
  Reals ends = range.alongs;
  for (const int32_t distance : range.distances) ends.push_back(distance * course.length / kLap);
  if (ends.empty() || (course.closed && ends[1] - ends[0] >= course.length)) return true;
  const double half = course.Forward(ends[1] - ends[0]) / 2;
  const double middle = (range.anchored ? anchor->along : 0) + ends[0] + half;
  return half >= 0 && std::abs(course.Shorter(vehicle.along - middle)) <= half + reach;
}

class Judge {
 public:
  Judge(const Paddock& paddock, const Query& query, size_t question)
      : paddock_(paddock), query_(query), question_(question) {}

  Answer Run() {
    if (!query_.anchors.empty()) {
      anchor_id_ = query_.anchors[question_];
      if (!paddock_.vehicles.contains(anchor_id_)) return {Code::kNotFound};
      anchor_ = &paddock_.vehicles.at(anchor_id_);
      if (anchor_->track.empty()) return {Code::kFailedPrecondition};
    }
    Answer answer = std::visit([this](const auto& race) { return Ask(race); }, query_.race);
    answer.count = std::min<size_t>(answer.rows.size(), query_.limit.value_or(UINT32_MAX));
    answer.rows.resize(query_.count_only ? 0 : answer.count);
    return answer;
  }

 private:
  template <typename T>
  T Value(const std::vector<T>& column, T otherwise = 0) const {
    return column.empty() ? otherwise : column[column.size() == 1 ? 0 : question_];
  }

  bool Counts(const Vehicle& vehicle) const {
    return !query_.region || paddock_.Selects(*query_.region, vehicle, anchor_, 0, 1);
  }

  bool IsRival(Id id, const Vehicle& vehicle, bool whole_family) const {
    const uint32_t phase = vehicle.entity.phase;
    return id != anchor_id_ &&
           (whole_family ? FamilyOf(vehicle.track) == FamilyOf(anchor_->track)
                         : vehicle.track == anchor_->track) &&
           (phase == 0 || anchor_->entity.phase == 0 || phase == anchor_->entity.phase) &&
           Counts(vehicle);
  }

  Row RowAt(Id id, double gap) const {
    const double step = Course(paddock_, anchor_->track).length / kLap;
    const double steps =
        std::floor((anchor_->along + gap) / step) - std::floor(anchor_->along / step);
    return {.id = id, .gap = gap, .gap_distance = static_cast<int32_t>(steps)};
  }

  // The track that is `ahead` of a vehicle.
  std::string TrackAhead(const Vehicle& vehicle, double ahead) const {
    const double turns = (paddock_.FromTheLine(vehicle.along) + ahead) / paddock_.ring_length;
    return vehicle.track == "pit" && std::abs(turns) > kPitTurns ? "ring" : vehicle.track;
  }

  template <typename Other>
  Answer Ask(const Other& /*unjudged*/) const {
    return {Code::kInvalid};
  }

  Answer Ask(const Standings& standings) const {
    Answer answer;
    for (const auto& [id, vehicle] : paddock_.vehicles) {
      if (FamilyOf(vehicle.track) != FamilyOf(standings.track) || !Counts(vehicle)) continue;
      answer.rows.push_back({.id = id, .along = vehicle.along});
    }
    std::ranges::stable_sort(answer.rows, std::greater(), &Row::along);
    return answer;
  }

  Answer Ask(const Gap& gap) const {
    const Id id = Value(gap.others);
    if (!paddock_.vehicles.contains(id)) return {Code::kNotFound};
    const Vehicle& other = paddock_.vehicles.at(id);
    if (FamilyOf(other.track) != FamilyOf(anchor_->track)) return {Code::kFailedPrecondition};
    if (!Counts(other)) return {};
    const Course course(paddock_, other.track);
    const Row row = RowAt(id, course.Shorter(other.along - anchor_->along));
    const bool half_a_lap = course.closed && row.gap_distance == kLap / 2;
    return {.rows = {half_a_lap ? RowAt(id, row.gap - course.length) : row}};
  }

  Answer Ask(const Neighbors& neighbors) const {
    const Course course(paddock_, anchor_->track);
    const double way = neighbors.behind ? -1 : 1;
    Answer answer;
    for (const auto& [id, vehicle] : paddock_.vehicles) {
      if (!IsRival(id, vehicle, neighbors.whole_family)) continue;
      double gap = course.Forward(way * (vehicle.along - anchor_->along));
      if (gap == 0 && (id < anchor_id_) == neighbors.behind)
        gap = course.closed ? course.length : -1;
      if (gap < 0 || gap > Value(neighbors.max_gap, std::numeric_limits<double>::max())) continue;
      answer.rows.push_back(RowAt(id, way * gap));
    }
    std::ranges::sort(answer.rows, {}, [&](const Row& row) {
      return std::tuple(way * row.gap, neighbors.behind ? row.id : ~row.id);
    });
    return answer;
  }

  Answer Ask(const Overtake& overtake) const {
    Answer answer = Ask(Neighbors{false, overtake.max_gap});
    if (answer.rows.empty()) return answer;
    answer.rows.resize(1);
    Row& row = answer.rows[0];
    const Vehicle& ahead = paddock_.vehicles.at(row.id);
    const Course course(paddock_, ahead.track);
    for (const int side : {0, 1}) {
      const double way = side == 0 ? -1 : 1;
      double width =
          way * (OffsetAt(ahead.track, ahead.along, way) - ahead.offset) - ahead.entity.radius;
      for (const auto& [id, other] : paddock_.vehicles) {
        const double radii = ahead.entity.radius + other.entity.radius;
        const double beside = way * (other.offset - ahead.offset);
        if (id != row.id && beside >= 0 &&
            std::abs(course.Shorter(other.along - ahead.along)) <=
                radii + Value(overtake.clearance) &&
            IsRival(id, other, false)) {
          width = std::min(width, beside - radii);
        }
      }
      row.free_widths[side] = std::max(width, 0.0);
      const double lead = Value(overtake.lead);
      row.steering_points[side] =
          paddock_.SpotAt(TrackAhead(ahead, lead), ahead.along + lead,
                          ahead.offset + way * (ahead.entity.radius + row.free_widths[side] / 2));
    }
    return answer;
  }

  Answer Ask(const Steer& steer) const {
    const double step = Course(paddock_, anchor_->track).length / kLap;
    const double ahead = Value(steer.ahead, Value(steer.ahead_distances) * step);
    const std::string track = TrackAhead(*anchor_, ahead);
    const double along = anchor_->along + ahead;
    const Spot point = paddock_.SpotAt(track, along, OffsetAt(track, along, Value(steer.cross)));
    return {.rows = {{.id = anchor_id_, .ground_point = point}}};
  }

  const Paddock& paddock_;
  const Query& query_;
  const size_t question_;
  Id anchor_id_ = 0;
  const Vehicle* anchor_ = nullptr;
};

}  // namespace

Spot Paddock::SpotAt(const std::string& track, double along, double offset) const {
  if (track == "road") return {along, 300 - offset};
  return Polar((track == "pit" ? 120 : 100) + offset, along / ring_length);
}

double Paddock::FromTheLine(double along) const { return std::remainder(along, ring_length); }

bool Paddock::Selects(const Region& region, const Vehicle& vehicle, const Vehicle* anchor,
                      double margin, int lean) const {
  const oracle::Cases selects = {
      [&](const Compound& compound) {
        if (compound.op == oracle::Operator::kNot) {
          return !Selects(compound.operands[0], vehicle, anchor, -margin, -lean);
        }
        const auto holds = [&](const Region& operand) {
          return Selects(operand, vehicle, anchor, margin, lean);
        };
        return compound.op == oracle::Operator::kAnd
                   ? std::ranges::all_of(compound.operands, holds)
                   : std::ranges::any_of(compound.operands, holds);
      },
      [&](const Range& range) { return InRange(*this, range, vehicle, anchor, margin, lean); },
      [&](oracle::Sphere sphere) {
        sphere.radius += margin;
        return oracle::Selects(sphere, vehicle.entity, 1);
      },
      [&](const oracle::Box& box) { return oracle::Selects(box, vehicle.entity, 1); },
      [&](oracle::AnyTag tag) { return (vehicle.entity.tags & tag.mask) != 0; },
  };
  return std::visit(selects, region.part);
}

Answer Paddock::AnswerTo(const Query& query, size_t question) const {
  return Judge(*this, query, question).Run();
}

}  // namespace ambit::test::race
