#include "server/monitor/query_text.h"

#include <array>
#include <type_traits>
#include <variant>
#include <vector>

#include "absl/strings/str_replace.h"
#include "core/base/numbers.h"
#include "core/base/quoting.h"

namespace ambit::server {
namespace {

constexpr size_t kMaxRegionBytes = 200;

// Stops once it has enough, however large the region is.
class RegionWriter {
 public:
  explicit RegionWriter(int dimensions) : dimensions_(dimensions) {}

  std::string TextOf(const core::Region& region) && {
    Write(region);
    if (!full()) return std::move(text_);
    size_t end = kMaxRegionBytes;
    while (core::IsContinuation(text_[end])) --end;
    return text_.substr(0, end).append("...");
  }

 private:
  bool full() const { return text_.size() > kMaxRegionBytes; }

  void Write(const core::Region& region) {
    if (!full()) std::visit([this](const auto& part) { WriteInManner(part); }, region.part);
  }

  template <typename Part>
  void WriteInManner(const Part& part) {
    size_t depth = 0;
    if constexpr (requires { part.placement; }) {
      const auto wrap = [&](const char* name) {
        text_.append(name) += '(';
        ++depth;
      };
      if (part.match == core::Match::kCenter) wrap("center");
      if (part.match == core::Match::kInside) wrap("inside");
      if (part.placement == core::Placement::kTurned) wrap("turned");
      if (part.placement == core::Placement::kAnchored && !IsAround(part)) wrap("anchored");
    }
    WritePart(part);
    text_.append(depth, ')');
  }

  static bool IsAround(const auto& /*part*/) { return false; }
  static bool IsAround(const core::Sphere& sphere) {
    return sphere.placement == core::Placement::kAnchored && sphere.center.empty();
  }

  void WriteOperand(const core::Region& operand) {
    const bool joined =
        !core::OperandsOf(operand).empty() && (std::holds_alternative<core::AllOf>(operand.part) ||
                                               std::holds_alternative<core::AnyOf>(operand.part));
    if (joined) text_ += '(';
    Write(operand);
    if (joined) text_ += ')';
  }

  void Join(const std::vector<core::Region>& operands, const char* word, const char* if_none) {
    if (operands.empty()) text_ += if_none;
    for (size_t i = 0; i < operands.size() && !full(); ++i) {
      if (i > 0) text_ += word;
      WriteOperand(operands[i]);
    }
  }

  // One argument of a form: `width` values of a column, or zeros for one that was left empty.
  template <typename Number>
  void Argument(const std::vector<Number>& column, size_t width, const char* word = "",
                size_t first = 0) {
    text_.append(text_.ends_with('(') ? "" : "; ").append(word);
    for (size_t i = first; i < first + width && !full(); ++i) {
      if (i > first) text_ += ',';
      const Number value = i < column.size() ? column[i] : 0;
      if constexpr (std::is_floating_point_v<Number>) {
        core::AppendReal(value, text_);
      } else {
        text_ += std::to_string(value);
      }
    }
  }

  template <typename Number>
  struct Column {
    const std::vector<Number>& values;
    size_t width = 1;
    const char* word = nullptr;  // Given, even if empty, for an argument that may be left out.
  };
  using Reals = Column<double>;

  template <typename Number>
  void Argument(const Column<Number>& column) {
    if (column.word != nullptr && column.values.empty()) return;
    Argument(column.values, column.width, column.word != nullptr ? column.word : "");
  }

  template <typename... Columns>
  void Form(const char* name, const Columns&... columns) {
    text_.append(name) += '(';
    (Argument(columns), ...);
    text_ += ')';
  }

  Reals Point(const std::vector<double>& column) const { return {column, dimensions_}; }
  static Reals Height(const std::vector<double>& column) { return {column, 2, "height "}; }

  void WritePart(const core::AllOf& all) { Join(all.operands, " and ", "all"); }
  void WritePart(const core::AnyOf& any) { Join(any.operands, " or ", "none"); }
  void WritePart(const core::Not& negation) {
    text_ += "not ";
    for (const core::Region& operand : negation.operands) WriteOperand(operand);
  }
  void WritePart(const core::SeenBy& seen) {
    text_ += "seen_by(";
    for (const core::Region& operand : seen.operands) Write(operand);
    text_ += ')';
  }
  void WritePart(const core::Margin& margin) {
    text_ += "margin(";
    for (const core::Region& operand : margin.operands) Write(operand);
    Argument(margin.margin, 1);
    text_ += ')';
  }

  void WritePart(const core::Sphere& sphere) {
    if (IsAround(sphere)) return Form("around", Reals{sphere.radius});
    Form("sphere", Point(sphere.center), Reals{sphere.radius});
  }
  void WritePart(const core::Box& box) { Form("box", Point(box.lo), Point(box.hi)); }
  void WritePart(const core::Cone& cone) {
    Form("cone", Point(cone.apex), Point(cone.direction), Reals{cone.half_angle},
         Reals{cone.range});
  }
  void WritePart(const core::Capsule& capsule) {
    Form("capsule", Point(capsule.from), Point(capsule.to), Reals{capsule.radius});
  }
  void WritePart(const core::OrientedBox& box) {
    Form("oriented_box", Point(box.center), Point(box.half_extents), Reals{box.orientation, 4, ""});
  }
  void WritePart(const core::Circle& circle) {
    Form("circle", Reals{circle.center, 2}, Reals{circle.radius}, Height(circle.height));
  }
  void WritePart(const core::Sector& sector) {
    Form("sector", Reals{sector.center, 2}, Reals{sector.direction, 2}, Reals{sector.half_angle},
         Reals{sector.radius}, Height(sector.height));
  }
  void WritePart(const core::Polygon& polygon) {
    text_ += "polygon(";
    for (size_t i = 0; i < polygon.corners.size() && !full(); i += 2) {
      Argument(polygon.corners, 2, "", i);
    }
    Argument(Height(polygon.height));
    text_ += ')';
  }
  void WritePart(const core::TrackRange& range) {
    text_ += "track(";
    if (!range.track.empty()) {
      text_.append("\"").append(absl::StrReplaceAll(range.track, {{"\"", "\"\""}})) += '"';
    }
    Argument(Column<int32_t>{range.distances, 2, "distance "});
    Argument(Reals{range.alongs, 2, "along "});
    Argument(Reals{range.cross, 2, "cross "});
    if (range.whole_family) Argument(range.cross, 0, "family");
    text_ += ')';
  }

  template <typename Number>
  void NumberOrAnchor(const char* name, const std::vector<Number>& column) {
    text_.append(name).append("(").append(column.empty() ? "anchor" : std::to_string(column[0]));
    text_ += ')';
  }
  void WritePart(const core::AnyTag& tags) { Form("any_tag", Column<uint64_t>{tags.mask}); }
  void WritePart(const core::AllTags& tags) { Form("all_tags", Column<uint64_t>{tags.mask}); }
  void WritePart(const core::Group& group) { NumberOrAnchor("group", group.group); }
  void WritePart(const core::Phase& phase) {
    NumberOrAnchor(phase.exact ? "exact_phase" : "phase", phase.phase);
  }
  void WritePart(const core::IdLists& lists) {
    const size_t count = lists.counts.empty() ? lists.ids.size() : lists.counts.front();
    Form("ids", Column<core::EntityId>{lists.ids, count});
  }
  void WritePart(const core::Visible& /*visible*/) { text_ += "visible"; }
  void WritePart(const core::AnyPhase& /*any*/) { text_ += "any_phase"; }
  // The engine refuses a query that has either of these two.
  void WritePart(const core::Expression& /*part*/) {}
  void WritePart(const core::NoKind& /*part*/) {}

  size_t dimensions_;
  std::string text_;
};

}  // namespace

const char* KindOf(const core::Query& query) {
  constexpr std::array kCollisions = {"",    "cast",  "line_of_sight", "course",
                                      "fit", "touch", "pairs"};
  constexpr std::array kRaces = {"",    "project",   "locate",   "standings",
                                 "gap", "neighbors", "overtake", "steer"};
  static_assert(kCollisions.size() == std::variant_size_v<core::Collision>);
  static_assert(kRaces.size() == std::variant_size_v<core::Race>);
  if (query.collision.index() != 0) return kCollisions[query.collision.index()];
  if (query.race.index() != 0) return kRaces[query.race.index()];
  if (query.count_only) return "count";
  return query.order == core::Order::kDistance && query.limit ? "nearest" : "region";
}

std::string RegionText(const core::Query& query, int dimensions) {
  return RegionWriter(dimensions).TextOf(query.region);
}

}  // namespace ambit::server
