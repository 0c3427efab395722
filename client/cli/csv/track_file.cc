#include "client/cli/csv/track_file.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/csv/axis_columns.h"
#include "client/cli/csv/csv_numbers.h"
#include "client/cli/csv/csv_reader.h"
#include "client/cli/csv/csv_text.h"
#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

// What a row's point is part of.
struct Role {
  std::string_view name;
  std::vector<double> core::TrackDefinition::* points;
  // Every so many of its points have widths; 0 if none has.
  size_t width_step;

  bool HasWidths(size_t point) const { return width_step > 0 && point % width_step == 0; }
};

constexpr std::array kRoles = {Role{"center", &core::TrackDefinition::points, 1},
                               Role{"bezier", &core::TrackDefinition::bezier, 3},
                               Role{"racing_line", &core::TrackDefinition::racing_line, 0}};

// The columns that are not axes.
constexpr auto kTrackColumns = std::to_array<std::string_view>(
    {"left", "right", "track", "role", "open", "spacing", "parent", "parent_from", "parent_to"});

bool IsTrackColumn(std::string_view name) {
  return IsAxisColumn(Quantity::kPosition, name) || std::ranges::count(kTrackColumns, name) > 0;
}

// A track whose rows are still being read.
struct Draft {
  core::TrackDefinition track;
  size_t first_line = 0;
  // For the left and the right: the first line that leaves out a width, or 0.
  std::array<size_t, 2> line_without_width = {};
  std::optional<bool> open;
  std::optional<double> spacing;
  std::optional<std::string> parent;
  std::optional<double> parent_from;
  std::optional<double> parent_to;
};

class TrackReader {
 public:
  TrackReader(std::string bytes, const TrackDefaults& defaults, FileContext& context)
      : csv_(std::move(bytes), {IsTrackColumn, "x,y,left,right"}, context), defaults_(defaults) {
    if (csv_.header().Peek("left") || csv_.header().Peek("right")) {
      sides_ = {csv_.Require("left"), csv_.Require("right")};
    } else if (!context.width) {
      csv_.Fail(absl::StrCat(R"(the header has no column "left" or "right")",
                             csv_.header().Advice("left"),
                             ". For a centre line without widths, give --width W"));
    }
  }

  absl::StatusOr<std::vector<core::TrackDefinition>> Read() {
    while (csv_.NextRow()) {
      Draft& draft = DraftOfRow();
      ReadPoint(draft);
      ReadSettings(draft);
    }
    ground_.Finish();
    AMBIT_RETURN_IF_ERROR(csv_.status());
    std::vector<core::TrackDefinition> tracks;
    tracks.reserve(drafts_.size());
    for (Draft& draft : drafts_) tracks.push_back(Finish(draft));
    AMBIT_RETURN_IF_ERROR(csv_.status());
    std::ranges::stable_partition(tracks, &std::string::empty, &core::TrackDefinition::parent);
    return tracks;
  }

 private:
  Draft& DraftOfRow() {
    const std::string name = name_ ? csv_.Text(*name_, core::kMaxNameBytes) : defaults_.name;
    if (name.empty()) csv_.Fail("track: the cell is empty; every row names its track");
    const auto [entry, is_new] = index_of_name_.try_emplace(name, drafts_.size());
    if (is_new) drafts_.push_back({.track = {.name = name}, .first_line = csv_.line()});
    return drafts_[entry->second];
  }

  std::string ReadWord(size_t column) {
    return absl::AsciiStrToLower(csv_.Text(column, core::kMaxNameBytes));
  }

  const Role& ReadRole() {
    if (!csv_.IsFilled(role_)) return kRoles[0];
    const std::string word = ReadWord(*role_);
    for (const Role& role : kRoles) {
      if (role.name == word) return role;
    }
    csv_.Fail(absl::StrCat("role: ", core::Quoted(word), " is not center, bezier or racing_line"));
    return kRoles[0];
  }

  bool ReadOpen() {
    const std::string word = ReadWord(*open_);
    if (word == "true" || word == "yes") return true;
    if (word == "false" || word == "no") return false;
    const absl::StatusOr<int64_t> number = ParseIntegerCell(word, 0, 1);
    if (!number.ok()) {
      csv_.Fail(absl::StrCat("open: ", core::Quoted(word), " is not 1, true, yes, 0, false or no"));
    }
    return number.value_or(0) == 1;
  }

  void ReadPoint(Draft& draft) {
    const Role& role = ReadRole();
    std::vector<double>& points = draft.track.*role.points;
    const bool has_widths = role.HasWidths(points.size() / 2);
    ground_.Read(points);
    if (!has_widths || !sides_) return;
    ReadWidth((*sides_)[0], draft.track.left, draft.line_without_width[0]);
    ReadWidth((*sides_)[1], draft.track.right, draft.line_without_width[1]);
  }

  // The first point's width serves for the whole track if no other point has one.
  void ReadWidth(size_t column, std::vector<double>& widths, size_t& line_without) {
    const bool empty = csv_.IsEmpty(column);
    if (empty) {
      if (line_without == 0) line_without = csv_.line();
    } else if (widths.emplace_back(csv_.Real(column, core::Sign::kAny)) <= 0) {
      csv_.Fail(absl::StrCat(csv_.header().Title(column), ": the width is ",
                             core::RealText(widths.back()), ", but must be above 0"));
    }
    if (line_without != 0 && (!empty || widths.size() > 1))
      FailWithoutWidth(column, line_without, "");
  }

  void FailWithoutWidth(size_t column, size_t line, const char* other_way) {
    csv_.FailAt(line, absl::StrCat(csv_.header().Title(column),
                                   ": the cell is empty; give every point a width, or only the "
                                   "first",
                                   other_way));
  }

  void FinishWidths(Draft& draft) {
    core::TrackDefinition& track = draft.track;
    FileContext& context = csv_.context();
    const bool has_none = track.left.empty() && track.right.empty();
    if (has_none && context.width) {
      track.left = track.right = {*context.width / 2};
      context.width_used = true;
    }
    const size_t side = track.left.empty() ? 0 : 1;
    if ((track.left.empty() || track.right.empty()) && draft.line_without_width[side] != 0) {
      FailWithoutWidth((*sides_)[side], draft.line_without_width[side],
                       has_none ? ", or give --width W" : "");
    }
  }

  void ReadSettings(Draft& draft) {
    const auto settle = [this](OptionalColumn column, auto& setting, auto read) {
      if (!csv_.IsFilled(column)) return;
      const auto value = read(*column);
      if (setting && *setting != value) {
        csv_.Fail(csv_.header().Title(*column) + ": differs from an earlier row of the track");
      }
      setting = value;
    };
    const auto real = [this](size_t column) { return csv_.Real(column, core::Sign::kAny); };
    settle(open_, draft.open, [this](size_t /*column*/) { return ReadOpen(); });
    settle(spacing_, draft.spacing, real);
    settle(parent_, draft.parent,
           [this](size_t column) { return csv_.Text(column, core::kMaxNameBytes); });
    settle(parent_from_, draft.parent_from, real);
    settle(parent_to_, draft.parent_to, real);
  }

  core::TrackDefinition Finish(Draft& draft) {
    FinishWidths(draft);
    core::TrackDefinition& track = draft.track;
    track.open = draft.open.value_or(defaults_.open);
    track.spacing = draft.spacing.value_or(0);
    track.parent = draft.parent.value_or("");
    absl::Status status;
    if (draft.parent_from && draft.parent_to) {
      track.parent_alongs = {*draft.parent_from, *draft.parent_to};
    } else if (draft.parent_from || draft.parent_to) {
      status = absl::InvalidArgumentError("give both parent_from and parent_to, or neither");
    }
    status.Update(core::CheckTrack(track));
    if (!status.ok()) {
      csv_.FailAt(draft.first_line,
                  absl::StrCat("track ", core::Quoted(track.name), ": ", status.message()));
    }
    return std::move(track);
  }

  CsvReader csv_;
  const TrackDefaults& defaults_;
  GroundColumns ground_{csv_};
  std::optional<std::array<size_t, 2>> sides_;  // The columns left and right.
  const OptionalColumn name_ = csv_.Find("track");
  const OptionalColumn role_ = csv_.Find("role");
  const OptionalColumn open_ = csv_.Find("open");
  const OptionalColumn spacing_ = csv_.Find("spacing");
  const OptionalColumn parent_ = csv_.Find("parent");
  const OptionalColumn parent_from_ = csv_.Find("parent_from");
  const OptionalColumn parent_to_ = csv_.Find("parent_to");
  std::vector<Draft> drafts_;
  absl::flat_hash_map<std::string, size_t> index_of_name_;
};

std::string SettingCells(const core::TrackDefinition& track) {
  std::string cells = track.open ? ",1" : ",0";
  core::AppendReal(track.spacing, cells += ',');
  AppendTextCell(track.parent, cells += ',');
  core::AppendRealCells(track.parent_alongs, cells);
  return track.parent_alongs.empty() ? cells + ",," : cells;
}

void AppendTrack(const core::TrackDefinition& track, std::string& text) {
  std::string settings = SettingCells(track);
  for (const Role& role : kRoles) {
    const std::span<const double> points = track.*role.points;
    for (size_t point = 0; point < points.size() / 2; ++point) {
      AppendTextCell(track.name, text);
      text.append(",").append(role.name);
      core::AppendRealCells(points.subspan(2 * point, 2), text);
      for (const std::vector<double>* widths : {&track.left, &track.right}) {
        text += ',';
        if (role.HasWidths(point) && point / role.width_step < widths->size()) {
          core::AppendReal((*widths)[point / role.width_step], text);
        }
      }
      text.append(std::exchange(settings, ",,,,,")).append("\n");
    }
  }
}

}  // namespace

absl::StatusOr<std::vector<core::TrackDefinition>> ParseTrackFile(std::string bytes,
                                                                  const TrackDefaults& defaults,
                                                                  FileContext& context) {
  return TrackReader(std::move(bytes), defaults, context).Read();
}

std::string FormatTrackFile(std::span<const core::TrackDefinition> tracks) {
  std::string text = "track,role,x,y,left,right,open,spacing,parent,parent_from,parent_to\n";
  for (const core::TrackDefinition& track : tracks) AppendTrack(track, text);
  return text;
}

}  // namespace ambit::cli
