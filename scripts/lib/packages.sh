# shellcheck shell=bash
# The Debian 12 packages that Spikehelm needs, and the function that installs them.
# shellcheck disable=SC2034  # the lists are used by the scripts that source this file

engine_packages=(
  g++ cmake ninja-build ccache libopenmpi-dev openmpi-bin libfmt-dev nlohmann-json3-dev libcli11-dev libhdf5-dev
  libtomlplusplus-dev libmetis-dev libcurl4-openssl-dev libssl-dev ca-certificates libotf2-trace-dev
  libmagic-dev libutfcpp-dev libdw-dev
)
desktop_packages=(
  paraview paraview-dev python3-paraview qt6-base-dev libqt6opengl6-dev qt6-qpa-plugins qt6-svg-dev
  libmuparser-dev libgif-dev
  # ParaView's CMake package looks for these, but does not depend on them.
  libboost-dev libfreetype-dev libglew-dev libx11-dev libxml2-dev python3-dev
  # Text, software OpenGL, and an X server for machines with no display.
  fonts-dejavu-core libgl1-mesa-dri xvfb xauth
  # For --ssh.
  openssh-client
)
test_packages=(
  librandom123-dev libbenchmark-dev python3-venv xvfb xauth iproute2 otf2-tools
  desktop-file-utils groff-base zsh openssh-client libwrap0 mold xdotool gfortran lammps hpcc poppler-utils
)
trace_processor_packages=(
  g++ generate-ninja ninja-build python3 xz-utils debian-archive-keyring protobuf-compiler libprotoc-dev libprotobuf-dev
  libsqlite3-dev libjsoncpp-dev zlib1g-dev
)
packaging_packages=(dpkg-dev file)
lint_packages=(clang-format clang-22 clang-tidy-22 shellcheck git python3-venv ca-certificates)

say() { echo "spikehelm: $*" >&2; }

die() {
  say "$@"
  exit 1
}

# install_packages NAME... installs those that are missing, and says so first.
install_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    say "this system has no apt, so nothing is installed for you. If the next step fails, install what"
    say "corresponds to these Debian 12 packages: $*"
    return
  fi

  local missing as_root=()
  mapfile -t missing < <(comm -23 <(printf '%s\n' "$@" | sort -u) \
    <(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing missing packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  # One broken source fails the update, though the lists that we need may have arrived.
  "${apt[@]}" update >&2 </dev/null || say "apt-get update failed; trying the package lists at hand"
  "${apt[@]}" install --yes --no-install-recommends --no-remove "${missing[@]}" >&2 </dev/null ||
    die "apt-get could not install the packages; its reason is above"
}

# unpack_sshd DIR puts Debian's sshd under DIR for the tests, unless the system has one. Installing the package
# would start a service that listens on every address.
unpack_sshd() {
  [[ ! -x /usr/sbin/sshd && ! -x $1/usr/sbin/sshd ]] || return 0
  say "unpacking openssh-server into $1 for the tests; it is not installed"
  mkdir -p "$1"
  (cd "$1" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download openssh-server &&
    dpkg-deb --extract openssh-server_*.deb . && rm openssh-server_*.deb) >&2 ||
    say "openssh-server could not be fetched, so the tests of --ssh will be skipped"
}
