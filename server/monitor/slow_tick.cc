#include "server/monitor/slow_tick.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/base/numbers.h"
#include "core/base/quoting.h"
#include "server/monitor/counts.h"
#include "server/monitor/log.h"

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
    if (!full()) std::visit([&](const auto& part) { WriteInManner(region, part); }, region.part);
  }

  template <typename Part>
  void WriteInManner(const core::Region& region, const Part& part) {
    size_t depth = 0;
    if constexpr (requires { part.placement; }) {
      const auto wrap = [&](const char* name) {
        text_.append(name) += '(';
        ++depth;
      };
      if (part.match == core::Match::kCenter) wrap("center");
      if (part.match == core::Match::kInside) wrap("inside");
      if (part.placement == core::Placement::kTurned) wrap("turned");
      if (part.placement == core::Placement::kAnchored && !AroundOf(region)) wrap("anchored");
    }
    if constexpr (requires { this->WritePart(part); }) {
      WritePart(part);
    } else if (const core::Sphere* around = AroundOf(region)) {
      WriteOne("around(", around->radius, 1);
    } else {
      WriteForm(region);
    }
    text_.append(depth, ')');
  }

  // Null unless the region is a sphere about its anchor.
  static const core::Sphere* AroundOf(const core::Region& region) {
    const auto* sphere = std::get_if<core::Sphere>(&region.part);
    const bool around =
        sphere && sphere->placement == core::Placement::kAnchored && sphere->center.empty();
    return around ? sphere : nullptr;
  }

  void WriteOperand(const core::Region& operand) {
    const bool joined = core::Is<core::AllOf, core::AnyOf>(operand) && !OperandsOf(operand).empty();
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

  // The first question's values of a column. One that may be left out is named by a word.
  template <typename Number>
  void Arguments(const core::Field& field, const std::vector<Number>& column) {
    const size_t width = field.Width(dimensions_);
    if (field.rows == core::Rows::kList) {
      for (size_t i = 0; i < column.size() && !full(); i += width) Argument(column, width, "", i);
    } else if (field.rows != core::Rows::kEachOrNone) {
      Argument(column, width);
    } else if (!column.empty()) {
      std::string word = absl::StrCat(field.name, " ");
      if (field.holds == core::Holds::kPair) word.erase(word.size() - 2, 1);  // In the singular.
      Argument(column, width, field.holds == core::Holds::kOrientation ? "" : word.c_str());
    }
  }

  // A part that is written as its name and its columns.
  void WriteForm(const core::Region& region) {
    const auto* range = std::get_if<core::TrackRange>(&region.part);
    text_.append(range != nullptr ? "track" : core::KindOf(region)) += '(';
    if (range != nullptr && !range->track.empty()) {
      absl::StrAppend(&text_, "\"", absl::StrReplaceAll(range->track, {{"\"", "\"\""}}), "\"");
    }
    core::ForEachColumn(region,
                        [&](const auto& field, const auto& column) { Arguments(field, column); });
    if (range != nullptr && range->whole_family) Argument(range->cross, 0, "family");
    text_ += ')';
  }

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
  void WritePart(const core::Viewers& viewers) {
    for (const core::Region& operand : viewers.operands) Write(operand);
    if (viewers.on_ground) text_ += "; on_ground";
    if (!viewers.shares_tag.empty()) WriteOne("; shares_tag(", viewers.shares_tag, 1);
  }
  void WritePart(const core::Margin& margin) {
    text_ += "margin(";
    for (const core::Region& operand : margin.operands) Write(operand);
    Argument(margin.margin, 1);
    text_ += ')';
  }

  void WriteOne(const char* start, const auto& column, size_t width) {
    text_ += start;
    Argument(column, width);
    text_ += ')';
  }
  template <typename Number>
  void NumberOrAnchor(const char* name, const std::vector<Number>& column) {
    text_.append(name).append("(").append(column.empty() ? "anchor" : std::to_string(column[0]));
    text_ += ')';
  }
  void WritePart(const core::Group& group) { NumberOrAnchor("group", group.group); }
  void WritePart(const core::Phase& phase) {
    NumberOrAnchor(phase.exact ? "exact_phase" : "phase", phase.phase);
  }
  void WritePart(const core::IdLists& lists) {
    WriteOne("ids(", lists.ids, lists.counts.empty() ? lists.ids.size() : lists.counts.front());
  }
  void WritePart(const core::Visible& visible) {
    text_ += visible.on_ground ? "visible(on_ground)" : "visible";
  }
  void WritePart(const core::Unblocked& test) {
    for (const core::Region& sight : test.operands) {
      Write(sight);
      const bool has_arguments = text_.ends_with(')');
      if (has_arguments) text_.pop_back();
      text_ += has_arguments ? "; " : "(";
    }
    text_ += "unblocked(";
    if (!test.eye_height.empty()) Argument(test.eye_height, 1, "eye ");
    if (!test.target_height.empty()) Argument(test.target_height, 1, "target ");
    if (!test.obstacle_mask.empty()) Argument(test.obstacle_mask, 1, "mask ");
    text_.ends_with('(') ? text_.pop_back() : text_.push_back(')');
    text_.append(test.operands.size(), ')');
  }
  void WritePart(const core::AnyPhase& /*any*/) { text_ += "any_phase"; }

  size_t dimensions_;
  std::string text_;
};

double InMilliseconds(TickReport::Duration time) {
  return static_cast<double>(std::chrono::round<std::chrono::microseconds>(time).count()) / 1000;
}

}  // namespace

const char* KindOf(const core::Query& query) {
  const char* kind = query.count_only                                       ? "count"
                     : query.order == core::Order::kDistance && query.limit ? "nearest"
                                                                            : "region";
  core::ForEachField(
      [&](const core::Field& field, const auto& question) {
        if constexpr (requires { question.Get(); }) kind = question.Get() ? field.name : kind;
      },
      query);
  return kind;
}

std::string RegionText(const core::Query& query, int dimensions) {
  return RegionWriter(dimensions).TextOf(query.region);
}

void LogSlowTick(const TickReport& report, int dimensions, uint64_t unlogged) {
  const TickPhase& longest = *std::ranges::max_element(
      kTickPhases, {}, [&report](const TickPhase& phase) { return report.*phase.time; });
  std::vector<LogField> fields = {{"world", report.world},
                                  {"total_ms", InMilliseconds(report.total())},
                                  {"cause", longest.name}};
  std::string cost = longest.work;
  if (const core::Query* query = report.costliest) {
    if (longest.time == &TickReport::queries && report.costliest_time * 2 >= report.queries) {
      cost = absl::StrCat("query ", report.costliest_index);
    }
    fields.insert(fields.end(), {{"query", report.costliest_index},
                                 {"query_ms", InMilliseconds(report.costliest_time)},
                                 {"query_kind", KindOf(*query)},
                                 {"query_questions", query->questions},
                                 {"query_region", RegionText(*query, dimensions)}});
  }
  for (const TickPhase& phase : kTickPhases) {
    fields.emplace_back(phase.log_field, InMilliseconds(report.*phase.time));
  }
  fields.insert(fields.end(), {{"entities", report.entities},
                               {"rows_written", report.rows_written},
                               {"questions", report.questions},
                               {"rows_answered", report.rows_answered},
                               {"events", report.events},
                               {"unlogged", unlogged}});
  Log(spdlog::level::warn, absl::StrCat("slow tick: the largest cost was ", cost), fields);
}

}  // namespace ambit::server
