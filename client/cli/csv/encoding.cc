#include "client/cli/csv/encoding.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/base/checks.h"

namespace ambit::cli {

absl::StatusOr<std::string> NormalizeText(std::string bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  size_t start = 0;
  while (std::string_view(bytes).substr(start).starts_with(kByteOrderMark)) {
    start += kByteOrderMark.size();
  }
  bytes.erase(0, start);
  if (bytes.ends_with('\x1A')) bytes.pop_back();  // The end-of-file mark of old Windows tools.
  absl::StrReplaceAll({{"\r\n", "\n"}}, &bytes);
  std::ranges::replace(bytes, '\r', '\n');
  if (const size_t zero = bytes.find('\0'); zero != std::string::npos) {
    return core::FieldError(
        absl::StrCat("line ", 1 + std::count(bytes.data(), &bytes[zero], '\n')),
        "has a zero byte, as UTF-16 and workbooks do; save the file as UTF-8 text, "
        "which a spreadsheet calls \"CSV UTF-8\"");
  }
  return bytes;
}

}  // namespace ambit::cli
