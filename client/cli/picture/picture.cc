#include "client/cli/picture/picture.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/picture/level_image.h"
#include "client/cli/picture/svg.h"
#include "core/body/body.h"
#include "core/picture/level_raster.h"
#include "core/picture/outline.h"

namespace ambit::cli {
namespace {

using core::Disc;

constexpr const char* kIncludedColor = "#2563eb";
constexpr const char* kExcludedColor = "#dc2626";

// In pixels.
constexpr double kMargin = 20;
constexpr double kPlotWidth = 960;
constexpr double kMinPlotHeight = 160;
constexpr double kMaxPlotHeight = 800;
constexpr double kTitleHeight = 46;
constexpr double kLegendHeight = 62;
constexpr double kBandHeight = 60;  // Of an outline in one dimension.
constexpr double kLegendCharacterWidth = 7.4;
constexpr double kDotSpacing = 2;  // Entities closer than this share a dot.

constexpr size_t kMaxTitleBytes = 112;
constexpr size_t kMaxCirclesPerGroup = 10'000;
constexpr size_t kSparseWorld = 500;  // One this small gets larger dots.

std::string ShapeStyle(const char* color, double fill_opacity, double stroke_width) {
  return absl::StrFormat(R"(fill="%1$s" fill-opacity="%2$g" stroke="%1$s" stroke-width="%3$g")",
                         color, fill_opacity, stroke_width);
}

std::string OutlineStyle(bool excluded) {
  return absl::StrCat(excluded ? R"(class="excluded" )" : R"(class="included" )",
                      ShapeStyle(excluded ? kExcludedColor : kIncludedColor, 0.1, 1.5));
}

std::string TextStyle(const char* color, int size) {
  return absl::StrFormat(R"(fill="%s" font-size="%d")", color, size);
}

std::string OneLine(const std::string& text) {
  std::string line =
      absl::StrJoin(absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty()), " ");
  if (line.size() <= kMaxTitleBytes) return line;
  return absl::StrCat(line.substr(0, kMaxTitleBytes - 3), "...");
}

Extent PlotArea(const Extent& view, int dimensions) {
  const double wanted = dimensions == 1 ? 0 : kPlotWidth * view.height() / view.width();
  const double height = std::ceil(std::clamp(wanted, kMinPlotHeight, kMaxPlotHeight));
  return {{kMargin, kTitleHeight}, {kMargin + kPlotWidth, kTitleHeight + height}};
}

// A world's entities, seen from above. What it is made from must outlive it.
class Plan {
 public:
  Plan(const EntityTable& table, const core::Space& space,
       std::span<const core::BodyDefinition> bodies)
      : table_(table), space_(space) {
    for (const core::BodyDefinition& body : bodies) {
      bodies_[body.name] = {
          &body, core::Body(body.name, table.dimensions, body.centers, body.radii).reach()};
    }
  }

  size_t size() const { return table_.size(); }
  const core::Space& space() const { return space_; }

  // About the entity's centre, and large enough to hold all of it.
  Disc Bound(size_t row) const {
    const auto body = bodies_.find(table_.body(row));
    return {core::Flatten(table_.position(row), space_.ground),
            body == bodies_.end() ? table_.rows.radii[row] : body->second.reach};
  }

  std::vector<Disc> Bounds() const {
    std::vector<Disc> bounds(size());
    for (size_t row = 0; row < size(); ++row) bounds[row] = Bound(row);
    return bounds;
  }

  // The entity's own sphere, or those of its body.
  std::vector<Disc> Spheres(size_t row) const {
    const Disc bound = Bound(row);
    const auto found = bodies_.find(table_.body(row));
    if (found == bodies_.end()) return {bound};
    const core::BodyDefinition& body = *found->second.definition;
    const core::Rotation rotation = core::RotationOf(table_.orientation(row));
    std::vector<Disc> discs;
    for (size_t sphere = 0; sphere < body.radii.size(); ++sphere) {
      const double* center = &body.centers[sphere * space_.dimensions];
      discs.push_back({bound.center + FlattenTurned(center, rotation, space_), body.radii[sphere]});
    }
    return discs;
  }

 private:
  struct KnownBody {
    const core::BodyDefinition* definition = nullptr;
    double reach = 0;
  };

  const EntityTable& table_;
  core::Space space_;
  std::map<std::string_view, KnownBody> bodies_;
};

class Painter {
 public:
  Painter(const Plan& world, const Picture& picture)
      : world_(world),
        picture_(picture),
        view_(core::ChooseView(world.Bounds(), picture.outlines, core::ExtentOf(*picture.level))),
        plot_(PlotArea(view_, world.space().dimensions)),
        scale_(std::min(plot_.width() / view_.width(), world.space().dimensions == 1
                                                           ? Extent::kFar
                                                           : plot_.height() / view_.height())),
        page_{{0, 0}, {plot_.hi.x + kMargin, plot_.hi.y + kLegendHeight}},
        svg_(page_.width(), page_.height(), OneLine(picture.title)) {}

  std::string Paint() && {
    DrawFrame();
    svg_.BeginClippedGroup(plot_);
    if (!picture_.level->empty()) DrawLevel();
    for (const Group& group : picture_.groups) DrawGroup(group);
    DrawOutlines(/*excluded=*/false);
    DrawOutlines(/*excluded=*/true);
    svg_.EndGroup();
    DrawLegend();
    DrawFootnote();
    return std::move(svg_).Finish();
  }

 private:
  int dimensions() const { return world_.space().dimensions; }

  Disc ToPixels(const Disc& disc) const { return {ToPixels(disc.center), disc.radius * scale_}; }
  Xy ToPixels(Xy point) const {
    return {plot_.center().x + (point.x - view_.center().x) * scale_,
            plot_.center().y +
                (point.y - view_.center().y) * (world_.space().mirrored() ? scale_ : -scale_)};
  }

  void DrawText(Xy at, const std::string& text, const char* color, int size) {
    svg_.BeginGroup(TextStyle(color, size));
    svg_.Text(at, text);
    svg_.EndGroup();
  }

  void DrawFrame() {
    svg_.BeginGroup(R"(fill="#ffffff")");
    svg_.Rectangle(page_);
    svg_.EndGroup();
    svg_.BeginGroup(R"(fill="#f8fafc" stroke="#cbd5e1")");
    svg_.Rectangle(plot_);
    if (dimensions() == 1) {
      svg_.Line({plot_.lo.x, plot_.center().y}, {plot_.hi.x, plot_.center().y});
    }
    svg_.EndGroup();
    DrawText({kMargin, kTitleHeight - 16}, OneLine(picture_.title), kInkColor, 14);
  }

  void DrawLevel() {
    const Xy half = Xy{plot_.width(), plot_.height()} * (0.5 / scale_);
    const auto columns = static_cast<int>(plot_.width());
    const auto pixels =
        core::DrawLevel(*picture_.level, {view_.center() - half, view_.center() + half}, columns,
                        static_cast<int>(plot_.height()));
    if (pixels) svg_.Image(plot_, LevelPng(*pixels, columns, world_.space().mirrored()));
  }

  // A sphere is a circle if it is large enough to look like one, and otherwise a dot.
  void DrawGroup(const Group& group) {
    const double dot_radius =
        (world_.size() <= kSparseWorld ? 2.5 : 1.1) + (group.emphasized ? 0.4 : 0);
    std::vector<Xy> dots;
    absl::flat_hash_set<std::pair<int, int>> dotted_cells;
    size_t circles = 0;
    const auto draw = [&](const Disc& disc) {
      const auto [center, radius] = disc;
      if (radius > dot_radius && plot_.Meets(Extent::Around(center, radius)) &&
          ++circles <= kMaxCirclesPerGroup) {
        svg_.Circle(center, radius);
      } else if (plot_.Grown(dot_radius).Contains({center, center}) &&
                 dotted_cells.emplace(center.x / kDotSpacing, center.y / kDotSpacing).second) {
        dots.push_back(center);
      }
    };
    svg_.BeginGroup(ShapeStyle(group.color, 0.3, 0.8));
    for (const size_t row : group.rows) {
      const Disc bound = ToPixels(world_.Bound(row));
      if (!plot_.Meets(Extent::Around(bound.center, bound.radius))) {
        ++out_of_view_;
      } else if (bound.radius <= dot_radius) {
        draw(bound);
      } else {
        for (const Disc& sphere : world_.Spheres(row)) draw(ToPixels(sphere));
      }
    }
    svg_.Dots(dots, dot_radius, group.color);
    svg_.EndGroup();
  }

  void DrawOutlines(bool excluded) {
    svg_.BeginGroup(OutlineStyle(excluded));
    for (const Outline& outline : picture_.outlines) {
      if (outline.excluded != excluded) continue;
      Extent box = Extent::Around(ToPixels(outline.extent.lo), 0);
      box.Add(Extent::Around(ToPixels(outline.extent.hi), 0));
      if (dimensions() == 1) {
        const double top = plot_.center().y - kBandHeight / 2;
        svg_.Rectangle({{box.lo.x, top}, {box.hi.x, top + kBandHeight}});
      } else if (outline.kind == Outline::Kind::kRectangle) {
        svg_.Rectangle(box);
      } else if (outline.kind == Outline::Kind::kPolygon) {
        std::vector<Xy> corners = outline.corners;
        for (Xy& corner : corners) corner = ToPixels(corner);
        svg_.Polygon(std::move(corners));
      } else {
        svg_.Circle(ToPixels(outline.extent.center()),
                    std::max(outline.extent.width() / 2 * scale_, 1.0));
      }
    }
    svg_.EndGroup();
  }

  void DrawLegend() {
    Xy at = {kMargin + 6, plot_.hi.y + 20};
    const auto add = [&](const std::string& style, double radius, const std::string& label) {
      svg_.BeginGroup(style);
      svg_.Circle(at, radius);
      svg_.EndGroup();
      DrawText({at.x + 12, at.y + 4}, label, kInkColor, 12);
      at.x += 36 + kLegendCharacterWidth * label.size();
    };
    add(ShapeStyle(kIncludedColor, 0.1, 1.5), 6, "included");
    add(ShapeStyle(kExcludedColor, 0.1, 1.5), 6, "excluded");
    for (const Group& group : picture_.groups) {
      add(ShapeStyle(group.color, 1, 0), 4, absl::StrCat(group.rows.size(), " ", group.label));
    }
    if (const size_t obstacles = picture_.level->size(); obstacles > 0) {
      add(ShapeStyle(kWallColor, 0.3, 1.5), 4,
          absl::StrCat(obstacles, obstacles == 1 ? " obstacle" : " obstacles"));
    }
  }

  void DrawFootnote() {
    const auto range = [this](int axis, double middle, double pixels) {
      // Enough decimals to tell neighbouring pixels apart.
      const int decimals = std::max(0, static_cast<int>(std::ceil(std::log10(scale_))));
      const double half = pixels / scale_ / 2;
      const std::string name = axis < 3 ? std::string(1, "xyz"[axis]) : absl::StrCat("x", axis);
      return absl::StrFormat("%s from %.*f to %.*f", name, decimals, middle - half, decimals,
                             middle + half);
    };
    const core::Axes& ground = world_.space().ground;
    std::string note = range(ground[0], view_.center().x, plot_.width());
    if (dimensions() > 1) note += ", " + range(ground[1], view_.center().y, plot_.height());
    if (dimensions() > 2) absl::StrAppend(&note, "; 2 of ", dimensions(), " axes shown");
    if (out_of_view_ > 0) absl::StrAppend(&note, "; ", out_of_view_, " out of view");
    DrawText({kMargin, plot_.hi.y + 46}, note, "#64748b", 12);
  }

  const Plan& world_;
  const Picture& picture_;
  Extent view_;  // In the world's units.
  Extent plot_;
  double scale_;  // Pixels per unit.
  Extent page_;
  Svg svg_;
  size_t out_of_view_ = 0;
};

}  // namespace

std::string DrawSvg(const EntityTable& table, const core::Space& space,
                    std::span<const core::BodyDefinition> bodies, const Picture& picture) {
  return Painter(Plan(table, space, bodies), picture).Paint();
}

}  // namespace ambit::cli
