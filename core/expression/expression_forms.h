// The named forms of an expression, such as sphere(...) and any_tag(...): all but and, or and not.
#pragma once

#include <string_view>

#include "core/expression/expression_scanner.h"
#include "core/schema/region.h"

namespace ambit::core {

// The forms seen_by and margin hold whole expressions, so the caller takes them.
inline constexpr std::string_view kSeenByForm = "seen_by";
inline constexpr std::string_view kMarginForm = "margin";

// Takes any other form, with its arguments. A mistake goes to the scanner.
Region TakeForm(ExpressionScanner& scanner);

// Takes the options that end a visible or a seen_by, and its closing parenthesis.
Region TakeSightOptions(ExpressionScanner& scanner, Region sight);

}  // namespace ambit::core
