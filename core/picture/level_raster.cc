#include "core/picture/level_raster.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "core/level/rays.h"

namespace ambit::core {
namespace {

constexpr size_t kProbesPerPoll = 32;

// In pixels: how far above the ground a wall is looked for, and the least drop that counts as one.
constexpr double kWallRayLift = 0.5;
constexpr double kLeastDrop = 1;

// Finds what lies at single points, and between neighbouring ones.
class LevelProber {
 public:
  struct Floor {
    double height = 0;
    Vec3 normal{};
  };
  struct Probe {
    Xy at;
    // In 3 dimensions: the highest ground, and the next below it, such as a roof and a room's
    // floor.
    std::optional<Floor> top;
    std::optional<Floor> covered;
    bool in_solid = false;  // In 2 dimensions.
  };

  LevelProber(const Level& level, double pixel)
      : level_(level),
        flat_(level.space().dimensions == 2),
        ground_(level.space().ground),
        up_(level.space().height_axis()),
        lowest_(level.bounds().lo[up_]),
        highest_(level.bounds().hi[up_]),
        pixel_(pixel) {}

  Probe At(Xy at) {
    if (flat_) return {.at = at, .in_solid = Blocked(at, 0, at, 0)};
    Probe probe{.at = at, .top = FloorBelow(at, highest_)};
    if (probe.top) probe.covered = FloorBelow(at, probe.top->height - kLeastDrop * pixel_);
    return probe;
  }

  // `right` and `above` are the probes of the next column and the next row.
  uint8_t PixelOf(const Probe& here, const Probe& right, const Probe& above) {
    if (HasWall(here, right) || HasWall(here, above)) return kWallPixel;
    if (here.in_solid || HasCoveredWall(here, right) || HasCoveredWall(here, above)) {
      return kSolidPixel;
    }
    return here.top ? ShadeOf(*here.top) : kNoLevelPixel;
  }

 private:
  Vec3 Raised(Xy at, double height) const {
    Vec3 point = Vec3::All(height);
    point[ground_[0]] = at.x;
    point[ground_[1]] = at.y;
    return point;
  }

  std::optional<Floor> FloorBelow(Xy at, double height) const {
    const std::optional<ObstacleHit> hit = FindGround(level_, Raised(at, height), {});
    if (!hit) return std::nullopt;
    return Floor{hit->point[up_], hit->normal};
  }

  bool Blocked(Xy from, double from_height, Xy to, double to_height) {
    return IsBlocked(level_, {Raised(from, from_height), Raised(to, to_height)}, {}, blocker_);
  }

  bool HasWall(const Probe& a, const Probe& b) {
    if (a.in_solid != b.in_solid || a.top.has_value() != b.top.has_value()) return true;
    if (a.top) return AreParted(a.at, *a.top, b.at, *b.top);
    // A wall may stand where there is no ground.
    const double height = flat_ ? 0 : (lowest_ + highest_) / 2;
    return !a.in_solid && Blocked(a.at, height, b.at, height);
  }

  // Requires that both have ground, or neither.
  bool HasCoveredWall(const Probe& a, const Probe& b) {
    return (a.covered || b.covered) &&
           AreParted(a.at, a.covered.value_or(*a.top), b.at, b.covered.value_or(*b.top));
  }

  // Whether there is a drop that the slope of neither floor explains, or something stands between.
  bool AreParted(Xy from, const Floor& a, Xy to, const Floor& b) {
    const Vec3 step = Raised(to - from, 0);
    const auto rise_of = [&](const Floor& floor) {
      return -Dot(floor.normal, step) / std::max(floor.normal[up_], 1e-9);
    };
    const auto [least, most] = std::minmax({rise_of(a), rise_of(b)});
    const double rise = b.height - a.height;
    if (std::max(least - rise, rise - most) > kLeastDrop * pixel_) return true;
    // Over a crest the ray is raised, so that the ground itself does not stop it.
    const double lift = kWallRayLift * pixel_ + (most - least) / 4;
    return Blocked(from, a.height + lift, to, b.height + lift);
  }

  uint8_t ShadeOf(const Floor& floor) const {
    const Vec3 sun = Raised({-0.6, level_.space().mirrored() ? -0.6 : 0.6}, 0.53);
    const double light = std::max(Dot(floor.normal, sun), 0.0);
    // Rounding alone must not make a flat level look hilly.
    const double height = (floor.height - lowest_) / (highest_ - lowest_ + pixel_);
    const double shade = std::clamp(0.12 + 0.6 * light + 0.4 * height, 0.0, 1.0);
    return static_cast<uint8_t>(std::lround(std::lerp(kDarkestGround, kLightestGround, shade)));
  }

  const Level& level_;
  bool flat_;
  Axes ground_;
  int up_;
  double lowest_;
  double highest_;
  double pixel_;  // Its side, in the world's units.
  Blocker blocker_;
};

}  // namespace

Extent ExtentOf(const Level& level) {
  if (level.empty()) return {};
  const Axes& ground = level.space().ground;
  return {Flatten(level.bounds().lo, ground), Flatten(level.bounds().hi, ground)};
}

std::optional<std::vector<uint8_t>> DrawLevel(const Level& level, const Extent& window, int columns,
                                              int rows, const std::function<bool()>& give_up) {
  const auto width = static_cast<size_t>(columns);
  std::vector<uint8_t> pixels(width * rows, kNoLevelPixel);
  if (level.empty()) return pixels;
  const Xy step = {window.width() / columns, window.height() / rows};
  LevelProber prober(level, std::max(step.x, step.y));

  // A pixel is drawn once the probes of the next row and the next column are known.
  std::vector<LevelProber::Probe> last(width + 1);
  std::vector<LevelProber::Probe> next(width + 1);
  for (int row = 0; row <= rows; ++row) {
    for (size_t column = 0; column <= width; ++column) {
      if (column % kProbesPerPoll == 0 && give_up && give_up()) return std::nullopt;
      next[column] = prober.At(window.lo + Xy{(column + 0.5) * step.x, (row + 0.5) * step.y});
      if (row == 0 || column == width) continue;
      pixels[(row - 1) * width + column] =
          prober.PixelOf(last[column], last[column + 1], next[column]);
    }
    std::swap(last, next);
  }
  return pixels;
}

}  // namespace ambit::core
