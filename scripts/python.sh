# Builds and tests the Python SDK, and lints all Python. ./dev sources this.
# shellcheck shell=bash disable=SC2154

python_dir=$root/build/python
python_pins=$root/client/python/tools.txt

python_build_dir() { realpath -m "${AMBIT_BUILD_DIR:-$root/build/release}"; }

python_pip() {
  "$python_dir/tools/bin/pip" --quiet --disable-pip-version-check "$@" >&2
}

# Installs the pinned tools. If they cannot be had, says what is skipped and fails.
python_tools() {
  cmp --silent "$python_pins" "$python_dir/tools/pins" && return 0
  if install_packages python3 python3-venv && python3 -m venv --clear "$python_dir/tools" &&
    python_pip install --no-compile --requirement "$python_pins"; then
    cp "$python_pins" "$python_dir/tools/pins"
  else
    skip "$1: Python 3.11 and the packages of ${python_pins#"$root"/} cannot be had"
    return 1
  fi
}

# Wraps the library that is already built, and all that it links, in a wheel in build/python/dist.
python_wheel() {
  rm -rf "$python_dir"/{plain,dist} &&
    python_pip wheel --no-deps --no-build-isolation --wheel-dir "$python_dir/plain" \
      --config-settings "cmake.define.AMBIT_LIBRARY=$(python_build_dir)/lib/libambit_c.so" \
      "$root" || return
  local log
  log=$(PATH=$python_dir/tools/bin:$PATH auditwheel repair --zip-compression-level "$1" \
    --wheel-dir "$python_dir/dist" "$python_dir"/plain/*.whl 2>&1) || {
    say "$log"
    return 1
  }
}

# Installs a new wheel, and any other packages named, in an empty environment: build/python/clean.
python_install() {
  python_wheel 0 &&
    "$python_dir/tools/bin/python" -m venv --clear --without-pip "$python_dir/clean" &&
    python_pip --python "$python_dir/clean/bin/python" install --no-compile \
      --constraint "$python_pins" "$python_dir"/dist/*.whl "$@"
}

pack_python() {
  python_tools "the Python wheel" || return 0
  python_wheel 6 && ls "$python_dir"/dist/*.whl
}

test_python() {
  python_tools "the Python SDK's tests" || return 0
  say "testing the Python SDK"
  python_install pytest || return
  local python=$python_dir/clean/bin/python programs
  programs=$(python_build_dir)/bin
  (
    cd "$root" || exit
    unset AMBIT_LIBRARY AMBIT_EXECUTABLE PYTHONPATH PYTHONDONTWRITEBYTECODE
    export PATH=$programs:$PATH PYTHONPYCACHEPREFIX=$python_dir/bytecode
    "$python" -m pytest --quiet &&
      "$python" tests/scenarios/check.py "$programs" "$python" client/python/tests/scenario_runner.py
  )
}

lint_python() {
  python_tools "the Python SDK's lint" || return 0
  (
    cd "$root" || exit
    tools=$python_dir/tools/bin status=0
    "$tools/ruff" format --quiet --diff client/python proto/generator scripts tests || status=1
    "$tools/ruff" check --quiet client/python proto/generator scripts tests || status=1
    "$tools/mypy" --no-error-summary client/python/src client/python/bench proto/generator \
      scripts || status=1
    exit $status
  )
}

# Prints the command that runs a program under client/python, against the installed wheel.
bench_command_python() {
  python_tools "Python in the benchmark" || return 0
  python_install || return
  printf '%q %q\n' "$python_dir/clean/bin/python" "$root/client/python/$1"
}
