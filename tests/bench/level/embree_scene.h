#pragma once

#include <embree3/rtcore.h>

#include <algorithm>
#include <memory>

#include "tests/bench/level/surface.h"

namespace ambit::bench {

// A surface in Embree, in its robust mode and on one thread.
class EmbreeScene {
 public:
  explicit EmbreeScene(const Surface& surface, RTCBuildQuality quality = RTC_BUILD_QUALITY_HIGH)
      : device_(rtcNewDevice("threads=1"), rtcReleaseDevice),
        scene_(rtcNewScene(device_.get()), rtcReleaseScene) {
    rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
    rtcSetSceneBuildQuality(scene_.get(), quality);
    RTCGeometry mesh = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    std::ranges::copy(surface.vertices, static_cast<Vec3*>(rtcSetNewGeometryBuffer(
                                            mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                            sizeof(Vec3), surface.vertices.size())));
    std::ranges::copy(surface.triangles, static_cast<uint32_t*>(rtcSetNewGeometryBuffer(
                                             mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                             3 * sizeof(uint32_t), surface.triangles.size() / 3)));
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(scene_.get(), mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(scene_.get());
  }

  bool Blocks(const Vec3& from, const Vec3& to) const {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    RTCRay ray = {.org_x = from[0],
                  .org_y = from[1],
                  .org_z = from[2],
                  .dir_x = to[0] - from[0],
                  .dir_y = to[1] - from[1],
                  .dir_z = to[2] - from[2],
                  .tfar = 1,
                  .mask = ~0U};
    rtcOccluded1(scene_.get(), &context, &ray);
    return ray.tfar < 0;
  }

 private:
  std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)> device_;
  std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)> scene_;
};

}  // namespace ambit::bench
