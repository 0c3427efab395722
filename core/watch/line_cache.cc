#include "core/watch/line_cache.h"

#include <algorithm>

namespace ambit::core {
namespace {

constexpr size_t kEditsKept = 64;
// Testing a line against more boxes costs as much as testing it against the level.
constexpr size_t kMostNearChanges = 16;

}  // namespace

void LineChanges::Advance(const Snapshot& world, const Changes* changes) {
  if (started_ && changes == nullptr) return;
  const Tree& tree = world.tree();
  Extend(ends_, world.rows());
  Extend(moved_at_, world.rows(), world.version());
  const auto compare = [&](Slot slot) {
    const Row row = tree.leaves().row(slot);
    End end{tree.leaves().ids()[slot]};
    for (int axis = 0; axis < std::min(tree.dimensions(), 3); ++axis) {
      end.center[axis] = tree.leaves().values(slot)[axis * kLanes];
    }
    moved_at_[row] = std::exchange(ends_[row], end) == end ? moved_at_[row] : world.version();
  };
  if (!std::exchange(started_, true) || changes->everything()) {
    for (Row row = 0; row < world.rows(); ++row) {
      if (tree.slot(row) != kNone) compare(tree.slot(row));
    }
  } else {
    for (const Touched& touched : changes->touched()) {
      if (touched.row != kNone) compare(tree.slot(touched.row));
    }
  }

  if (changes == nullptr || changes->of_level().empty()) return;
  const std::span<const Box3> boxes = changes->of_level();
  Box3 all;
  for (const Box3& box : boxes) all.Add(box);
  edits_.push_back({world.version(),
                    {boxes.begin(), boxes.end()},
                    Bvh(boxes.size(), all, [boxes](size_t i) { return boxes[i]; })});
  if (edits_.size() <= kEditsKept) return;
  known_after_ = edits_.front().version;
  edits_.pop_front();
}

bool LineChanges::ListNear(const Box3& area, uint64_t since, std::vector<Box3>& near) const {
  near.clear();
  for (auto edit = edits_.rbegin(); edit != edits_.rend() && edit->version > since; ++edit) {
    const auto add = [&](uint32_t i) {
      near.push_back(edit->boxes[i]);
      return near.size() > kMostNearChanges;
    };
    if (edit->bvh.Search(Beam::Around(area), add)) return false;
  }
  return since >= known_after_;
}

bool LineCache::Takes(const LineOrigin& origin) {
  if (known_ == nullptr) return false;
  if (std::exchange(loaded_, true)) return origin == known_->origin;
  still_ = !known_->lines.empty() && origin == known_->origin &&
           changes_->ListNear(known_->area, known_->version, near_);
  known_->origin = origin;
  area_ = {origin.eye, origin.eye};
  has_triangles_ = false;
  recalls_ = still_ || known_->has_triangles;
  if (!recalls_) return true;
  Extend(places_, world_->rows());
  for (uint32_t i = 0; i < known_->lines.size(); ++i) places_[known_->lines[i].target] = i;
  return true;
}

void LineCache::FindBlockers(std::span<const Slot> targets, std::span<Line> lines) {
  const Leaves& leaves = world_->tree().leaves();
  KnownLines::Line* const kept = lines_.Room(lines.size());
  lines_.EndAt(kept + lines.size());
  Box3 area = area_;
  for (size_t i = 0; i < lines.size(); ++i) {
    kept[i].target = leaves.row(targets[i]);
    area.Add(lines[i].ray.to);
  }
  area_ = area;

  const size_t doubtful = recalls_ ? Recall(lines, kept) : lines.size();
  core::FindBlockers(*world_->level(), lines.first(doubtful));
  tested_ += doubtful;
  uint32_t parts = Blocker::kNothing;
  for (size_t i = 0; i < doubtful; ++i)
    kept[recalls_ ? doubtful_[i] : i].blocker = lines[i].blocker;
  for (size_t i = 0; i < lines.size(); ++i) parts &= (lines[i].blocker = kept[i].blocker).part;
  has_triangles_ |= parts != Blocker::kNothing;
}

size_t LineCache::Recall(std::span<Line> lines, KnownLines::Line* kept) {
  static constexpr KnownLines::Line kUnknown = {kNone};
  const std::span<const KnownLines::Line> known = known_->lines;
  doubtful_.resize(lines.size());
  size_t doubtful = 0;
  for (uint32_t i = 0; i < lines.size(); ++i) {
    const Row target = kept[i].target;
    const KnownLines::Line& last =
        places_[target] < known.size() ? known[places_[target]] : kUnknown;
    const Ray& ray = lines[i].ray;
    const auto meets = [&ray](const Box3& box) { return Beam::Along(ray.from, ray.to).Meets(box); };
    const bool holds = still_ && last.target == target && std::ranges::none_of(near_, meets);
    kept[i].blocker = last.target == target ? last.blocker : Blocker();
    lines[doubtful].ray.to = ray.to;
    lines[doubtful].filter.target = lines[i].filter.target;
    lines[doubtful].blocker = kept[i].blocker;
    doubtful_[doubtful] = i;
    doubtful +=
        static_cast<size_t>(!holds) | static_cast<size_t>(changes_->Moved(target, known_->version));
  }
  return doubtful;
}

void LineCache::Close() {
  if (known_ == nullptr) return;
  if (known_->lines.capacity() > 4 * lines_.size()) known_->lines = {};
  known_->lines = lines_;
  known_->version = world_->version();
  known_->area = area_;
  known_->has_triangles = has_triangles_;
  lines_.clear();
  known_ = nullptr;
  loaded_ = false;
}

}  // namespace ambit::core
