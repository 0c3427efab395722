#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/command.h"
#include "client/cli/flags/moment_flags.h"
#include "client/cli/flags/world_flags.h"

namespace ambit::cli {

// A command that asks one question and prints a line for each row of the answer. It takes the flags
// that say of which world, at what moment, and of which entities.
class QuestionCommand : public Command {
 public:
  Usage Describe() final;
  absl::Status Run() final;

 private:
  virtual Usage DescribeQuestion() = 0;
  virtual absl::StatusOr<Query> MakeQuery(int dimensions) const = 0;
  // Appends the cells that follow the row's id, each after a comma.
  virtual void AppendCells(const Answer& answer, size_t row, std::string& out) const = 0;
  // Rewords a failure of the question in terms of the flags.
  virtual absl::Status Explain(const absl::Status& status) const { return status; }

  absl::StatusOr<Query> MakeFullQuery(int dimensions) const;

  std::string where_;
  bool where_given_ = false;
  WorldFlags world_;
  MomentFlags moment_;
};

}  // namespace ambit::cli
