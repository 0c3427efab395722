#include "core/query/fog.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/query/field_lookups.h"
#include "core/query/membership.h"
#include "core/query/search.h"
#include "core/query/sight.h"
#include "core/query/variation.h"
#include "core/region/column.h"
#include "core/region/shape_columns.h"

namespace ambit::core {
namespace {

constexpr size_t kViewersBetweenPolls = 16;

// Adds to a key all that decides what a region selects in one question. An anchor counts only for
// what is read from it, so that a whole team's questions about its own group have one key.
struct Describer {
  void Add(const Region& region) const {
    key.Add(static_cast<uint8_t>(region.part.index()));
    if (const std::optional<ShapeColumns> shape = ColumnsOf(region)) {
      for (const ShapeColumn& column : shape->columns) {
        AddRow(*column.values, column.role == Role::kCorners
                                   ? column.values->size()
                                   : shape->Width(column, context.scene->dimensions()));
      }
    }
    std::visit(*this, region.part);
    key.Add(OperandsOf(region).size());
    for (const Region& operand : OperandsOf(region)) Add(operand);
  }

  void operator()(const AnyTag& test) const { AddRow(test.mask, 1); }
  void operator()(const AllTags& test) const { AddRow(test.mask, 1); }
  void operator()(const Group& test) const { key.Add(GroupOf(test, context, question)); }
  void operator()(const Visible& /*visible*/) const { key.Add(question.anchor); }

  void operator()(const Phase& test) const {
    key.Add(PhaseOf(test, context, question));
    key.Add(test.exact);
  }

  void operator()(const IdLists& lists) const {
    const std::span<const EntityId> ids = lists.ids;
    key.AddAll(lists.counts.empty() ? ids
                                    : ids.subspan(context.sets->Starts(lists)[question.index],
                                                  lists.counts[question.index]));
  }

  void operator()(const TrackRange& range) const {
    key.AddAll(std::span<const char>(range.track));
    AddRow(range.distances, 2);
    AddRow(range.alongs, 2);
    AddRow(range.cross, 2);
    key.Add(range.whole_family);
    AddPlacing(range);
  }

  // Viewers are chosen without a margin, so the other parts have nothing to add.
  template <typename Part>
  void operator()(const Part& part) const {
    if constexpr (SpatialShape<Part>) AddPlacing(part);
  }

  template <typename Part>
  void AddPlacing(const Part& part) const {
    key.Add(part.match);
    key.Add(part.placement);
    if (part.placement != Placement::kFixed) key.Add(question.anchor);
  }

  template <typename T>
  void AddRow(const std::vector<T>& column, size_t width) const {
    key.AddAll(column.empty() ? std::span<const T>()
                              : std::span(RowOf(column, question.index, width), width));
  }

  const LookupContext& context;
  Question question;
  SetKey& key;
};

}  // namespace

// Looks from each viewer in turn, and passes over what has already been seen.
class FogTest::Survey final : public BlockLookups {
 public:
  void Run(const LookupContext& context, const Region& viewers, Question question, double growth,
           SlotSet& seen) {
    const Scene& scene = *context.scene;
    chooser_.Start(scene, viewers, *context.sets);
    chooser_.Bind(question);
    viewers_.clear();
    chooser_.Find({}, kNone, viewers_);

    // A search cannot shrink a sight below 0, so it finds too many, and Gather() settles them.
    const double widening = std::max(growth, 0.0);
    seen_ = &seen;
    program_.Compile(visible_, context.snapshot().space());
    program_.set_lookups(this);
    sight_.Start(context, program_.steps().front(), widening);
    for (size_t i = 0; i < viewers_.size(); ++i) {
      if (i % kViewersBetweenPolls == 0 && context.sets->ShouldStop()) return;
      const Slot viewer = viewers_[i];
      const Solid solid = scene.SolidAt(viewer);
      program_.Bind(0, &solid, context.extras().sight(context.row(viewer)) + widening);
      sight_.Bind({.index = 0, .anchor = viewer});
      found_.clear();
      search_.Run(scene, program_, {}, kNone, found_);
      found_.push_back(viewer);
      Gather(scene.tree(), [&](Slot slot) {
        return growth >= 0 || slot == viewer || sight_.Holds(slot, growth);
      });
    }
  }

  Verdict Children(uint32_t /*step*/, uint32_t node, const RangeBlock& children, LaneMask wanted,
                   Verdict shape) override {
    const Verdict seen = seen_->Children(node);
    return sight_.Children(node, children, wanted & ~seen.sure, shape) & ~seen;
  }

  Verdict Members(uint32_t /*step*/, uint32_t leaf, const EntityBlock& members, LaneMask wanted,
                  Verdict shape) override {
    return sight_.Members(leaf, members, wanted, shape);
  }

 private:
  // Adds those found that pass `test`. A leaf's members are found together.
  template <typename Test>
  void Gather(const Tree& tree, Test test) {
    for (size_t i = 0; i < found_.size();) {
      const uint32_t leaf = found_[i] / kLanes;
      LaneMask members = 0;
      for (; i < found_.size() && found_[i] / kLanes == leaf; ++i) {
        members |= LaneMask{test(found_[i])} << found_[i] % kLanes;
      }
      if (members != 0) seen_->Add(tree, leaf, members);
    }
  }

  const Region visible_{Visible{}};
  Membership chooser_;
  Buffer<Slot> viewers_;
  Program program_;
  SightTest sight_;
  Search search_;
  Buffer<Slot> found_;
  SlotSet* seen_ = nullptr;
};

FogTest::FogTest() = default;
FogTest::FogTest(FogTest&& other) noexcept = default;
FogTest& FogTest::operator=(FogTest&& other) noexcept = default;
FogTest::~FogTest() = default;

void FogTest::Start(const LookupContext& context, const Step& step) {
  context_ = context;
  viewers_ = &OperandsOf(*step.source).front();
  varies_ = Varies(*viewers_, context.scene->dimensions());
  stale_ = true;
  seen_ = nullptr;
}

void FogTest::Refresh(double growth) {
  key_.Start(Lookup::kSeenBy);
  key_.Add(growth + 0.0);  // Never -0.
  Describer{context_, question_, key_}.Add(*viewers_);
  if (seen_ == nullptr || key_.bytes() != seen_key_.bytes()) {
    seen_ = context_.sets->Get(key_.bytes(), [&](SlotSet& seen) {
      if (survey_ == nullptr) survey_ = std::make_unique<Survey>();
      survey_->Run(context_, *viewers_, question_, growth, seen);
    });
    std::swap(key_, seen_key_);
  }
  stale_ = false;
  growth_ = growth;
}

}  // namespace ambit::core
