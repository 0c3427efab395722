#include "core/text/quoting.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace ambit::core {
namespace {

// The size of the printable UTF-8 character at the start of `text`, or 0 if there is none.
size_t PrintableSize(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const size_t size = std::countl_one(lead);
  if (size == 0) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  if (size == 1 || size > 4 || size > text.size()) return 0;
  char32_t code = lead & (0x7F >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!IsContinuation(byte)) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  // By size. Anything lower is a control character, or is written with more bytes than it needs.
  constexpr std::array<char32_t, 5> kLowest = {0, 0, 0xA0, 0x800, 0x10000};
  const bool reserved = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
  return code >= kLowest[size] && code <= 0x10FFFF && !reserved ? size : 0;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t size = PrintableSize(text);
    if (size > 0) {
      shown.append(text.substr(0, size));
    } else {
      shown += text.front() == '\t' ? ' ' : '?';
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

}  // namespace ambit::core
