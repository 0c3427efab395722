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
  Extend(places_, world_->rows());
  for (uint32_t i = 0; i < known_->lines.size(); ++i) places_[known_->lines[i].target].known = i;
  return true;
}

bool LineCache::IsBlocked(Row target, const Ray& ray, const ObstacleFilter& filter) {
  Places& places = places_[target];
  const auto find = [target](const Buffer<KnownLines::Line>& lines, uint32_t place) {
    return place < lines.size() && lines[place].target == target ? &lines[place] : nullptr;
  };
  if (const auto* line = find(lines_, places.now))
    return line->blocker.obstacle != Blocker::kNothing;

  const KnownLines::Line* known = find(known_->lines, places.known);
  Blocker blocker = known == nullptr ? Blocker() : known->blocker;
  const auto meets = [&ray](const Box3& box) { return Beam::Along(ray.from, ray.to).Meets(box); };
  if (!still_ || known == nullptr || changes_->Moved(target, known_->version) ||
      std::ranges::any_of(near_, meets)) {
    core::IsBlocked(*world_->level(), ray, filter, blocker);
    ++tested_;
  }
  places.now = lines_.size();
  lines_.push_back({target, blocker});
  area_.Add(ray.to);
  return blocker.obstacle != Blocker::kNothing;
}

void LineCache::Close() {
  if (known_ == nullptr) return;
  if (known_->lines.capacity() > 4 * lines_.size()) known_->lines = {};
  known_->lines = lines_;
  known_->version = world_->version();
  known_->area = area_;
  lines_.clear();
  known_ = nullptr;
  loaded_ = false;
}

}  // namespace ambit::core
