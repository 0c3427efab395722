#include "client/cli/question_command.h"

#include "client/cli/files.h"
#include "client/cli/typed_expression.h"
#include "core/base/checks.h"
#include "core/base/numbers.h"

namespace ambit::cli {

Usage QuestionCommand::Describe() {
  Usage usage = DescribeQuestion();
  usage.flags.push_back({.name = "--where",
                         .value = &where_,
                         .value_name = "EXPR",
                         .help = "Only the entities in this region count; see 'ambit query --help'",
                         .given = &where_given_});
  world_.AddTo(usage);
  moment_.AddTo(usage);
  return usage;
}

absl::StatusOr<Query> QuestionCommand::MakeFullQuery(int dimensions) const {
  absl::StatusOr<Query> query = MakeQuery(dimensions);
  AMBIT_RETURN_IF_ERROR(query.status());
  if (where_given_) {
    AMBIT_RETURN_IF_ERROR(
        core::Prefixed("--where: ", ParseTypedExpression(where_, {dimensions}).status()));
    query->Where(Expression(where_));
  }
  return moment_.Apply(*query);
}

absl::Status QuestionCommand::Run() {
  AMBIT_RETURN_IF_ERROR(moment_.Check());
  absl::StatusOr<OpenWorld> open = world_.Open();
  AMBIT_RETURN_IF_ERROR(open.status());
  const absl::StatusOr<Query> query = MakeFullQuery(open->world.dimensions());
  AMBIT_RETURN_IF_ERROR(query.status());
  const absl::StatusOr<Answered> answered = open->Ask({*query});
  AMBIT_RETURN_IF_ERROR(Explain(answered.status()));

  const Answer& answer = answered->answers[0];
  std::string out;
  for (size_t row = 0; row < answer.ids.size(); ++row) {
    core::AppendUnsigned(answer.ids[row], out);
    AppendCells(answer, row, out);
    out += '\n';
  }
  return Print(out);
}

}  // namespace ambit::cli
