#include "core/distance/shortlist.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace ambit::core {
namespace {

// Added to the frame's size, so that what underflows in float is far below the margin.
constexpr double kLeastSize = 1e-25;

}  // namespace

Shortlist::Frame Shortlist::FrameOf(const Probes& probes) {
  return WithDimensions(probes.dimensions(), [&](auto dimensions) {
    std::array<double, kMaxDimensions + 1> lo{};
    std::array<double, kMaxDimensions + 1> hi{};
    const double* sphere = probes.sphere(0);
    for (int axis = 0; axis <= dimensions; ++axis) lo[axis] = hi[axis] = sphere[axis];
    for (size_t i = 0; i < probes.size(); ++i, sphere += dimensions + 1) {
      for (int axis = 0; axis <= dimensions; ++axis) {
        lo[axis] = lo[axis] < sphere[axis] ? lo[axis] : sphere[axis];
        hi[axis] = hi[axis] > sphere[axis] ? hi[axis] : sphere[axis];
      }
    }
    Frame frame{.smallest = lo[dimensions], .largest = hi[dimensions]};
    for (int axis = 0; axis < dimensions; ++axis) {
      frame.lo[axis] = lo[axis];
      frame.hi[axis] = hi[axis];
    }
    return frame;
  });
}

void Shortlist::Fill(const Source& source, std::span<const uint32_t> indexes, const Probes& probes,
                     const Frame& frame) {
  all_.Reset(source.dimensions, indexes.size());
  probes_.Reset(source.dimensions, probes.size());
  probes_.one_radius = frame.smallest == frame.largest;
  labels_ = source.labels;
  named_by_label_ = false;
  if (labels_ != nullptr) NameByLabels(indexes);
  if (!named_by_label_) std::ranges::copy(indexes, all_.names.data());

  double size = frame.largest * frame.largest + kLeastSize;
  WithDimensions(source.dimensions, [&](auto dimensions) {
    Coordinates origin;
    for (int axis = 0; axis < dimensions; ++axis) {
      origin[axis] = (frame.lo[axis] + frame.hi[axis]) / 2;
      const double half = std::max(frame.hi[axis] - origin[axis], origin[axis] - frame.lo[axis]);
      size += half * half;
    }
    const double radius_weight = source.ignore_radii ? 0 : 1;
    float* out = all_.column(0);
    for (size_t i = 0, stride = all_.stride; i < indexes.size(); ++i) {
      const size_t index = indexes[i];
      const double* sphere =
          source.blocks + index / kLanes * (dimensions + 1) * kLanes + index % kLanes;
      for (int axis = 0; axis < dimensions; ++axis) {
        out[axis * stride + i] = static_cast<float>(sphere[axis * kLanes] - origin[axis]);
      }
      out[dimensions * stride + i] =
          static_cast<float>(sphere[dimensions * kLanes] * radius_weight);
    }
    out = probes_.column(0);
    const double* sphere = probes.sphere(0);
    for (size_t i = 0, stride = probes_.stride; i < probes.size(); ++i, sphere += dimensions + 1) {
      for (int axis = 0; axis < dimensions; ++axis) {
        out[axis * stride + i] = static_cast<float>(sphere[axis] - origin[axis]);
      }
      out[dimensions * stride + i] = static_cast<float>(sphere[dimensions]);
    }
  });
  MakeTerms(static_cast<float>(size), all_, probes_);

  skips_ = std::reduce(probes.skips().begin(), probes.skips().end(), UINT32_MAX, std::bit_and()) !=
           UINT32_MAX;
  probes_.names.assign(probes_.stride, UINT32_MAX);
  for (size_t i = 0; skips_ && i < probes.size(); ++i) {
    probes_.names[i] = NameToSkip(probes.skips()[i]);
  }
}

void Shortlist::NameByLabels(std::span<const uint32_t> indexes) {
  uint64_t any = 0;
  uint64_t all = ~uint64_t{0};
  bool has_reserved = false;
  uint32_t* names = all_.names.data();
  for (const uint32_t index : indexes) {
    const uint64_t label = labels_[index];
    any |= label;
    all &= label;
    *names++ = static_cast<uint32_t>(label);
    has_reserved |= static_cast<uint32_t>(label) == UINT32_MAX;
  }
  named_by_label_ = (any ^ all) >> 32 == 0 && !has_reserved;
  high_half_ = any >> 32 << 32;
}

// UINT32_MAX, which names no candidate, if there is nothing to skip.
uint32_t Shortlist::NameToSkip(uint32_t index) const {
  if (!named_by_label_ || index == UINT32_MAX) return index;
  const uint64_t label = labels_[index];
  return (label ^ high_half_) >> 32 == 0 ? static_cast<uint32_t>(label) : UINT32_MAX;
}

void Shortlist::Focus(size_t first, size_t count) {
  SelectNear(all_, probes_, first, count, marks_, near_);
}

size_t Shortlist::Mark(size_t first, size_t count) {
  const LaneMask too_close = MarkTouching(all_, near_, probes_, first, count, skips_, marks_);
  return marked_ = std::min<size_t>(count, std::countr_zero(too_close));
}

void Shortlist::CollectIndexes(Buffer<uint32_t>& out, Buffer<size_t>& ends) const {
  Collect(out.size(), out, ends);
}

void Shortlist::CollectLabels(Buffer<uint64_t>& out, Buffer<size_t>& ends) {
  names_.clear();
  Collect(out.size(), names_, ends);
  uint64_t* wide = out.Room(2 * names_.size());
  if (named_by_label_) {
    WidenNames(names_, high_half_, wide);
  } else {
    std::ranges::transform(names_, wide, [this](uint32_t index) { return labels_[index]; });
  }
  out.EndAt(wide + names_.size());
}

void Shortlist::Collect(size_t first, Buffer<uint32_t>& out, Buffer<size_t>& ends) const {
  uint32_t* room = out.Room(marked_ * size() + kLanes);
  size_t* end = ends.Room(marked_);
  out.EndAt(room + CollectMarked(near_, marks_.data(), marked_, room, first, end));
  ends.EndAt(end + marked_);
}

}  // namespace ambit::core
