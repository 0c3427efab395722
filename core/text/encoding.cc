#include "core/text/encoding.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

// For UTF-16, which of a unit's two bytes is the high one. Without a byte-order mark, the sign is
// that the first character is ASCII.
std::optional<int> Utf16HighByte(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return 1;
  if (bytes.starts_with("\xFE\xFF")) return 0;
  if (bytes.size() < 2 || (bytes[0] == 0) == (bytes[1] == 0)) return std::nullopt;
  return bytes[0] == 0 ? 0 : 1;
}

void AppendUtf8(char32_t code, std::string& out) {
  const int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  const char32_t lead = extra == 0 ? 0 : 0xFF80 >> extra;
  out += static_cast<char>(lead | code >> 6 * extra);
  for (int i = extra - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

std::string Utf16ToUtf8(std::string_view bytes, int high_byte) {
  const size_t units = bytes.size() / 2;
  const auto unit = [&](size_t i) -> char32_t {
    return static_cast<uint8_t>(bytes[2 * i + high_byte]) << 8 |
           static_cast<uint8_t>(bytes[2 * i + 1 - high_byte]);
  };
  std::string text;
  text.reserve(units);
  for (size_t i = 0; i < units; ++i) {
    char32_t code = unit(i);
    if ((code & 0xFC00) == 0xD800 && i + 1 < units && (unit(i + 1) & 0xFC00) == 0xDC00) {
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(++i) & 0x3FF));
    }
    AppendUtf8(code, text);
  }
  return text;
}

void NormalizeLineEnds(std::string& text) {
  size_t kept = std::min(text.find('\r'), text.size());
  for (size_t i = kept; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string bytes) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    return absl::InvalidArgumentError("this is a workbook or an archive; save it as CSV");
  }
  if (const std::optional<int> high_byte = Utf16HighByte(bytes)) {
    if (bytes.size() % 2 != 0) {
      return absl::InvalidArgumentError("the text starts as UTF-16, but ends in half a character");
    }
    bytes = Utf16ToUtf8(bytes, *high_byte);
  }
  std::string text = std::move(bytes);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  size_t start = 0;
  while (std::string_view(text).substr(start).starts_with(kByteOrderMark)) {
    start += kByteOrderMark.size();
  }
  text.erase(0, start);
  if (text.ends_with('\x1A')) text.pop_back();  // The end-of-file mark of old Windows tools.
  NormalizeLineEnds(text);
  if (const size_t zero = text.find('\0'); zero != std::string::npos) {
    return FieldError(absl::StrCat("line ", 1 + std::count(text.data(), &text[zero], '\n')),
                      "has a zero byte, so this is not UTF-8 or UTF-16 text");
  }
  return text;
}

}  // namespace ambit::core
