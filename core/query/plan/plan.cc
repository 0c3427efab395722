#include "core/query/plan/plan.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <optional>
#include <utility>

#include "core/base/dimensions.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

// Whether a part varies, apart from its operands. A margin does not count, since no search reads
// it.
bool PartVaries(const Region& region, int dimensions) {
  if (const auto* lists = std::get_if<IdLists>(&region.part)) return !lists->counts.empty();
  if (Is<Margin>(region)) return false;
  if (const auto* seen = std::get_if<SeenBy>(&region.part); seen != nullptr && seen->lines) {
    const Unblocked& lines = *seen->lines;
    return std::max({lines.eye_height.size(), lines.target_height.size(),
                     lines.obstacle_mask.size()}) > 1;
  }
  bool varies =
      Is<Visible, Unblocked, SharesTag>(region) || PlacementOf(region) != Placement::kFixed;
  ForEachColumn(region, [&](const Field& field, const auto& column) {
    varies |= column.empty() ? Is<Group, Phase>(region)
                             : field.rows != Rows::kList && column.size() > field.Width(dimensions);
  });
  return varies;
}

// Requires a shape or a Visible. A shape's first field says where it is.
Site SiteOf(const Region& region, int dimensions) {
  assert(IsShape(region) || Is<Visible>(region));
  Site site{.anchored = Is<Visible>(region) || PlacementOf(region) != Placement::kFixed};
  ForEachColumn(region, [&]<typename T>(const Field& field, const std::vector<T>& column) {
    if constexpr (std::is_same_v<T, double>) {
      const bool has_points = field.rows != Rows::kList && !column.empty() &&
                              std::cmp_equal(field.Width(dimensions), dimensions);
      if (field.number == 1 && has_points) site.points = &column;
    }
  });
  return site;
}

// Finds the first shape that varies, preferring one that is required: whatever the whole selects
// must pass it. A Visible counts as a shape.
struct Finder {
  void Visit(const Region& region, bool required) {
    const bool is_shape = IsShape(region) || Is<Visible>(region);
    if (is_shape && (shape == nullptr || (required && !shape_is_required)) &&
        PartVaries(region, dimensions)) {
      shape = &region;
      shape_is_required = required;
    }
    if (Is<SeenBy>(region)) return;
    for (const Region& operand : OperandsOf(region)) {
      Visit(operand, required && Is<AllOf, Margin>(region));
    }
  }

  int dimensions;
  const Region* shape = nullptr;
  bool shape_is_required = false;
};

constexpr size_t kPrefetchQuestions = 16;

// The box around some leaves' centres.
class Extent {
 public:
  Extent(const Tree& tree, Link link) : dimensions_(tree.dimensions()) {
    const RangeBlock block = tree.nodes().block(link / kLanes);
    for (int axis = 0; axis < dimensions_; ++axis) {
      lo_[axis] = block.lo[axis * kLanes + link % kLanes];
      hi_[axis] = block.hi[axis * kLanes + link % kLanes];
    }
  }

  // Takes in `other` if it lies alongside, rather than across a corner or further off.
  bool Absorb(const Extent& other) {
    double apart = 0;
    double joined = 0;
    for (int axis = 0; axis < dimensions_; ++axis) {
      apart += (hi_[axis] - lo_[axis]) + (other.hi_[axis] - other.lo_[axis]);
      joined += std::max(hi_[axis], other.hi_[axis]) - std::min(lo_[axis], other.lo_[axis]);
    }
    if (joined > 0.9 * apart) return false;
    for (int axis = 0; axis < dimensions_; ++axis) {
      lo_[axis] = std::min(lo_[axis], other.lo_[axis]);
      hi_[axis] = std::max(hi_[axis], other.hi_[axis]);
    }
    return true;
  }

 private:
  int dimensions_;
  Coordinates lo_;
  Coordinates hi_;
};

// Walks the tree, and cuts the questions into groups as it meets their anchors' leaves.
class Grouper {
 public:
  // `by_leaf` has how many questions each leaf has, which becomes where they start.
  Grouper(const Tree& tree, uint32_t group_size, uint32_t* by_leaf, Buffer<uint32_t>& ends)
      : tree_(tree), group_size_(group_size), by_leaf_(by_leaf), ends_(ends) {}

  void AddNode(uint32_t node) {
    const Nodes& nodes = tree_.nodes();
    const NodeHeader header = nodes.header(node);
    const Link first = node * kLanes;
    const Link last = first + header.count;
    if (header.height > 1) {
      for (Link link = first; link < last; ++link) nodes.PrefetchChildren(nodes.child(link));
      nodes.PrefetchRanges(node);
      for (Link link = first; link < last; ++link) AddNode(nodes.child(link));
      return;
    }

    uint32_t in_node = 0;
    for (Link link = first; link < last; ++link) in_node += by_leaf_[nodes.child(link)];
    // A node's leaves fill a box, so a group that can takes them all.
    const bool whole = in_node <= group_size_ && header.link != kNone;
    if (whole && in_node > 0) MakeRoom(header.link, in_node);
    for (Link link = first; link < last; ++link) {
      const uint32_t count = std::exchange(by_leaf_[nodes.child(link)], total_);
      if (!whole && count > 0) MakeRoom(link, count);
      total_ += count;
      while (total_ - begin_ > group_size_) ends_.push_back(begin_ += group_size_);
    }
  }

  void EndGroup() {
    if (total_ > begin_) ends_.push_back(begin_ = total_);
  }

 private:
  // Starts a new group, unless this one can take in so many questions from under a link.
  void MakeRoom(Link link, uint32_t count) {
    const Extent extent(tree_, link);
    if (group_ && total_ + count - begin_ <= group_size_ && group_->Absorb(extent)) return;
    EndGroup();
    group_ = extent;
  }

  const Tree& tree_;
  const uint32_t group_size_;
  uint32_t* const by_leaf_;
  Buffer<uint32_t>& ends_;
  std::optional<Extent> group_;
  uint32_t begin_ = 0;
  uint32_t total_ = 0;
};

}  // namespace

bool Varies(const Region& region, int dimensions) {
  return PartVaries(region, dimensions) ||
         std::ranges::any_of(OperandsOf(region),
                             [&](const Region& operand) { return Varies(operand, dimensions); });
}

bool VariesInPlace(const Region& region, int dimensions) {
  return (!Is<Group, Phase, AnyTag, AllTags, SharesTag>(region) &&
          PartVaries(region, dimensions)) ||
         std::ranges::any_of(OperandsOf(region), [&](const Region& operand) {
           return VariesInPlace(operand, dimensions);
         });
}

Site FindSite(const Region& region, int dimensions) {
  Finder finder{dimensions};
  finder.Visit(region, true);
  return finder.shape == nullptr ? Site() : SiteOf(*finder.shape, dimensions);
}

void Plan::Make(const Snapshot& snapshot, const Site& site, size_t questions,
                std::span<const EntityId> anchors, ThreadPool& pool) {
  group_size_ = site.group_size;
  missing_anchors_.clear();
  FindAnchors(snapshot, anchors, pool);
  questions_.resize(questions - missing_anchors_.size());
  group_ends_.clear();

  const Tree& tree = snapshot.tree();
  const bool one_point =
      site.points == nullptr || site.points->size() <= static_cast<size_t>(tree.dimensions());
  if (one_point && (!site.anchored || anchors.empty())) return GroupInOrder(questions);
  if (one_point && site.by_node && 2 * questions > tree.leaves().size()) return GroupByLeaf(tree);
  // A group made by leaf seldom spans many nodes, so a few nodes must hold about enough questions
  // to fill it.
  constexpr size_t kLeavesToFill = 20;
  if (one_point && questions * kLeavesToFill > group_size_ * tree.leaves().size()) {
    return GroupByLeaf(tree);
  }
  GroupByPlace(tree, site, questions);
}

void Plan::FindAnchors(const Snapshot& snapshot, std::span<const EntityId> anchors,
                       ThreadPool& pool) {
  anchors_.clear();
  if (anchors.empty()) return;
  Buffer<Row>& guess = guesses_[std::bit_width(anchors.size())];
  snapshot.FindRows(anchors, guess, anchors_, pool);
  guess = anchors_;
  const Slot* const slots = snapshot.tree().slots();
  for (uint32_t question = 0; question < anchors.size(); ++question) {
    uint32_t& row_then_slot = anchors_[question];
    if (row_then_slot == kNone) {
      missing_anchors_.push_back(question);
    } else {
      row_then_slot = slots[row_then_slot];
    }
  }
}

void Plan::GroupByLeaf(const Tree& tree) {
  leaf_starts_.assign(tree.leaves().size(), 0);
  uint32_t* starts = leaf_starts_.data();
  for (const Slot anchor : anchors_) {
    if (anchor != kNone) ++starts[anchor / kLanes];
  }
  Grouper grouper(tree, group_size_, starts, group_ends_);
  grouper.AddNode(tree.root());
  grouper.EndGroup();

  Question* sorted = questions_.data();
  for (uint32_t question = 0; question < anchors_.size(); ++question) {
    const Slot later =
        anchors_[std::min<size_t>(question + kPrefetchQuestions, anchors_.size() - 1)];
    if (later != kNone) __builtin_prefetch(sorted + starts[later / kLanes], 1);
    const Slot anchor = anchors_[question];
    if (anchor != kNone) sorted[starts[anchor / kLanes]++] = {question, anchor};
  }
}

void Plan::GroupByPlace(const Tree& tree, const Site& site, size_t questions) {
  static const std::vector<double> kNoPoints;
  const std::vector<double>& points = site.points == nullptr ? kNoPoints : *site.points;
  const int dimensions = tree.dimensions();
  Buffer<uint32_t>& order = subdivider_.order();
  ListAnswerable(questions, order);
  const double* places = points.data();
  if (site.anchored && !anchors_.empty()) {
    places_.resize(questions * dimensions);
    places = places_.data();
    for (size_t i = 0; i < order.size(); ++i) {
      tree.PrefetchCenter(anchors_[order[std::min(i + kPrefetchQuestions, order.size() - 1)]]);
      double* place = &places_[size_t{order[i]} * dimensions];
      tree.ReadCenter(anchors_[order[i]], place);
      PlacePoint(points, Placement::kAnchored, order[i], place, dimensions, place);
    }
  }

  subdivider_.Run({places, dimensions, 0}, group_size_);
  for (size_t i = 0; i < order.size(); ++i) questions_[i] = {order[i], AnchorOf(order[i])};
  for (const Subdivider::Cell& cell : subdivider_.cells()) group_ends_.push_back(cell.end);
}

void Plan::GroupInOrder(size_t questions) {
  Buffer<uint32_t>& order = subdivider_.order();
  ListAnswerable(questions, order);
  for (uint32_t i = 0; i < order.size(); ++i) questions_[i] = {order[i], AnchorOf(order[i])};
  for (size_t end = 0; end < order.size();) {
    group_ends_.push_back(end = std::min(end + group_size_, order.size()));
  }
}

void Plan::ListAnswerable(size_t questions, Buffer<uint32_t>& indexes) const {
  indexes.clear();
  uint32_t* next = indexes.Room(questions);
  for (uint32_t question = 0; question < questions; ++question) {
    if (anchors_.empty() || anchors_[question] != kNone) *next++ = question;
  }
  indexes.EndAt(next);
}

}  // namespace ambit::core
