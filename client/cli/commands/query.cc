#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/files.h"
#include "client/cli/flags/axes_flags.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/flags/world_flags.h"
#include "client/cli/open_world.h"
#include "client/cli/picture/level_image.h"
#include "client/cli/picture/picture.h"
#include "client/cli/status.h"
#include "client/cli/typed_expression.h"
#include "core/base/numbers.h"

namespace ambit::cli {
namespace {

constexpr const char* kQueryFooter = R"(EXPR joins these with not, and, or and parentheses:
  SHAPE            entities that touch the shape
  center(SHAPE)    with their centre in it
  inside(SHAPE)    wholly in it
  any_tag(MASK)    with any bit of the mask
  all_tags(MASK)   with every bit
  group(N)         in this group
  phase(N)         sharing this phase: theirs is equal, or either is 0
  exact_phase(N)   in this phase
  any_phase        all, but its branch sees beyond the anchor's phase
  ids(ID,ID,...)
  seen_by(EXPR)    visible from any entity in the region
  seen_by(EXPR; unblocked; on_ground; shares_tag(MASK))
                   the same, with any of these rules for each viewer
  margin(EXPR; M)  as EXPR, with a leave margin of its own in a watch
  all, none
With --anchor, which sees only those who share its phase:
  visible          visible from the anchor
  unblocked        not hidden from it by an obstacle
  unblocked(eye 1.7; target 1; mask 0x1)
                   with the line's ends raised, and only obstacles with a bit of
                   the mask; each part may be left out
  visible(unblocked)
                   visible, and not hidden by an obstacle
  visible(on_ground)
                   visible, measured on the ground alone; "; unblocked" may follow
  shares_tag(MASK) with one of the anchor's tags within the mask
  around(RADIUS)   the sphere about it
  anchored(SHAPE)  the shape, measured from it; turned(SHAPE) also turns with it
  group(anchor), phase(anchor), exact_phase(anchor)

A SHAPE is one of these. An ANGLE is in radians, or in degrees as in 45deg.
  sphere(X,Y,Z; RADIUS)
  box(X,Y,Z; X,Y,Z)
  oriented_box(X,Y,Z; HALF_X,HALF_Y,HALF_Z; QW,QX,QY,QZ or a heading ANGLE)
  capsule(X,Y,Z; X,Y,Z; RADIUS)
  cone(X,Y,Z; DX,DY,DZ; HALF_ANGLE; RANGE)
On the ground, where each may end in "; height LOW,HIGH":
  circle(X,Y; RADIUS)
  sector(X,Y; DX,DY; HALF_ANGLE; RADIUS)
  polygon(X,Y; X,Y; X,Y; ...)
On a track, where all but the name may be left out, and that too if anchored:
  track("NAME"; distance FROM,TO or along FROM,TO; cross LOW,HIGH; family)

Examples:
  ambit query --entities map.csv 'sphere(0,0,0; 30) and not box(-5,-5,0; 5,5,9)'
  ambit query --entities map.csv --svg seen.svg 'sector(100,100; 1,0; 30deg; 80)'
  ambit query --server 127.0.0.1:7420 --count 'any_tag(0x4)'
  ambit query --entities units.csv --anchor 7 'visible and not group(anchor)'
  ambit query --entities cars.csv --tracks Spa.csv 'track("Spa"; along 0,500)'
  ambit query --server 127.0.0.1:7420 --file questions.txt)";

// A tick asks as many questions as it can while its reply is sure to be of a moderate size.
constexpr uint64_t kMaxQueriesPerTick = 1024;
constexpr uint64_t kMaxRowsPerTick = 16'000'000;

Picture PictureOf(const EntityTable& world, const std::string& expression,
                  std::vector<Outline> outlines, std::span<const EntityId> selected) {
  Group others{.label = "not selected", .color = kMutedColor};
  Group chosen{.label = "selected", .color = kHighlightColor, .emphasized = true};
  for (size_t row = 0; row < world.size(); ++row) {
    (std::ranges::binary_search(selected, world.rows.ids[row]) ? chosen : others)
        .rows.push_back(row);
  }
  return {.title = expression,
          .groups = {std::move(others), std::move(chosen)},
          .outlines = std::move(outlines)};
}

// Requires that the table is in order of id, and has this one.
core::Viewpoint ViewpointOf(const EntityTable& table, EntityId id, const core::Space& space) {
  const size_t row = std::ranges::lower_bound(table.rows.ids, id) - table.rows.ids.begin();
  return {.center = core::Flatten(table.position(row), space.ground),
          .rotation = core::RotationOf(table.orientation(row)),
          .sight = table.rows.extras.sights[row]};
}

class QueryCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{
        .name = "query",
        .summary = "Print the ids of the entities in a region, ascending",
        .flags = {{.name = "EXPR", .value = &expression_, .help = "The region"},
                  {.name = "--file",
                   .value = &file_,
                   .value_name = "EXPRS.txt",
                   .help = "Answer each line of this file on one line; - is standard input"},
                  {.name = "--anchor",
                   .value = UnsignedInto(anchor_),
                   .value_name = "ID",
                   .help = "The entity that anchored forms go by. It is left out of the answer"},
                  {.name = "--count", .value = &count_, .help = "Print how many, and not which"},
                  {.name = "--conservative",
                   .value = &conservative_,
                   .help = "Accept extras that are within the distance kernel's error"},
                  {.name = "--svg",
                   .value = &svg_,
                   .value_name = "FILE",
                   .help = "Also draw the world, its level, the region and the answer"}},
        .footer = kQueryFooter};
    world_.AddTo(usage);
    moment_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    if (expression_.has_value() == file_.has_value()) {
      return absl::InvalidArgumentError("give either an expression or --file");
    }
    if (file_ && svg_) {
      return absl::InvalidArgumentError("--svg draws one expression, so it cannot go with --file");
    }
    if (svg_) {
      AMBIT_RETURN_IF_ERROR(world_.CheckOutput("--svg", *svg_));
    }
    AMBIT_RETURN_IF_ERROR(moment_.Check());
    AMBIT_ASSIGN_OR_RETURN(OpenWorld open, world_.Open());
    return file_ ? AnswerFile(open) : AnswerExpression(open);
  }

 private:
  Query MakeQuery(const std::string& expression) const {
    Query query(Expression(expression));
    if (anchor_) query.For(*anchor_);
    if (conservative_) query.Conservative();
    return moment_.Apply(count_ && !svg_ ? query.CountOnly() : query.OrderById());
  }

  void Append(const Answer& answer, char separator, std::string& out) const {
    if (count_) return core::AppendUnsigned(answer.count, out);
    for (size_t row = 0; row < answer.ids.size(); ++row) {
      if (row > 0) out += separator;
      core::AppendUnsigned(answer.ids[row], out);
    }
  }

  absl::Status AnswerExpression(OpenWorld& open) const {
    const int dimensions = open.world.dimensions();
    AMBIT_ASSIGN_OR_RETURN(
        const core::Region region,
        ParseTypedExpression(*expression_, SpaceOfSettings(open.world.settings()),
                             anchor_.has_value()));
    AMBIT_RETURN_IF_ERROR(NoteUnknownTracks(open, region));
    std::vector<Query> queries = {MakeQuery(*expression_)};
    // In the same tick, so that the picture shows the version that was asked.
    if (svg_) queries.push_back(moment_.Apply(AllEntities(dimensions)));
    AMBIT_ASSIGN_OR_RETURN(const Answered answered, open.Ask(queries));
    const Answer& answer = answered.answers[0];
    if (svg_) {
      AMBIT_RETURN_IF_ERROR(Draw(open, ToTable(answered.answers[1], dimensions), region, answer));
    }
    std::string out;
    Append(answer, '\n', out);
    return Print(out.empty() ? out : out += '\n');
  }

  absl::Status Draw(const OpenWorld& open, const EntityTable& table, const core::Region& region,
                    const Answer& answer) const {
    AMBIT_ASSIGN_OR_RETURN(const auto bodies,
                           FetchBodies(open.connection.client, open.world.name()));
    const core::Space space = SpaceOfSettings(open.world.settings());
    const core::Viewpoint anchor =
        anchor_ ? ViewpointOf(table, *anchor_, space) : core::Viewpoint();
    Picture picture = PictureOf(table, *expression_, OutlinesOf(region, space, anchor), answer.ids);
    AMBIT_ASSIGN_OR_RETURN(picture.level,
                           FetchLevelToDraw(open.connection.client, open.world.name(), space));
    return WriteFile(*svg_, DrawSvg(table, space, bodies, picture));
  }

  absl::Status AnswerFile(OpenWorld& open) const {
    std::vector<std::string> expressions;
    AMBIT_RETURN_IF_ERROR(ForEachLine(*file_, [&](std::string_view line) {
      expressions.emplace_back(line);
      const auto region =
          ParseTypedExpression(line, {open.world.dimensions()}, anchor_.has_value());
      return region.ok() ? NoteUnknownTracks(open, *region) : region.status();
    }));
    AMBIT_ASSIGN_OR_RETURN(const WorldInfo info, open.Info());
    const uint64_t most_rows = count_ ? 1 : std::max<uint64_t>(info.entities, 1);
    const size_t batch = std::clamp<uint64_t>(kMaxRowsPerTick / most_rows, 1, kMaxQueriesPerTick);
    for (std::span<const std::string> rest = expressions; !rest.empty();) {
      const size_t size = std::min(batch, rest.size());
      AMBIT_RETURN_IF_ERROR(AnswerBatch(open, rest.first(size)));
      rest = rest.subspan(size);
    }
    return absl::OkStatus();
  }

  absl::Status AnswerBatch(OpenWorld& open, std::span<const std::string> expressions) const {
    std::vector<Query> queries;
    queries.reserve(expressions.size());
    for (const std::string& expression : expressions) queries.push_back(MakeQuery(expression));
    AMBIT_ASSIGN_OR_RETURN(const Answered answered, open.Ask(queries));
    std::string out;
    for (const Answer& answer : answered.answers) {
      Append(answer, ' ', out);
      out += '\n';
    }
    return Print(out);
  }

  std::optional<std::string> expression_;
  std::optional<std::string> file_;
  std::optional<std::string> svg_;
  std::optional<uint64_t> anchor_;
  bool count_ = false;
  bool conservative_ = false;
  WorldFlags world_;
  MomentFlags moment_;
};

}  // namespace

std::unique_ptr<Command> NewQueryCommand() { return std::make_unique<QueryCommand>(); }

}  // namespace ambit::cli
