// The named forms of an expression, such as sphere(...) and any_tag(...): all but and, or and not.
#pragma once

#include "core/region/region.h"
#include "core/text/expression_scanner.h"

namespace ambit::core {

// Takes one form, with its arguments. A mistake goes to the scanner.
Region TakeForm(ExpressionScanner& scanner);

}  // namespace ambit::core
