#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"
#include "client/cli/csv/entity_file.h"
#include "client/cli/csv/file_context.h"
#include "client/cli/csv/trace_file.h"
#include "client/cli/csv/track_file.h"

namespace ambit::cli {

// Each adds a flag that stores into `context`, which must outlive it.
void AddColumnFlag(Usage& usage, FileContext& context);
void AddWidthFlag(Usage& usage, FileContext& context);

// Reads the CSV files of one command. It shows a progress bar if one takes long, and lists on
// standard error the columns of each that were not read. An error names the file and the cause.
class FileReader {
 public:
  explicit FileReader(FileContext context) : context_(std::move(context)) {}

  FileContext& context() { return context_; }

  absl::StatusOr<EntityTable> Entities(const std::string& path);
  absl::StatusOr<cli::Trace> Trace(const std::string& path);
  absl::StatusOr<std::vector<core::BodyDefinition>> Bodies(const std::string& path, int dimensions);
  // Unless the file names its tracks, it holds one that is named after it: "Monza" for Monza.csv.
  // `open` holds for those whose rows do not say.
  absl::StatusOr<std::vector<core::TrackDefinition>> Tracks(const std::string& path,
                                                            bool open = false);
  absl::StatusOr<std::vector<double>> Points(const std::string& path);
  absl::StatusOr<core::Places> Places(const std::string& path);

  // After the last file: fails if a --column or the --width applied to none of them.
  absl::Status CheckFlagsWereUsed() const;

 private:
  template <typename Parse, typename... Arguments>
  auto Read(const std::string& path, Parse parse, const Arguments&... arguments)
      -> decltype(parse("", arguments..., std::declval<FileContext&>()));

  FileContext context_;
};

}  // namespace ambit::cli
