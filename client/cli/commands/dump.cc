#include <algorithm>
#include <iostream>
#include <memory>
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
--write-bodies here, and that file as --bodies when it is loaded.

Examples:
  ambit dump --server 127.0.0.1:7420 --world arena > arena.csv
  ambit dump --server 127.0.0.1:7420 --write-bodies bodies.csv > units.csv
  ambit dump --entities from-a-spreadsheet.csv > clean.csv)";

class DumpCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "dump",
                .summary = "Print a world as an entity file",
                .flags = {{.name = "--write-bodies",
                           .value = &bodies_path_,
                           .value_name = "FILE",
                           .help = "Also write the world's bodies to this file",
                           .given = &write_bodies_}},
                .footer = kFooter};
    world_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    if (write_bodies_) {
      AMBIT_RETURN_IF_ERROR(world_.CheckOutput("--write-bodies", bodies_path_));
    }
    absl::StatusOr<OpenWorld> open = world_.Open();
    AMBIT_RETURN_IF_ERROR(open.status());
    const int dimensions = open->world.dimensions();
    const absl::StatusOr<Answered> answered = open->Ask({AllEntities(dimensions)});
    AMBIT_RETURN_IF_ERROR(answered.status());
    if (write_bodies_) {
      const auto bodies = FetchBodies(open->connection.client, open->world.name());
      AMBIT_RETURN_IF_ERROR(bodies.status());
      AMBIT_RETURN_IF_ERROR(WriteFile(bodies_path_, core::FormatBodyFile(*bodies, dimensions)));
    } else if (std::ranges::any_of(answered->answers[0].bodies,
                                   [](const auto& name) { return !name.empty(); })) {
      std::cerr << "ambit: note: the dump names bodies that were not written; --write-bodies FILE "
                   "saves them\n";
    }
    return Print(core::FormatEntityFile(ToTable(answered->answers[0], dimensions)));
  }

 private:
  std::string bodies_path_;
  bool write_bodies_ = false;
  WorldFlags world_;
};

}  // namespace

std::unique_ptr<Command> NewDumpCommand() { return std::make_unique<DumpCommand>(); }

}  // namespace ambit::cli
