#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/entities.h"
#include "client/cli/files.h"
#include "client/cli/picture/picture.h"
#include "client/cli/typed_expression.h"
#include "client/cli/world_flags.h"
#include "core/base/checks.h"
#include "core/text/numbers.h"

namespace ambit::cli {
namespace {

constexpr const char* kFooter = R"(EXPR joins these with not, and, or and parentheses:
  sphere(X,Y,Z; RADIUS)   box(X,Y,Z; X,Y,Z)    entities that touch the shape
  center(SHAPE)           inside(SHAPE)        with their centre in it; wholly in it
  any_tag(MASK)           all_tags(MASK)       with any bit of the mask; with every bit
  all                     none

Examples:
  ambit query --entities map.csv 'sphere(0,0,0; 30) and not box(-5,-5,0; 5,5,9)'
  ambit query --entities map.csv --svg seen.svg 'sphere(100,100,0; 80)'
  ambit query --server 127.0.0.1:7420 --count 'any_tag(0x4)'
  ambit query --server 127.0.0.1:7420 --file questions.txt)";

// A tick asks as many questions as it can while its reply is sure to be of a moderate size.
constexpr uint64_t kMaxQueriesPerTick = 1024;
constexpr uint64_t kMaxRowsPerTick = 16'000'000;

Picture PictureOf(const core::EntityTable& world, const std::string& expression,
                  const core::Region& region, std::span<const EntityId> selected) {
  Group others{.label = "not selected", .color = kMutedColor};
  Group chosen{.label = "selected", .color = kHighlightColor, .emphasized = true};
  for (size_t row = 0; row < world.size(); ++row) {
    (std::ranges::binary_search(selected, world.rows.ids[row]) ? chosen : others)
        .rows.push_back(row);
  }
  return {.title = expression,
          .groups = {std::move(others), std::move(chosen)},
          .outlines = OutlinesOf(region)};
}

class QueryCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{
        .name = "query",
        .summary = "Print the ids of the entities in a region, ascending",
        .flags = {{.name = "EXPR",
                   .value = &expression_,
                   .help = "The region",
                   .given = &expression_given_},
                  {.name = "--file",
                   .value = &file_,
                   .value_name = "EXPRS.txt",
                   .help = "Answer each line of this file on one line; - is standard input",
                   .given = &file_given_},
                  {.name = "--count", .value = &count_, .help = "Print how many, and not which"},
                  {.name = "--conservative",
                   .value = &conservative_,
                   .help = "Accept extras that are within the distance kernel's error"},
                  {.name = "--svg",
                   .value = &svg_,
                   .value_name = "FILE",
                   .help = "Also draw the world, the region and the answer",
                   .given = &svg_given_}},
        .footer = kFooter};
    world_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    if (expression_given_ == file_given_) {
      return absl::InvalidArgumentError("give either an expression or --file");
    }
    if (file_given_ && svg_given_) {
      return absl::InvalidArgumentError("--svg draws one expression, so it cannot go with --file");
    }
    if (file_ == kStandardInput && world_.reads_standard_input()) {
      return absl::InvalidArgumentError("--file and --entities cannot both be standard input");
    }
    absl::StatusOr<OpenWorld> open = world_.Open();
    AMBIT_RETURN_IF_ERROR(open.status());
    return file_given_ ? AnswerFile(*open) : AnswerExpression(open->world);
  }

 private:
  absl::StatusOr<QueryTicket> Ask(const std::string& expression, Tick& tick) const {
    Query query(Expression(expression));
    if (conservative_) query.Conservative();
    return FromSdk(tick.Ask(count_ && !svg_given_ ? query.CountOnly() : query.OrderById()));
  }

  void Append(const Answer& answer, char separator, std::string& out) const {
    if (count_) return core::AppendUnsigned(answer.count, out);
    for (size_t row = 0; row < answer.ids.size(); ++row) {
      if (row > 0) out += separator;
      core::AppendUnsigned(answer.ids[row], out);
    }
  }

  absl::Status AnswerExpression(World& world) const {
    const absl::StatusOr<core::Region> region =
        ParseTypedExpression(expression_, world.dimensions());
    AMBIT_RETURN_IF_ERROR(region.status());
    Tick tick = world.NewTick();
    const absl::StatusOr<QueryTicket> ticket = Ask(expression_, tick);
    AMBIT_RETURN_IF_ERROR(ticket.status());
    // In the same tick, so that the picture shows the version that was asked.
    const QueryTicket all = svg_given_ ? tick.Ask(AllEntities()).value() : QueryTicket();
    const absl::StatusOr<Reply> reply = FromSdk(world.Run(tick, kPatientCall));
    AMBIT_RETURN_IF_ERROR(reply.status());
    const absl::StatusOr<Answer> answer = OnlyAnswer(*reply, *ticket);
    AMBIT_RETURN_IF_ERROR(answer.status());

    if (svg_given_) {
      const absl::StatusOr<Answer> everything = OnlyAnswer(*reply, all);
      AMBIT_RETURN_IF_ERROR(everything.status());
      const core::EntityTable table = ToTable(*everything, world.dimensions());
      AMBIT_RETURN_IF_ERROR(
          WriteFile(svg_, DrawSvg(table, PictureOf(table, expression_, *region, answer->ids))));
    }
    std::string out;
    Append(*answer, '\n', out);
    return Print(out.empty() ? out : out += '\n');
  }

  absl::Status AnswerFile(OpenWorld& open) const {
    std::vector<std::string> expressions;
    AMBIT_RETURN_IF_ERROR(ForEachLine(file_, [&](std::string_view line) {
      expressions.emplace_back(line);
      return ParseTypedExpression(line, open.world.dimensions()).status();
    }));
    const absl::StatusOr<WorldInfo> info =
        FromSdk(open.connection.client.GetWorldInfo(open.world.name()));
    AMBIT_RETURN_IF_ERROR(info.status());
    const uint64_t most_rows = count_ ? 1 : std::max<uint64_t>(info->entities, 1);
    const size_t batch = std::clamp<uint64_t>(kMaxRowsPerTick / most_rows, 1, kMaxQueriesPerTick);
    for (std::span<const std::string> rest = expressions; !rest.empty();) {
      const size_t size = std::min(batch, rest.size());
      AMBIT_RETURN_IF_ERROR(AnswerBatch(open.world, rest.first(size)));
      rest = rest.subspan(size);
    }
    return absl::OkStatus();
  }

  absl::Status AnswerBatch(World& world, std::span<const std::string> expressions) const {
    Tick tick = world.NewTick();
    std::vector<QueryTicket> tickets;
    for (const std::string& expression : expressions) {
      const absl::StatusOr<QueryTicket> ticket = Ask(expression, tick);
      AMBIT_RETURN_IF_ERROR(ticket.status());
      tickets.push_back(*ticket);
    }
    const absl::StatusOr<Reply> reply = FromSdk(world.Run(tick, kPatientCall));
    AMBIT_RETURN_IF_ERROR(reply.status());
    std::string out;
    for (const QueryTicket ticket : tickets) {
      const absl::StatusOr<Answer> answer = OnlyAnswer(*reply, ticket);
      AMBIT_RETURN_IF_ERROR(answer.status());
      Append(*answer, ' ', out);
      out += '\n';
    }
    return Print(out);
  }

  std::string expression_;
  std::string file_;
  std::string svg_;
  bool expression_given_ = false;
  bool file_given_ = false;
  bool svg_given_ = false;
  bool count_ = false;
  bool conservative_ = false;
  WorldFlags world_;
};

}  // namespace

std::unique_ptr<Command> NewQueryCommand() { return std::make_unique<QueryCommand>(); }

}  // namespace ambit::cli
