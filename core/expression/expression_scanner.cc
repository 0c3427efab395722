#include "core/expression/expression_scanner.h"

#include <algorithm>
#include <numbers>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/numbers.h"
#include "core/base/quoting.h"

namespace ambit::core {
namespace {

bool IsPunctuation(char c) { return c == '(' || c == ')' || c == ',' || c == ';'; }
bool IsQuote(char c) { return c == '"' || c == '\''; }

// Where the quote that starts `text` is closed; npos if it never is.
size_t ClosingQuote(std::string_view text) {
  size_t close = text.find(text[0], 1);
  while (close != std::string_view::npos && text.substr(close + 1).starts_with(text[0])) {
    close = text.find(text[0], close + 2);
  }
  return close;
}

}  // namespace

bool IsWord(std::string_view token, std::string_view word) {
  return std::ranges::equal(token, word, {}, absl::ascii_tolower);
}

ExpressionScanner::ExpressionScanner(std::string_view text, const Space& space, bool has_anchor)
    : text_(text), space_(space), has_anchor_(has_anchor), token_(text.substr(0, 0)) {
  Advance();
}

std::string_view ExpressionScanner::TokenAfterNext() const {
  size_t begin = position() + token_.size();
  while (begin < text_.size() && absl::ascii_isspace(text_[begin])) ++begin;
  if (const std::string_view rest = text_.substr(begin); !rest.empty() && IsQuote(rest[0])) {
    return rest.substr(0, std::min(ClosingQuote(rest), rest.size()) + 1);
  }
  size_t end = begin;
  while (end < text_.size() && !IsPunctuation(text_[end]) && !absl::ascii_isspace(text_[end]))
    ++end;
  return text_.substr(begin, std::max<size_t>(end - begin, 1));
}

bool ExpressionScanner::AtText() const { return !token_.empty() && IsQuote(token_[0]); }

bool ExpressionScanner::Accept(std::string_view expected) {
  if (!IsWord(token_, expected)) return false;
  Advance();
  return true;
}

void ExpressionScanner::Expect(std::string_view expected, std::string_view purpose) {
  if (!Accept(expected)) FailExpecting(Quoted(expected).append(" ").append(purpose));
}

template <typename T, typename Parse>
T ExpressionScanner::TakeNumber(std::string_view name, Parse parse) {
  if (token_.empty() || IsPunctuation(token_.front())) {
    FailExpecting(std::string("a number for the ").append(name));
    return 0;
  }
  const absl::StatusOr<T> value = parse(token_);
  if (!value.ok()) {
    Fail(position(), absl::StrCat(std::string(name), ": ", value.status().message()));
    return 0;
  }
  Advance();
  return *value;
}

double ExpressionScanner::TakeReal(std::string_view name, Sign sign) {
  return TakeNumber<double>(name, [sign](std::string_view text) { return ParseReal(text, sign); });
}

uint64_t ExpressionScanner::TakeUnsigned(std::string_view name) {
  return TakeNumber<uint64_t>(name, ParseUnsigned);
}

int64_t ExpressionScanner::TakeInteger(std::string_view name, int64_t least, int64_t most) {
  return TakeNumber<int64_t>(
      name, [=](std::string_view text) { return ParseInteger(text, least, most); });
}

std::string ExpressionScanner::TakeText(std::string_view name, size_t max_bytes) {
  if (!AtText()) {
    FailExpecting(std::string("the ").append(name).append(" in quotes"));
    return "";
  }
  const auto fail = [&](const std::string& cause) {
    Fail(position(), absl::StrCat(std::string(name), ": ", cause));
  };
  std::string text;
  const size_t close = ClosingQuote(token_);
  for (size_t i = 1; i < std::min(close, token_.size()); i += token_[i] == token_[0] ? 2 : 1) {
    text += token_[i];
  }
  if (close == std::string_view::npos) fail("the quote is never closed");
  if (text.empty()) fail("is empty");
  if (text.size() > max_bytes) fail(absl::StrCat("is longer than ", max_bytes, " bytes"));
  if (!IsUtf8(text)) fail("is not UTF-8");
  Advance();
  return text;
}

double ExpressionScanner::TakeAngle(std::string_view name) {
  constexpr std::string_view kDegrees = "deg";
  // The unit is a token of its own, even with no space before it.
  if (const size_t size = token_.size();
      size > kDegrees.size() && IsWord(token_.substr(size - kDegrees.size()), kDegrees)) {
    token_.remove_suffix(kDegrees.size());
  }
  const double angle = TakeReal(name, Sign::kAny);
  // Dividing first makes 180deg exactly pi.
  return Accept(kDegrees) ? angle / 180 * std::numbers::pi : angle;
}

std::vector<double> ExpressionScanner::TakePoint(std::string_view name) {
  return TakeReals(name, dimensions(),
                   absl::StrCat("the world has ", dimensions(),
                                dimensions() == 1 ? " dimension" : " dimensions"));
}

std::vector<double> ExpressionScanner::TakeReals(std::string_view name, size_t count,
                                                 std::string_view rule) {
  const size_t start = position();
  std::vector<double> values;
  do {
    values.push_back(TakeReal(name, Sign::kAny));
  } while (Accept(","));
  if (values.size() != count) {
    if (!token_.empty() && !IsPunctuation(token_.front()))
      FailExpecting("\",\" between coordinates");
    Fail(start,
         absl::StrCat(std::string(name), ": has ", values.size(),
                      values.size() == 1 ? " coordinate" : " coordinates", ", but ",
                      std::string(rule), values.size() > count ? " (a point ends at \";\")" : ""));
  }
  return values;
}

void ExpressionScanner::Fail(size_t position, std::string_view cause) {
  if (!status_.ok()) return;
  const size_t column =
      1 + position - std::ranges::count_if(text_.substr(0, position), IsContinuation);
  status_ = FieldError(absl::StrCat("column ", column), cause);
  token_ = text_.substr(text_.size());
}

void ExpressionScanner::FailExpecting(std::string_view expected) {
  Fail(position(), absl::StrCat("expected ", std::string(expected), ", but found ",
                                token_.empty() ? "the end" : Quoted(token_)));
}

void ExpressionScanner::RequireAnchor(size_t position, std::string_view form) {
  if (!has_anchor_) Fail(position, std::string(form).append(" needs an anchor"));
}

}  // namespace ambit::core
