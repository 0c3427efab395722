#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/csv/file_context.h"
#include "client/cli/files.h"
#include "client/cli/progress_bar.h"
#include "client/cli/status.h"
#include "core/schema/values.h"

namespace ambit::cli {

// Reads the CSV files of one command. It shows a progress bar if one takes long, and lists on
// standard error the columns of each that were not read. An error names the file and the cause.
class FileReader {
 public:
  void AddColumnFlag(Usage& usage);
  void AddWidthFlag(Usage& usage);

  FileContext& context() { return context_; }

  // Gives the file's bytes, the `arguments` and the context to `parse`, such as ParseEntityFile().
  template <typename T, typename... Parameters, typename... Arguments>
  absl::StatusOr<T> Read(const std::string& path, absl::StatusOr<T> (*parse)(Parameters...),
                         const Arguments&... arguments) {
    AMBIT_ASSIGN_OR_RETURN(std::string bytes, ReadBytes(path));
    std::optional<ProgressBar> bar("Reading");
    context_.progress = [&bar](double done) { bar->Show(done); };
    absl::StatusOr<T> parsed = parse(std::move(bytes), arguments..., context_);
    context_.progress = nullptr;
    bar.reset();
    AMBIT_RETURN_IF_ERROR(core::Prefixed(InputName(path) + ": ", parsed.status()));
    NoteUnreadColumns(path);
    return parsed;
  }

  // Empty if there is no `path`.
  absl::StatusOr<std::vector<core::BodyDefinition>> Bodies(const std::optional<std::string>& path,
                                                           int dimensions);
  // Unless the file names its tracks, it holds one that is named after it: "Monza" for Monza.csv.
  // `open` holds for those whose rows do not say.
  absl::StatusOr<std::vector<core::TrackDefinition>> Tracks(const std::string& path,
                                                            bool open = false);

  // After the last file: fails if a --column or the --width applied to none of them.
  absl::Status CheckFlagsWereUsed() const;

 private:
  void NoteUnreadColumns(const std::string& path) const;

  FileContext context_;
};

}  // namespace ambit::cli
