#include "tests/oracle/race_oracle.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <tuple>
#include <vector>

#include "tests/generators/track_shapes.h"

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
  Course(const RaceOracle& oracle, const std::string& track)
      : closed(track != "road"), length(closed ? oracle.ring_length : kRoadLength) {}

  // On a circuit, within [0, length).
  double Forward(double gap) const {
    return closed ? gap - length * std::floor(gap / length) : gap;
  }
  double Shorter(double gap) const { return closed ? Forward(gap + length / 2) - length / 2 : gap; }

  bool closed;
  double length;
};

bool InRange(const RaceOracle& oracle, const Range& range, const Vehicle& vehicle,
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
  const Course course(oracle, track);
  Reals ends = range.alongs;
  for (const int32_t distance : range.distances) ends.push_back(distance * course.length / kLap);
  if (ends.empty() || (course.closed && ends[1] - ends[0] >= course.length)) return true;
  const double half = course.Forward(ends[1] - ends[0]) / 2;
  const double middle = (range.anchored ? anchor->along : 0) + ends[0] + half;
  return half >= 0 && std::abs(course.Shorter(vehicle.along - middle)) <= half + reach;
}

class Judge {
 public:
  Judge(const RaceOracle& oracle, const Query& query, size_t question)
      : oracle_(oracle), query_(query), question_(question) {}

  Answer Run() {
    if (!query_.anchors.empty()) {
      anchor_id_ = query_.anchors[question_];
      if (!oracle_.vehicles.contains(anchor_id_)) return {Code::kNotFound};
      anchor_ = &oracle_.vehicles.at(anchor_id_);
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
    return !query_.region || oracle_.Selects(*query_.region, vehicle, anchor_, 0, 1);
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
    const double step = Course(oracle_, anchor_->track).length / kLap;
    const double steps =
        std::floor((anchor_->along + gap) / step) - std::floor(anchor_->along / step);
    return {.id = id, .gap = gap, .gap_distance = static_cast<int32_t>(steps)};
  }

  bool Covers(const std::string& track, double along) const {
    if (track == "road") return along >= 0 && along <= kRoadLength;
    return track == "ring" ||
           std::abs(oracle_.FromTheLine(along)) <= kPitTurns * oracle_.ring_length;
  }
  std::string TrackAt(const std::string& track, double along) const {
    return Covers(track, along) ? track : FamilyOf(track);
  }

  // The rivals that reach onto the surface of the anchor's track, with offsets from that track.
  std::map<Id, Vehicle> RivalsOnSurface() const {
    const std::string& track = anchor_->track;
    std::map<Id, Vehicle> rivals;
    for (auto [id, other] : oracle_.vehicles) {
      if (!IsRival(id, other, true)) continue;
      if (other.track != track) {
        if (!Covers(track, other.along)) continue;
        other.offset += track == "ring" ? 20 : -20;
      }
      if (other.offset + other.entity.radius >= OffsetAt(track, other.along, -1) &&
          other.offset - other.entity.radius <= OffsetAt(track, other.along, 1)) {
        rivals[id] = other;
      }
    }
    return rivals;
  }

  bool InLineWithAnchor(const Vehicle& other) const {
    return std::abs(other.offset - anchor_->offset) <= other.entity.radius + anchor_->entity.radius;
  }

  std::optional<Row> FindAhead(const std::map<Id, Vehicle>& rivals, const Reals& max_gap) const {
    const std::string& track = anchor_->track;
    std::optional<Row> ahead;
    for (const Row& row : Ask(Neighbors{false, max_gap, true}).rows) {
      if (ahead || !rivals.contains(row.id)) continue;
      const Vehicle& other = rivals.at(row.id);
      if (other.track == track ? Covers(track, other.along) || !Covers(track, anchor_->along)
                               : InLineWithAnchor(other)) {
        ahead = row;
      }
    }
    return ahead;
  }

  template <typename Other>
  Answer Ask(const Other& /*unjudged*/) const {
    return {Code::kInvalid};
  }

  Answer Ask(const Standings& standings) const {
    Answer answer;
    for (const auto& [id, vehicle] : oracle_.vehicles) {
      if (FamilyOf(vehicle.track) != FamilyOf(standings.track) || !Counts(vehicle)) continue;
      answer.rows.push_back({.id = id, .along = vehicle.along});
    }
    std::ranges::stable_sort(answer.rows, std::greater(), &Row::along);
    return answer;
  }

  Answer Ask(const Gap& gap) const {
    const Id id = Value(gap.others);
    if (!oracle_.vehicles.contains(id)) return {Code::kNotFound};
    const Vehicle& other = oracle_.vehicles.at(id);
    if (FamilyOf(other.track) != FamilyOf(anchor_->track)) return {Code::kFailedPrecondition};
    if (!Counts(other)) return {};
    const Course course(oracle_, other.track);
    const Row row = RowAt(id, course.Shorter(other.along - anchor_->along));
    const bool half_a_lap = course.closed && row.gap_distance == kLap / 2;
    return {.rows = {half_a_lap ? RowAt(id, row.gap - course.length) : row}};
  }

  Answer Ask(const Neighbors& neighbors) const {
    const Course course(oracle_, anchor_->track);
    const double way = neighbors.behind ? -1 : 1;
    Answer answer;
    for (const auto& [id, vehicle] : oracle_.vehicles) {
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
    std::map<Id, Vehicle> rivals = RivalsOnSurface();
    std::optional<Row> row = FindAhead(rivals, overtake.max_gap);
    if (!row) return {};
    const Vehicle ahead = rivals.extract(row->id).mapped();
    const std::string& track = anchor_->track;
    const Course course(oracle_, track);
    const double clearance = Value(overtake.clearance);
    const auto spacing = [&](const Vehicle& a, const Vehicle& b) {
      return std::abs(course.Shorter(a.along - b.along)) - a.entity.radius - b.entity.radius;
    };
    double along = ahead.along + Value(overtake.lead);
    if (track == "road" && Covers(track, ahead.along)) along = std::clamp(along, 0.0, kRoadLength);
    const std::string aimed_at = TrackAt(track, along);

    for (const int side : {0, 1}) {
      // Offsets times `way` grow outward, away from the vehicle ahead.
      const double way = side == 0 ? -1 : 1;
      const double flank = way * ahead.offset + ahead.entity.radius;
      double inner = std::max(flank, way * OffsetAt(track, ahead.along, -way));
      double outer = way * OffsetAt(track, ahead.along, way);
      for (const auto& [id, other] : rivals) {
        const double gap = course.Forward(other.along - anchor_->along);
        const bool by_ahead = spacing(other, ahead) <= clearance ||
                              (other.track != track && gap >= 0 && gap < row->gap);
        const bool by_anchor =
            (spacing(other, *anchor_) < 0 && other.offset != anchor_->offset) ||
            (!by_ahead && spacing(other, *anchor_) <= clearance && !InLineWithAnchor(other));
        const double at = way * other.offset;
        if (by_anchor && at < way * anchor_->offset) {
          inner = std::max(inner, at + other.entity.radius);
        } else if (by_anchor || (by_ahead && at >= way * ahead.offset)) {
          outer = std::min(outer, at - other.entity.radius);
        }
      }
      row->free_widths[side] = std::max(outer - inner, 0.0);
      const double offset = way * (outer > inner ? (inner + outer) / 2 : flank);
      row->steering_points[side] = oracle_.SpotAt(
          aimed_at, along,
          std::clamp(offset, OffsetAt(aimed_at, along, -1), OffsetAt(aimed_at, along, 1)));
    }
    return {.rows = {*row}};
  }

  Answer Ask(const Steer& steer) const {
    const std::string& toward = steer.track.empty() ? anchor_->track : steer.track;
    if (FamilyOf(toward) != FamilyOf(anchor_->track)) return {Code::kFailedPrecondition};
    const double step = Course(oracle_, anchor_->track).length / kLap;
    const double along = anchor_->along + Value(steer.ahead, Value(steer.ahead_distances) * step);
    const std::string track = TrackAt(toward, along);
    const Spot point = oracle_.SpotAt(track, along, OffsetAt(track, along, Value(steer.cross)));
    return {.rows = {{.id = anchor_id_, .ground_point = point}}};
  }

  const RaceOracle& oracle_;
  const Query& query_;
  const size_t question_;
  Id anchor_id_ = 0;
  const Vehicle* anchor_ = nullptr;
};

}  // namespace

Spot RaceOracle::SpotAt(const std::string& track, double along, double offset) const {
  if (track == "road") return {along, 300 - offset};
  return Polar((track == "pit" ? 120 : 100) + offset, along / ring_length);
}

double RaceOracle::FromTheLine(double along) const { return std::remainder(along, ring_length); }

bool RaceOracle::Selects(const Region& region, const Vehicle& vehicle, const Vehicle* anchor,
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

Answer RaceOracle::AnswerTo(const Query& query, size_t question) const {
  return Judge(*this, query, question).Run();
}

}  // namespace ambit::test::race
