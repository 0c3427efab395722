// `ambit nearest`, `ambit cast` and `ambit pairs`.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "ambit/client.h"
#include "client/cli/command.h"
#include "client/cli/files.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/flags/world_flags.h"
#include "client/cli/row_questions.h"
#include "client/cli/status.h"
#include "client/cli/typed_expression.h"
#include "core/base/numbers.h"

namespace ambit::cli {
namespace {

// A command that asks one question and prints a line for each row of the answer. It takes the flags
// that say of which world, at what moment, and of which entities.
class QuestionCommand : public Command {
 public:
  Usage Describe() final {
    Usage usage = DescribeQuestion();
    usage.flags.push_back(
        {.name = "--where",
         .value = &where_,
         .value_name = "EXPR",
         .help = "Only the entities in this region count; see 'ambit query --help'"});
    world_.AddTo(usage);
    moment_.AddTo(usage);
    return usage;
  }

  absl::Status Run() final {
    AMBIT_RETURN_IF_ERROR(moment_.Check());
    AMBIT_RETURN_IF_ERROR(Prepare(world_.files()));
    AMBIT_ASSIGN_OR_RETURN(OpenWorld open, world_.Open());
    if (where_) {
      AMBIT_RETURN_IF_ERROR(core::Prefixed(
          "--where: ", ParseTypedExpression(*where_, {open.world.dimensions()}).status()));
    }
    return Explain(PrintAnswer(open));
  }

 protected:
  virtual absl::Status PrintAnswer(OpenWorld& open) const {
    AMBIT_ASSIGN_OR_RETURN(const Query query, MakeQuery(open.world.dimensions()));
    AMBIT_ASSIGN_OR_RETURN(const Answered answered, open.Ask({WithSharedFlags(query)}));
    std::string out;
    AppendRows(answered.answers[0], '\n', out);
    return Print(out.empty() ? out : out += '\n');
  }

  Query WithSharedFlags(Query query) const {
    if (where_) query.Where(Expression(*where_));
    return moment_.Apply(std::move(query));
  }

  void AppendRows(const Answer& answer, char separator, std::string& out) const {
    for (size_t row = 0; row < answer.ids.size(); ++row) {
      if (row > 0) out += separator;
      core::AppendUnsigned(answer.ids[row], out);
      AppendCells(answer, row, out);
    }
  }

 private:
  virtual Usage DescribeQuestion() = 0;
  // Checks the flags and reads any file of its own, before the world is opened.
  virtual absl::Status Prepare(FileReader& /*files*/) { return absl::OkStatus(); }
  virtual absl::StatusOr<Query> MakeQuery(int dimensions) const = 0;
  // Appends the cells that follow the row's id, each after a comma.
  virtual void AppendCells(const Answer& answer, size_t row, std::string& out) const = 0;
  // Rewords a failure of the question in terms of the flags.
  virtual absl::Status Explain(const absl::Status& status) const { return status; }

  std::optional<std::string> where_;
  WorldFlags world_;
  MomentFlags moment_;
};

constexpr const char* kNearestFooter =
    R"(Distance is to an entity's surface, and 0 inside it. Ties go by id. --where filters
before the nearest are chosen.

Examples:
  ambit nearest --entities map.csv -k 5 --at -20,40,0
  ambit nearest --server 127.0.0.1:7420 -k 1 --at 0,0,0 --within 30 --where 'any_tag(2)')";

class NearestCommand : public QuestionCommand {
  Usage DescribeQuestion() override {
    return {.name = "nearest",
            .summary = "Print id,distance for the entities nearest to a point",
            .flags = {{.name = "-k",
                       .value = UnsignedInto(count_, UINT32_MAX),
                       .value_name = "K",
                       .help = "How many, at most",
                       .required = true},
                      {.name = "--at",
                       .value = PointInto(point_),
                       .value_name = "X,Y,Z",
                       .help = "The point",
                       .required = true},
                      {.name = "--within",
                       .value = RealInto(range_, core::Sign::kNonNegative),
                       .value_name = "R",
                       .help = "Only those at most this far away"}},
            .footer = kNearestFooter};
  }

  absl::StatusOr<Query> MakeQuery(int dimensions) const override {
    AMBIT_RETURN_IF_ERROR(CheckPoint("--at", point_, dimensions));
    Query query = Nearest(count_.value_or(0)).From(point_).WithDistances();
    if (range_) query.Within(*range_);
    return query;
  }

  void AppendCells(const Answer& answer, size_t row, std::string& out) const override {
    core::AppendReal(answer.distances[row], out += ',');
  }

  std::optional<uint64_t> count_;
  std::vector<double> point_;
  std::optional<double> range_;
};

constexpr const char* kCastFooter =
    R"(A fraction is how much of the way the cast has gone when it first touches the entity
or the obstacle: 0 if it does at the start. The first hit comes first, and ties go by id.
With --file, each row's hits are on one line, with spaces between them.

Examples:
  ambit cast --entities map.csv --from -5,0,1 --to 200,80,1
  ambit cast --entities map.csv --from 0,0,1 --to 9,9,1 --radius 0.5 --first --ignore 7
  ambit cast --level dungeon.obj --file segments.csv --first)";

class CastCommand : public QuestionCommand {
  Usage DescribeQuestion() override {
    return {.name = "cast",
            .summary = "Print id,fraction for what a ray or a moving sphere hits",
            .flags = {{.name = "--from",
                       .value = PointInto(from_),
                       .value_name = "X,Y,Z",
                       .help = "Where it starts"},
                      {.name = "--to",
                       .value = PointInto(to_),
                       .value_name = "X,Y,Z",
                       .help = "Where it ends"},
                      {.name = "--file",
                       .value = &path_,
                       .value_name = "SEGMENTS.csv",
                       .help = "Instead, cast each row of from_x,from_y,from_z,to_x,to_y,to_z"},
                      {.name = "--radius",
                       .value = RealInto(radius_, core::Sign::kNonNegative),
                       .value_name = "R",
                       .help = "Move a sphere of this radius, instead of a point"},
                      {.name = "--first", .value = &first_, .help = "Print the first hit alone"},
                      {.name = "--ignore",
                       .value = UnsignedInto(ignored_),
                       .value_name = "ID",
                       .help = "Leave out this entity, such as the shooter; it must exist"},
                      ObstacleMaskFlag(mask_)},
            .footer = kCastFooter};
  }

  absl::Status Prepare(FileReader& files) override {
    if (path_.has_value() != from_.empty() || path_.has_value() != to_.empty()) {
      return absl::InvalidArgumentError("give either --from and --to, or --file");
    }
    if (!path_) return absl::OkStatus();
    AMBIT_ASSIGN_OR_RETURN(segments_, files.Read(*path_, ParseSegmentFile));
    return absl::OkStatus();
  }

  absl::Status PrintAnswer(OpenWorld& open) const override {
    if (!path_) return QuestionCommand::PrintAnswer(open);
    const auto ask = [this](size_t first, size_t count) {
      return WithSharedFlags(WithCastFlags(
          {Each(segments_.from.Slice(first, count)), Each(segments_.to.Slice(first, count))}));
    };
    return PrintLineForEachRow(
        open, *path_, segments_.from, ask,
        [this](const Answer& answer, std::string& out) { AppendRows(answer, ' ', out); });
  }

  absl::StatusOr<Query> MakeQuery(int dimensions) const override {
    AMBIT_RETURN_IF_ERROR(CheckPoint("--from", from_, dimensions));
    AMBIT_RETURN_IF_ERROR(CheckPoint("--to", to_, dimensions));
    return WithCastFlags({from_, to_});
  }

  Query WithCastFlags(Cast cast) const {
    if (mask_) cast.Obstacles(*mask_);
    if (radius_) cast.Radius(*radius_);
    if (first_) cast.FirstHit();
    if (ignored_) cast.For(*ignored_);
    return Query(cast);
  }

  void AppendCells(const Answer& answer, size_t row, std::string& out) const override {
    core::AppendReal(answer.fractions[row], out += ',');
  }

  absl::Status Explain(const absl::Status& status) const override {
    if (!ignored_ || !absl::StartsWith(status.message(), "anchors:")) return status;
    return absl::NotFoundError(absl::StrCat("--ignore: there is no entity ", *ignored_));
  }

  std::vector<double> from_;
  std::vector<double> to_;
  std::optional<std::string> path_;
  SegmentRows segments_;
  std::optional<uint64_t> mask_;
  std::optional<double> radius_;
  bool first_ = false;
  std::optional<uint64_t> ignored_;
};

constexpr const char* kPairsFooter =
    R"(Each pair comes once, with a < b, ascending. --contacts adds, after any time:
a's sphere, b's sphere, the point, the normal from a to b, and the depth.

Examples:
  ambit pairs --entities map.csv --layer 0x1,0x3
  ambit pairs --entities robots.csv --bodies spheres.csv --contacts
  ambit pairs --server 127.0.0.1:7420 --within 0.5)";

void AppendContact(const Answer& answer, size_t row, std::string& out) {
  const size_t dimensions = answer.normals.size() / answer.ids.size();
  core::AppendUnsigned(answer.first_spheres[row], out += ',');
  core::AppendUnsigned(answer.second_spheres[row], out += ',');
  core::AppendRealCells(answer.contact_points.subspan(row * dimensions, dimensions), out);
  core::AppendRealCells(answer.normals.subspan(row * dimensions, dimensions), out);
  core::AppendReal(answer.depths[row], out += ',');
}

class PairsCommand : public QuestionCommand {
  Usage DescribeQuestion() override {
    return {
        .name = "pairs",
        .summary = "Print a,b for the entities that touch each other, or soon will",
        .flags = {{.name = "--within",
                   .value = RealInto(seconds_, core::Sign::kNonNegative),
                   .value_name = "SECONDS",
                   .help = "Look ahead by velocity, and print a,b,time of the first touch"},
                  {.name = "--layer",
                   .value = MaskPairInto(layers_),
                   .value_name = "A,B",
                   .help = "Only where one has a tag of mask A and the other of B; 0 is any "
                           "entity. Repeat it to allow more",
                   .repeats = true},
                  {.name = "--contacts", .value = &contacts_, .help = "Also print where and how"}},
        .footer = kPairsFooter};
  }

  absl::StatusOr<Query> MakeQuery(int /*dimensions*/) const override {
    Pairs pairs;
    if (seconds_) pairs.Within(*seconds_);
    for (const auto& [tags, other_tags] : layers_) pairs.Layer(tags, other_tags);
    if (contacts_) pairs.WithContacts();
    return Query(pairs);
  }

  void AppendCells(const Answer& answer, size_t row, std::string& out) const override {
    core::AppendUnsigned(answer.other_ids[row], out += ',');
    if (seconds_) core::AppendReal(answer.times[row], out += ',');
    if (contacts_) AppendContact(answer, row, out);
  }

  std::optional<double> seconds_;
  std::vector<std::pair<uint64_t, uint64_t>> layers_;
  bool contacts_ = false;
};

}  // namespace

std::unique_ptr<Command> NewNearestCommand() { return std::make_unique<NearestCommand>(); }
std::unique_ptr<Command> NewCastCommand() { return std::make_unique<CastCommand>(); }
std::unique_ptr<Command> NewPairsCommand() { return std::make_unique<PairsCommand>(); }

}  // namespace ambit::cli
