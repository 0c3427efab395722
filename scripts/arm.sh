# Cross-builds the core for 64-bit Arm, and runs its tests under QEMU. ./dev sources this.
# shellcheck shell=bash disable=SC2154

arm_root=$root/build/arm-root
arm_libraries=(libabsl-dev libabsl20220623 libhwy-dev libhwy1 libgtest-dev libgmock-dev
  libprotobuf-dev libprotobuf32 zlib1g zlib1g-dev libpng-dev libpng16-16 libstb0 libtinygltf-dev
  libtinygltf2d libtinyobjloader-dev libtinyobjloader2rc10 libcgal-dev)

# Unpacks Debian's Arm packages under build/, so that the machine gains no foreign architecture.
fetch_arm_libraries() (
  ! grep -sqxF "${arm_libraries[*]}" "$arm_root/fetched" || return 0
  mkdir -p "$arm_root"/apt/{lists/partial,packages}
  cd "$arm_root/apt/packages" || exit
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root
    -o Dir::State::Lists="$arm_root/apt/lists" -o Dir::State::Status=/dev/null
    -o Dir::Cache="$arm_root/apt")
  "${apt[@]}" update >&2
  "${apt[@]}" download "${arm_libraries[@]}" >&2
  for package in *.deb; do dpkg --extract "$package" "$arm_root"; done
  echo "${arm_libraries[*]}" >"$arm_root/fetched"
)

test_arm() {
  say "testing the core on Arm"
  install_packages g++-aarch64-linux-gnu qemu-user
  fetch_arm_libraries
  build arm ambit_core_tests distance_test
  ctest --test-dir "$root/build/arm" --parallel "$jobs" --output-on-failure --timeout 1800 \
    --no-tests=error --label-regex '^(ambit_core_tests|distance_test)$'
}
