// Crowds in 3D. Players watch what is around them, and a few entities cast area spells.

#include <memory>
#include <vector>

#include "client/cli/loadtest/swarm.h"

namespace ambit::cli::loadtest {
namespace {

class MmoScene : public Swarm {
 public:
  MmoScene(const Load& load, uint64_t seed)
      : Swarm(load, kDimensions, seed),
        casters_((load.count + kEntitiesPerCaster - 1) / kEntitiesPerCaster) {}

  Region View() const override { return Around(kViewRange); }

  void MoveTo(uint64_t frame) override {
    Swarm::MoveTo(frame);
    for (size_t i = 0; i < casters_.size(); ++i) {
      casters_[i] = (frame * casters_.size() + i) % ids().size();
    }
  }

  Status AddEntities(Tick& tick) const override {
    for (const EntityId id : ids()) {
      Status added = tick.Upsert({.id = id, .position = position(id), .radius = kRadius});
      if (!added.ok()) return added;
    }
    return {};
  }

  std::vector<Query> Queries() const override {
    return {Query(Around(kSpellRange)).ForEach(casters_)};
  }

  std::vector<EntityId> InView(EntityId watcher) const override {
    return Near(watcher, kViewRange + kRadius);
  }

  void Check(std::span<const Answers> answers, uint64_t turn, Findings& findings) const override {
    const size_t question = turn % casters_.size();
    const EntityId caster = casters_[question];
    findings.Compare("spell", caster, answers[0][question].ids,
                     Near(caster, kSpellRange + kRadius));
  }

 private:
  static constexpr int kDimensions = 3;
  static constexpr double kRadius = 0.5;
  static constexpr double kViewRange = 30;
  static constexpr double kSpellRange = 8;
  static constexpr size_t kEntitiesPerCaster = 1000;

  std::vector<EntityId> casters_;
};

}  // namespace

std::unique_ptr<Scene> NewMmoScene(const Load& load, uint64_t seed) {
  return std::make_unique<MmoScene>(load, seed);
}

}  // namespace ambit::cli::loadtest
