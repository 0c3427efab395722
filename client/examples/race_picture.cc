#include "race_picture.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iomanip>
#include <sstream>

namespace example {
namespace {

// In pixels.
constexpr Vec2 kPage = {1180, 530};
constexpr Vec2 kCircuitCorner = {40, 70};
constexpr Vec2 kCircuitSize = {500, 390};
constexpr Vec2 kStripsCorner = {620, 70};
constexpr Vec2 kStripsSize = {530, 400};
constexpr double kPixelsPerUnitAcross = 5;

constexpr const char* kInk = "#1e293b";
constexpr const char* kMuted = "#64748b";

using Projection = std::function<Vec2(const Spot&)>;

// Seen from above, with y up.
Projection FromAbove(const Edges& edges) {
  Vec2 low = edges.left[0].position;
  Vec2 high = low;
  for (const std::vector<Spot>* edge : {&edges.left, &edges.right}) {
    for (const auto& [at, place] : *edge) {
      low = {std::min(low.x, at.x), std::min(low.y, at.y)};
      high = {std::max(high.x, at.x), std::max(high.y, at.y)};
    }
  }
  const double scale =
      std::min(kCircuitSize.x / (high.x - low.x), kCircuitSize.y / (high.y - low.y));
  return [=](const Spot& spot) {
    return Vec2{kCircuitCorner.x + (spot.position.x - low.x) * scale,
                kCircuitCorner.y + (high.y - spot.position.y) * scale};
  };
}

// Driving to the right, so that the rider's left is up.
Projection Straightened(double middle) {
  return [=](const Spot& spot) {
    return Vec2{kStripsCorner.x + ambit::ToLaps(spot.place.distance) * kStripsSize.x,
                middle + spot.place.offset * kPixelsPerUnitAcross};
  };
}

// The spots of one lap, as if it were the first.
std::vector<Spot> OfLap(std::vector<Spot> spots, int lap) {
  std::erase_if(spots, [&](const Spot& spot) { return ambit::LapOf(spot.place.distance) != lap; });
  for (Spot& spot : spots) spot.place.distance = ambit::FractionOf(spot.place.distance);
  return spots;
}

class Canvas {
 public:
  Canvas() {
    out_ << std::fixed << std::setprecision(1)
         << R"(<svg xmlns="http://www.w3.org/2000/svg" width=")" << kPage.x << R"(" height=")"
         << kPage.y << R"(" font-family="sans-serif" font-size="13">)"
         << "\n<rect width='100%' height='100%' fill='white'/>\n";
  }

  void Text(Vec2 at, const std::string& text, const char* color, const char* anchor = "start") {
    out_ << "<text x='" << at.x << "' y='" << at.y << "' fill='" << color << "' text-anchor='"
         << anchor << "'>" << text << "</text>\n";
  }

  void Dot(Vec2 at, const char* color) {
    out_ << "<circle cx='" << at.x << "' cy='" << at.y << "' r='5' stroke='white' fill='" << color
         << "'/>\n";
  }

  void Line(const std::vector<Spot>& spots, const Projection& project, const char* color,
            const char* fill = "none") {
    out_ << "<polyline stroke='" << color << "' stroke-width='1.3' fill='" << fill << "' points='";
    for (const Spot& spot : spots) out_ << project(spot).x << ',' << project(spot).y << ' ';
    out_ << "'/>\n";
  }

  std::string Finish() { return out_.str() + "</svg>\n"; }

 private:
  std::ostringstream out_;
};

void DrawLap(Canvas& canvas, const Edges& edges, std::span<const RiderRecord> riders, int lap,
             const Projection& project) {
  std::vector<Spot> outline = edges.left;
  outline.insert(outline.end(), edges.right.rbegin(), edges.right.rend());
  canvas.Line(outline, project, "none", "#eef2f6");
  canvas.Line(edges.left, project, kMuted);
  canvas.Line(edges.right, project, kMuted);
  for (size_t i = 0; i < edges.left.size(); i += edges.left.size() / 4) {
    canvas.Line({edges.left[i], edges.right[i]}, project, kMuted);
  }
  for (const RiderRecord& rider : riders)
    canvas.Line(OfLap(rider.trail, lap), project, rider.color);
  for (const RiderRecord& rider : riders) {
    for (const Spot& pass : OfLap(rider.passes, lap)) canvas.Dot(project(pass), rider.color);
  }
}

// Labels each quarter of the lap, beyond the left edge.
void DrawDistances(Canvas& canvas, const Edges& edges, const Projection& project, double gap) {
  for (size_t i = 0; i + 1 < edges.left.size(); i += edges.left.size() / 4) {
    const Vec2 left = project(edges.left[i]);
    const Vec2 right = project(edges.right[i]);
    std::ostringstream label;
    label << std::showbase << std::hex << edges.left[i].place.distance;
    canvas.Text({left.x + (left.x - right.x) * gap, left.y + (left.y - right.y) * gap + 4},
                label.str(), kMuted, "middle");
  }
}

}  // namespace

std::string DrawRace(const Edges& edges, std::span<const RiderRecord> riders, int laps) {
  Canvas canvas;
  canvas.Text({kCircuitCorner.x, 32}, "The first lap in world coordinates, anticlockwise", kInk);
  DrawLap(canvas, edges, riders, 0, FromAbove(edges));
  DrawDistances(canvas, edges, FromAbove(edges), 1.4);

  canvas.Text({kStripsCorner.x, 32}, "Each lap in track coordinates, with the rider's left upward",
              kInk);
  for (int lap = 0; lap < laps; ++lap) {
    const double middle = kStripsCorner.y + (lap + 0.5) * kStripsSize.y / laps;
    canvas.Text({kStripsCorner.x - 10, middle + 4}, "Lap " + std::to_string(lap + 1), kMuted,
                "end");
    DrawLap(canvas, edges, riders, lap, Straightened(middle));
    if (lap == 0) DrawDistances(canvas, edges, Straightened(middle), 0.2);
  }

  Vec2 at = {kCircuitCorner.x + 5, kPage.y - 26};
  for (size_t i = 0; i < riders.size(); ++i, at.x += 100) {
    canvas.Dot(at, riders[i].color);
    canvas.Text({at.x + 11, at.y + 4}, std::to_string(i + 1) + ". " + riders[i].name, kInk);
  }
  canvas.Text({kStripsCorner.x + kStripsSize.x, at.y + 4},
              "A dot marks where that rider took a place", kMuted, "end");
  return canvas.Finish();
}

}  // namespace example
