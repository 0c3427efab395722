#include "core/base/quoting.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "absl/strings/str_cat.h"

namespace ambit::core {
namespace {

struct Character {
  char32_t code = 0;
  size_t size = 0;  // 0 if the bytes are not UTF-8.
};

Character FirstCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const size_t size = std::countl_one(lead);
  if (size == 0) return {lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return {};
  char32_t code = lead & (0x7F >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!IsContinuation(byte)) return {};
    code = code << 6 | (byte & 0x3F);
  }
  // By size. Anything lower is written with more bytes than it needs.
  constexpr std::array<char32_t, 5> kLowest = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLowest[size] || code > 0x10FFFF || surrogate) return {};
  return {code, size};
}

bool IsPrintable(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  return !control && code != 0xFFFE && code != 0xFFFF;
}

void AppendJsonEscape(uint8_t code, std::string& out) {
  absl::StrAppend(&out, "\\u", absl::Hex(code, absl::kZeroPad4));
}

}  // namespace

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    const size_t size = FirstCharacter(text).size;
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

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
