#include "core/text/expression_scanner.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/text/numbers.h"
#include "core/text/quoting.h"

namespace ambit::core {
namespace {

bool IsMark(char c) { return c == '(' || c == ')' || c == ',' || c == ';'; }

}  // namespace

ExpressionScanner::ExpressionScanner(std::string_view text, int dimensions)
    : text_(text), dimensions_(dimensions), token_(text.substr(0, 0)) {
  Advance();
}

void ExpressionScanner::Advance() {
  size_t begin = position() + token_.size();
  while (begin < text_.size() && absl::ascii_isspace(text_[begin])) ++begin;
  size_t end = begin;
  while (end < text_.size() && !IsMark(text_[end]) && !absl::ascii_isspace(text_[end])) ++end;
  token_ = text_.substr(begin, std::max<size_t>(end - begin, 1));
}

bool ExpressionScanner::Accept(std::string_view expected) {
  if (!std::ranges::equal(token_, expected, {}, absl::ascii_tolower)) return false;
  Advance();
  return true;
}

void ExpressionScanner::Expect(std::string_view expected, std::string_view purpose) {
  if (!Accept(expected)) FailExpecting(Quoted(expected).append(" ").append(purpose));
}

template <typename T, typename Parse>
T ExpressionScanner::TakeNumber(std::string_view name, Parse parse) {
  if (token_.empty() || IsMark(token_.front())) {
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

std::vector<double> ExpressionScanner::TakePoint(std::string_view name) {
  const size_t start = position();
  std::vector<double> point;
  do {
    point.push_back(TakeReal(name, Sign::kAny));
  } while (Accept(","));
  if (point.size() != dimensions_) {
    if (!token_.empty() && !IsMark(token_.front())) FailExpecting("\",\" between coordinates");
    Fail(start,
         absl::StrCat(std::string(name), ": has ", point.size(),
                      point.size() == 1 ? " coordinate" : " coordinates", ", but the world has ",
                      dimensions_, dimensions_ == 1 ? " dimension" : " dimensions",
                      point.size() > dimensions_ ? " (a point ends at \";\")" : ""));
  }
  return point;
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

}  // namespace ambit::core
