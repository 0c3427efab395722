// What the peers share: a list of answers, and the loop over a tick's questions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tests/bench/contender.h"
#include "tests/bench/region/probes.h"
#include "tests/bench/region/work.h"

namespace ambit::bench {

// Writes one question's ids, with no branch and no check for room.
class HitWriter {
 public:
  explicit HitWriter(uint32_t* start) : end_(start) {}

  void AddIf(bool selected, uint32_t id) {
    *end_ = id;
    end_ += selected;
  }
  const uint32_t* end() const { return end_; }

 private:
  uint32_t* end_;
};

// A tick's answers, end to end. The memory is kept from tick to tick.
class HitLists {
 public:
  explicit HitLists(size_t entities) : entities_(entities) {}

  void Clear() { offsets_.resize(1); }

  HitWriter BeginAnswer() {
    const size_t needed = offsets_.back() + entities_ + 1;
    if (ids_.size() < needed) ids_.resize(2 * needed);
    return HitWriter(ids_.data() + offsets_.back());
  }
  void EndAnswer(HitWriter writer) { offsets_.push_back(writer.end() - ids_.data()); }

  size_t size() const { return offsets_.size() - 1; }
  std::span<const uint32_t> operator[](size_t i) const {
    return {ids_.data() + offsets_[i], ids_.data() + offsets_[i + 1]};
  }

  uint64_t Sum() const {
    uint64_t sum = 0;
    for (size_t i = 0; i < size(); ++i) sum += SumOf((*this)[i]);
    return sum;
  }

  std::vector<Digest> Digests() const {
    std::vector<Digest> digests(size());
    for (size_t i = 0; i < digests.size(); ++i) digests[i] = Digest::Of((*this)[i]);
    return digests;
  }

 private:
  size_t entities_;
  std::vector<uint32_t> ids_;
  std::vector<size_t> offsets_ = {0};
};

// A contender whose answers another can take.
class ListingPeer : public Contender {
 public:
  explicit ListingPeer(size_t entities) : hits_(entities) {}

  HitLists& hits() { return hits_; }
  uint64_t ReadAnswers() const override { return hits_.Sum(); }
  std::vector<Digest> Digests() const override { return hits_.Digests(); }

 private:
  HitLists hits_;
};

// Answers the questions one at a time, in the order asked. An Index has
//   void Update();  // Takes in the scene's last step.
//   // Calls visit(position, id) for each entity that the probe may select.
//   void Search(const auto& probe, const auto& visit);
template <typename Index>
class Peer : public ListingPeer {
 public:
  Peer(const RegionWork& work, const auto& source)
      : ListingPeer(work.scene.size()), work_(work), index_(source) {}

  void RunTick() override {
    index_.Update();
    work_.question == Question::kSphere ? Ask<SphereProbe>() : Ask<CompoundProbe>();
  }

 private:
  template <typename Shape>
  [[gnu::flatten]] void Ask() {
    hits().Clear();
    for (const uint64_t asker : work_.askers) {
      HitWriter writer = hits().BeginAnswer();
      const Shape probe(work_.scene.positions()[asker]);
      index_.Search(probe, [&](const Vec3& position, uint32_t id) {
        writer.AddIf(probe.Selects(position), id);
      });
      hits().EndAnswer(writer);
    }
  }

  const RegionWork& work_;
  Index index_;
};

// What an index that is rebuilt is made from. An id is a place in `points`.
template <size_t kDimensions>
struct PointSet {
  std::span<const Vec<kDimensions>> points;
  // For a grid: how far it runs along each axis, and the side of a cell.
  float extent;
  float cell_size;
};

// Rebuilding is the faster when everything moves, and updating when little does.
template <typename RebuiltIndex, typename UpdatedIndex>
std::unique_ptr<Contender> MakePeer(const RegionWork& work) {
  constexpr float kCellSize = 20;  // The fastest of the sizes from 10 to 61 that were tried.
  const Scene& scene = work.scene;
  if (!scene.all_move()) return std::make_unique<Peer<UpdatedIndex>>(work, scene);
  return std::make_unique<Peer<RebuiltIndex>>(
      work, PointSet<3>{scene.positions(), scene.extent()[0], kCellSize});
}

}  // namespace ambit::bench
