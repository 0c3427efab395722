#include "server/view/encoding.h"

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/base/checks.h"
#include "core/base/quoting.h"

namespace ambit::server {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(core::Speck) == 6 && sizeof(core::GridCell) == 10);

template <typename Values>
std::string_view BytesOf(const Values& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(*values.data())};
}

// `encode` gives the JSON of one value.
template <typename Values, typename Encode>
std::string JsonArray(const Values& values, Encode encode) {
  const auto append = [&](std::string* out, const auto& value) { *out += encode(value); };
  return absl::StrCat("[", absl::StrJoin(values.begin(), values.end(), ",", append), "]");
}

std::string PortraitJson(const std::optional<core::Portrait>& portrait) {
  if (!portrait) return "null";
  const auto& [center, reach] = portrait->bound;
  return absl::StrCat(R"({"id":")", portrait->id, R"(","tags":")", portrait->tags,
                      R"(","position":)", JsonArray(portrait->position, core::RealText),
                      R"(,"radius":)", core::RealText(portrait->radius), R"(,"bound":)",
                      JsonArray(std::array{center.x, center.y, reach}, core::RealText), "}");
}

std::string TrackJson(const core::TrackOutline& track) {
  return absl::StrCat(R"({"name":)", core::JsonQuoted(track.name), R"(,"points":)",
                      track.edges.size(), "}");
}

void AppendPoints(std::span<const core::Xy> points, std::vector<double>& values) {
  for (const auto [x, y] : points) values.insert(values.end(), {x, y});
}

std::vector<double> OutlineValues(std::span<const core::Outline> outlines) {
  std::vector<double> values;
  for (const core::Outline& outline : outlines) {
    values.push_back(outline.excluded ? 1 : 0);
    const auto [lo, hi] = outline.extent;
    if (outline.kind == core::Outline::Kind::kCircle) {
      const auto [x, y] = outline.extent.center();
      values.insert(values.end(), {0, x, y, outline.extent.width() / 2});
    } else if (outline.kind == core::Outline::Kind::kRectangle) {
      values.insert(values.end(), {4, lo.x, lo.y, hi.x, lo.y, hi.x, hi.y, lo.x, hi.y});
    } else {
      values.push_back(static_cast<double>(outline.corners.size()));
      AppendPoints(outline.corners, values);
    }
  }
  return values;
}

std::vector<double> BlotValues(std::span<const core::Blot> blots) {
  std::vector<double> values;
  for (const auto& [disc, style] : blots) {
    values.insert(values.end(),
                  {disc.center.x, disc.center.y, disc.radius, static_cast<double>(style)});
  }
  return values;
}

}  // namespace

std::string EncodeWorldList(const core::Registry& worlds) {
  return JsonArray(worlds.List(), [](const auto& entry) {
    const core::WorldSettings& settings = entry.second->settings();
    return absl::StrCat(R"({"name":)", core::JsonQuoted(entry.first), R"(,"epoch":")",
                        entry.second->epoch(), R"(","dimensions":)", settings.dimensions,
                        R"(,"ground":[)", absl::StrJoin(settings.ground_axes, ","),
                        R"(],"mirrored":)", settings.space().mirrored() ? "true" : "false", "}");
  });
}

std::string EncodeWindow(const core::Extent& window) {
  return JsonArray(std::array{window.lo.x, window.lo.y, window.hi.x, window.hi.y}, core::RealText);
}

std::string EncodeViewError(std::string_view message) {
  return absl::StrCat(R"({"error":)", core::JsonQuoted(message), "}");
}

std::string EncodeFrame(const core::Survey& survey, std::string_view selection_error) {
  const std::vector<double> blots = BlotValues(survey.blots);
  const std::vector<double> watches = OutlineValues(survey.watches);
  const std::vector<double> selection = OutlineValues(survey.selection);
  std::vector<double> tracks;
  for (const core::TrackOutline& track : survey.tracks) AppendPoints(track.edges, tracks);
  const std::array<std::pair<const char*, std::string_view>, 6> sections = {{
      {"blots", BytesOf(blots)},
      {"watches", BytesOf(watches)},
      {"selection", BytesOf(selection)},
      {"tracks", BytesOf(tracks)},
      {"specks", BytesOf(survey.specks)},
      {"cells", BytesOf(survey.cells)},
  }};
  const auto section_json = [](const auto& section) {
    return absl::StrCat("[\"", section.first, "\",", section.second.size(), "]");
  };

  std::string header = absl::StrCat(
      R"({"epoch":")", survey.epoch, R"(","version":)", survey.version, R"(,"entityCount":)",
      survey.entity_count, R"(,"entitiesInWindow":)", survey.entities_in_window,
      R"(,"watchCount":)", survey.watch_count, R"(,"watchesShown":)", survey.watches_shown,
      R"(,"trackCount":)", survey.track_count, R"(,"obstacleCount":)", survey.obstacle_count,
      R"(,"levelStamp":)", survey.level_stamp, R"(,"levelExtent":)",
      survey.level_extent.empty() ? "null" : EncodeWindow(survey.level_extent),
      R"(,"selectedCount":)", survey.selected_count ? absl::StrCat(*survey.selected_count) : "null",
      R"(,"selectionError":)", core::JsonQuoted(selection_error), R"(,"pointed":)",
      PortraitJson(survey.pointed), R"(,"pinned":)", PortraitJson(survey.pinned), R"(,"tracks":)",
      JsonArray(survey.tracks, TrackJson), R"(,"sections":)", JsonArray(sections, section_json),
      "}");
  // The page reads the sections in place, so they must be aligned.
  while ((sizeof(uint32_t) + header.size()) % sizeof(double) != 0) header += ' ';

  const std::array length = {static_cast<uint32_t>(header.size())};
  size_t bytes = sizeof(length) + header.size();
  for (const auto& [name, section] : sections) bytes += section.size();
  std::string frame;
  frame.reserve(bytes);
  frame.append(BytesOf(length)).append(header);
  for (const auto& [name, section] : sections) frame += section;
  return frame;
}

}  // namespace ambit::server
