#pragma once

#include <array>
#include <cmath>
#include <span>

namespace ambit {

// An orientation, of any length but 0. Only worlds of 2 and 3 dimensions have them, and in 2 it
// must be a turn about z. Whatever takes a Quaternion checks it.
//
// Libraries disagree on the order of the four values, so there is no way to give them unnamed.
class Quaternion {
 public:
  // Unturned.
  Quaternion() = default;

  // From a game's own type with members w, x, y and z.
  template <typename Other>
    requires requires(Other q) { q.w + q.x + q.y + q.z; }
  Quaternion(const Other& q)  // NOLINT(google-explicit-constructor)
      : Quaternion(FromWxyz(q.w, q.x, q.y, q.z)) {}

  static Quaternion FromWxyz(double w, double x, double y, double z) {
    Quaternion result;
    result.wxyz_ = {w, x, y, z};
    return result;
  }
  static Quaternion FromXyzw(double x, double y, double z, double w) {
    return FromWxyz(w, x, y, z);
  }
  // A turn about the up of whichever world is given it, to the left of unturned. Its own values are
  // those of a turn about z, with the mark in x and y by which the server knows a heading.
  static Quaternion FromHeading(double radians) {
    constexpr double kMark = 0x1p-100;
    return FromWxyz(std::cos(radians / 2), kMark, kMark, std::sin(radians / 2));
  }

  double w() const { return wxyz_[0]; }
  double x() const { return wxyz_[1]; }
  double y() const { return wxyz_[2]; }
  double z() const { return wxyz_[3]; }
  std::span<const double, 4> wxyz() const { return wxyz_; }

  // Compares values, so q and -q differ although they turn alike.
  bool operator==(const Quaternion&) const = default;

 private:
  std::array<double, 4> wxyz_ = {1, 0, 0, 0};
};

}  // namespace ambit
