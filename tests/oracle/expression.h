#pragma once

#include <string>

#include "tests/oracle/regions.h"

namespace ambit::oracle {

// The shortest text that reads back as exactly `value`.
std::string ToText(double value);

// The region in the language of `ambit query`, with no more brackets than precedence needs. That
// holds for fixed spheres and boxes, and for what is not a shape. Other shapes are printed field by
// field, for people to read.
std::string ToExpression(const Region& region);

}  // namespace ambit::oracle
