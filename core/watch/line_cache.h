// What watches remember of their lines of sight, so that each is tested again only when it may
// differ.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "core/base/buffer.h"
#include "core/query/filters/sight_lines.h"
#include "core/world/changes.h"

namespace ambit::core {

// When each entity last moved, and where the level has changed lately.
class LineChanges {
 public:
  // Follows each version for as long as some watch tests lines. `changes` made `world`, or is null
  // if the world is as at the last call.
  void Advance(const Snapshot& world, const Changes* changes);

  // Whether the row has had another centre or entity since that version.
  bool Moved(Row row, uint64_t since) const { return moved_at_[row] > since; }
  // Lists the changes to the level since a version that may reach into `area`. Returns false if
  // they are too many, or not all known.
  bool ListNear(const Box3& area, uint64_t since, std::vector<Box3>& near) const;

 private:
  struct End {
    bool operator==(const End&) const = default;

    EntityId id;
    Vec3 center;
  };
  struct Edit {
    uint64_t version;
    std::vector<Box3> boxes;
    Bvh bvh;
  };

  bool started_ = false;
  // By row.
  Buffer<End> ends_;
  Buffer<uint64_t> moved_at_;
  std::deque<Edit> edits_;
  uint64_t known_after_ = 0;  // `edits_` has those of every later version.
};

// The lines that a watch tested in its last full review.
struct KnownLines {
  struct Line {
    Row target;
    Blocker blocker;
  };

  LineOrigin origin;
  uint64_t version = 0;
  Box3 area;
  bool has_triangles = false;  // Some blocker names one.
  Buffer<Line> lines;
};

// Answers for the lines of one watch after another. Each thread has its own.
class LineCache final : public LineMemory {
 public:
  // The arguments must outlive the use.
  void Start(const Snapshot& world, const LineChanges& changes) {
    world_ = &world;
    changes_ = &changes;
  }

  // A full review lies between the two. It takes the lines of the first origin that asks.
  void Open(KnownLines& known) { known_ = &known; }
  void Close();

  bool Takes(const LineOrigin& origin) override;
  void FindBlockers(std::span<const Slot> targets, std::span<Line> lines) override;

  // How many lines were put to the level since the last call.
  size_t TakeTested() { return std::exchange(tested_, 0); }

 private:
  // Gives `kept` the known blockers, moves the lines that must be tested again to the front, and
  // returns how many those are.
  size_t Recall(std::span<Line> lines, KnownLines::Line* kept);

  const Snapshot* world_ = nullptr;
  const LineChanges* changes_ = nullptr;
  KnownLines* known_ = nullptr;
  bool loaded_ = false;
  bool still_ = false;  // The origin is as it was, and `near_` has all that changed around it.
  std::vector<Box3> near_;
  Box3 area_;
  bool has_triangles_ = false;
  Buffer<KnownLines::Line> lines_;  // Those of this review.
  bool recalls_ = false;            // The known lines are of use, and `places_` has them.
  // By row: an index into the known lines, which counts only if that line has the row.
  Buffer<uint32_t> places_;
  Buffer<uint32_t> doubtful_;  // Scratch: the places in `lines_` of those to be tested.
  size_t tested_ = 0;
};

}  // namespace ambit::core
