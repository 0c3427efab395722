#include "core/base/quoting.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/strings/str_cat.h"

namespace ambit::core {
namespace {

bool IsPrintable(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  return !control && code != 0xFFFE && code != 0xFFFF;
}

void AppendJsonEscape(uint8_t code, std::string& out) {
  absl::StrAppend(&out, "\\u", absl::Hex(code, absl::kZeroPad4));
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, size] = FirstCharacter(text);
    if (IsPrintable(code)) {
      shown.append(text.substr(0, size));
    } else {
      shown += code == '\t' ? ' ' : '?';
    }
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return shown;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kMaxBytes = 60;
  std::string quoted = "\"";
  quoted += Printable(text.substr(0, kMaxBytes));
  quoted += text.size() > kMaxBytes ? "...\"" : "\"";
  return quoted;
}

std::string JsonQuoted(std::string_view text) {
  const bool is_utf8 = IsUtf8(text);
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto byte = static_cast<uint8_t>(text[0]);
    size_t size = 1;
    if (byte == '"' || byte == '\\') {
      quoted += {'\\', text[0]};
    } else if (byte == '\n') {
      quoted += "\\n";
    } else if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && !is_utf8)) {
      AppendJsonEscape(byte, quoted);
    } else if (byte == 0xC2 && static_cast<uint8_t>(text[1]) < 0xA0) {  // The C1 controls.
      AppendJsonEscape(static_cast<uint8_t>(text[1]), quoted);
      size = 2;
    } else if (text.starts_with("\u2028") || text.starts_with("\u2029")) {  // These end lines too.
      quoted += text.starts_with("\u2028") ? "\\u2028" : "\\u2029";
      size = 3;
    } else {
      quoted += text[0];
    }
    text.remove_prefix(size);
  }
  quoted += '"';
  return quoted;
}

}  // namespace ambit::core
