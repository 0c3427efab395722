#include "client/cli/file_reader.h"

#include <filesystem>
#include <iostream>
#include <map>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/csv/body_file.h"
#include "client/cli/csv/csv_header.h"
#include "client/cli/csv/track_file.h"
#include "client/cli/flags/flag_values.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

// Names that differ only in letter case are two bodies, as a world may well have. In a typed file,
// one body has more likely lost a sphere.
void WarnOfLetterCase(const std::string& file, const std::vector<core::BodyDefinition>& bodies) {
  std::map<std::string, std::string_view> by_lower_case;
  for (const core::BodyDefinition& body : bodies) {
    const auto [first, is_new] = by_lower_case.emplace(absl::AsciiStrToLower(body.name), body.name);
    if (is_new) continue;
    std::cerr << "ambit: warning: " << file << ": " << core::Quoted(first->second) << " and "
              << core::Quoted(body.name) << " are different bodies; letter case matters\n";
  }
}

}  // namespace

void FileReader::AddColumnFlag(Usage& usage) {
  const ValueParser add_mapping = [this](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return absl::InvalidArgumentError(core::Quoted(text) + " is not NAME=HEADER");
    }
    context_.mappings.push_back(
        {.name = text.substr(0, equals), .header = text.substr(equals + 1)});
    return absl::OkStatus();
  };
  usage.flags.push_back({.name = "--column",
                         .value = add_mapping,
                         .value_name = "NAME=HEADER",
                         .help = "Read a file's column HEADER as NAME. Repeat it for more",
                         .repeats = true});
}

void FileReader::AddWidthFlag(Usage& usage) {
  const ValueParser set_width = [this](const std::string& text) {
    AMBIT_RETURN_IF_ERROR(RealInto(context_.width, core::Sign::kAny)(text));
    return context_.width > 0 ? absl::OkStatus() : absl::InvalidArgumentError("must be above 0");
  };
  usage.flags.push_back({.name = "--width",
                         .value = set_width,
                         .value_name = "W",
                         .help = "The width, from edge to edge, of a track whose file gives none"});
}

void FileReader::NoteUnreadColumns(const std::string& path) const {
  if (context_.unread.empty()) return;
  std::cerr << "ambit: note: " << InputName(path)
            << ": columns not read: " << QuotedList(context_.unread) << '\n';
}

absl::StatusOr<std::vector<core::BodyDefinition>> FileReader::Bodies(
    const std::optional<std::string>& path, int dimensions) {
  if (!path) return std::vector<core::BodyDefinition>();
  auto bodies = Read(*path, ParseBodyFile, dimensions);
  if (bodies.ok()) WarnOfLetterCase(InputName(*path), *bodies);
  return bodies;
}

absl::StatusOr<std::vector<core::TrackDefinition>> FileReader::Tracks(const std::string& path,
                                                                      bool open) {
  const std::string name = path == kStandardInput
                               ? "track"
                               : core::Printable(std::filesystem::path(path).stem().string());
  return Read(path, ParseTrackFile, TrackDefaults{name, open});
}

absl::Status FileReader::CheckFlagsWereUsed() const {
  for (const ColumnMapping& mapping : context_.mappings) {
    if (mapping.used) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        ColumnFlag(mapping.name, mapping.header), ": no file that was read has a column ",
        core::Quoted(mapping.header), " and a use for ", core::Quoted(mapping.name)));
  }
  if (context_.width && !context_.width_used) {
    return absl::InvalidArgumentError("--width: no track that was read is without widths");
  }
  return absl::OkStatus();
}

}  // namespace ambit::cli
