#include <memory>

#include "client/cli/command.h"
#include "client/cli/entities.h"
#include "client/cli/files.h"
#include "client/cli/world_flags.h"
#include "core/base/checks.h"

namespace ambit::cli {
namespace {

constexpr const char* kFooter = R"(Rows are in order of id, and load back exactly.

Examples:
  ambit dump --server 127.0.0.1:7420 --world arena > arena.csv
  ambit dump --entities from-a-spreadsheet.csv > clean.csv)";

class DumpCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "dump", .summary = "Print a world as an entity file", .footer = kFooter};
    world_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    absl::StatusOr<OpenWorld> open = world_.Open();
    AMBIT_RETURN_IF_ERROR(open.status());
    Tick tick = open->world.NewTick();
    const QueryTicket all = tick.Ask(AllEntities()).value();
    const absl::StatusOr<Reply> reply = FromSdk(open->world.Run(tick, kPatientCall));
    AMBIT_RETURN_IF_ERROR(reply.status());
    const absl::StatusOr<Answer> answer = OnlyAnswer(*reply, all);
    AMBIT_RETURN_IF_ERROR(answer.status());
    return Print(core::FormatEntityFile(ToTable(*answer, open->world.dimensions())));
  }

 private:
  WorldFlags world_;
};

}  // namespace

std::unique_ptr<Command> NewDumpCommand() { return std::make_unique<DumpCommand>(); }

}  // namespace ambit::cli
