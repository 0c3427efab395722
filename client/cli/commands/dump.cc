#include <memory>
#include <optional>
#include <string>

#include "client/cli/command.h"
#include "client/cli/entities.h"
#include "client/cli/files.h"
#include "client/cli/world_flags.h"
#include "core/base/checks.h"
#include "core/text/body_file.h"

namespace ambit::cli {
namespace {

constexpr const char* kFooter =
    R"(Rows are in order of id, and load back exactly. A world with bodies needs
--bodies too, both here and when it is loaded.

Examples:
  ambit dump --server 127.0.0.1:7420 --world arena > arena.csv
  ambit dump --server 127.0.0.1:7420 --bodies bodies.csv > units.csv
  ambit dump --entities from-a-spreadsheet.csv > clean.csv)";

class DumpCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "dump", .summary = "Print a world as an entity file", .footer = kFooter};
    world_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    if (world_.save_bodies_to() == kStandardInput) {
      return absl::InvalidArgumentError(
          "--bodies needs a file: the entities go to standard output");
    }
    absl::StatusOr<OpenWorld> open = world_.Open();
    AMBIT_RETURN_IF_ERROR(open.status());
    const int dimensions = open->world.dimensions();
    const absl::StatusOr<Answered> answered = open->Ask({AllEntities(dimensions)});
    AMBIT_RETURN_IF_ERROR(answered.status());
    if (const std::optional<std::string> path = world_.save_bodies_to()) {
      const auto bodies = FetchBodies(open->connection.client, open->world.name());
      AMBIT_RETURN_IF_ERROR(bodies.status());
      AMBIT_RETURN_IF_ERROR(WriteFile(*path, core::FormatBodyFile(*bodies, dimensions)));
    }
    return Print(core::FormatEntityFile(ToTable(answered->answers[0], dimensions)));
  }

 private:
  WorldFlags world_{WorldFlags::RemoteBodies::kSave};
};

}  // namespace

std::unique_ptr<Command> NewDumpCommand() { return std::make_unique<DumpCommand>(); }

}  // namespace ambit::cli
