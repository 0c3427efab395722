#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/thread_pool.h"
#include "core/query/question.h"
#include "core/schema/region.h"
#include "core/tree/subdivider.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// Roughly where each question of a template looks. It affects only speed.
struct Site {
  // A template's column of points. Null for none: at the anchor if anchored, and otherwise unknown.
  const std::vector<double>* points = nullptr;
  bool anchored = false;
  // The most questions to group. Larger groups spread the cost of a descent, but find more that
  // each member must then rule out.
  uint32_t group_size = 40;
  // Whether many anchors are better grouped by the nodes that hold them than by place.
  bool by_node = false;
};

// Whether a search may select other entities for one question than for the next.
bool Varies(const Region& region, int dimensions);

// Whether that is so because of a shape, a sight or a list of ids.
bool VariesInPlace(const Region& region, int dimensions);

Site FindSite(const Region& region, int dimensions);

// Sorts a template's questions into groups of neighbours, which find the tree in cache, and can
// often share one descent. Reusing the object reuses its memory.
class Plan {
 public:
  // `anchors` has one for each question, or is empty.
  void Make(const Snapshot& snapshot, const Site& site, size_t questions,
            std::span<const EntityId> anchors, ThreadPool& pool);

  // Each question whose anchor exists, or that has none, is in one group.
  size_t groups() const { return group_ends_.size(); }
  std::span<const Question> group(size_t index) const {
    return {questions_.data() + (index == 0 ? 0 : group_ends_[index - 1]),
            questions_.data() + group_ends_[index]};
  }

  // Ascending.
  std::span<const uint32_t> missing_anchors() const { return missing_anchors_; }

 private:
  void FindAnchors(const Snapshot& snapshot, std::span<const EntityId> anchors, ThreadPool& pool);
  // For anchors so many that the tree's own order is the cheapest way to sort them.
  void GroupByLeaf(const Tree& tree);
  void GroupByPlace(const Tree& tree, const Site& site, size_t questions);
  void GroupInOrder(size_t questions);
  void ListAnswerable(size_t questions, Buffer<uint32_t>& indexes) const;
  Slot AnchorOf(uint32_t question) const { return anchors_.empty() ? kNone : anchors_[question]; }

  uint32_t group_size_ = 0;
  Buffer<Question> questions_;
  Buffer<uint32_t> group_ends_;
  Buffer<uint32_t> missing_anchors_;

  Buffer<Slot> anchors_;
  // The rows of the last anchors of each order of size. A game asks about much the same ones again.
  std::array<Buffer<Row>, 33> guesses_;
  Buffer<uint32_t> leaf_starts_;
  Buffer<double> places_;
  Subdivider subdivider_;
};

}  // namespace ambit::core
