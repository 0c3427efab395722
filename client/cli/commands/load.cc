#include <iostream>
#include <memory>
#include <string>

#include "client/cli/command.h"
#include "client/cli/connection.h"
#include "client/cli/entities.h"
#include "client/cli/files.h"
#include "client/cli/world_flags.h"
#include "core/base/checks.h"
#include "core/text/quoting.h"

namespace ambit::cli {
namespace {

constexpr const char* kFooter =
    R"(The file's columns are id; x, y, z as far as needed, or x0 to x15; and optionally
radius and tags. It is applied whole or not at all. The world is created if need
be; its entities that are not in the file stay as they are.

Examples:
  ambit load --server 127.0.0.1:7420 map.csv
  printf 'id,x,y\n7,1.5,2\n' | ambit load --world arena -)";

class LoadCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "load",
                .summary = "Put the entities of a file into a server's world",
                .flags = {{.name = "FILE",
                           .value = &path_,
                           .help = "An entity file, or - for standard input",
                           .required = true}},
                .footer = kFooter};
    remote_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    const absl::StatusOr<Connection> connection = Connection::To(remote_.address);
    AMBIT_RETURN_IF_ERROR(connection.status());
    const absl::StatusOr<core::EntityTable> table = ReadEntityFile(path_);
    AMBIT_RETURN_IF_ERROR(table.status());
    AMBIT_RETURN_IF_ERROR(LoadEntities(connection->client, remote_.world, *table).status());
    std::cerr << "Loaded " << table->size() << (table->size() == 1 ? " entity" : " entities")
              << " into the " << table->dimensions << "D world " << core::Quoted(remote_.world)
              << '\n';
    return absl::OkStatus();
  }

 private:
  std::string path_;
  RemoteWorldFlags remote_;
};

}  // namespace

std::unique_ptr<Command> NewLoadCommand() { return std::make_unique<LoadCommand>(); }

}  // namespace ambit::cli
