# shellcheck shell=bash disable=SC2154
# Set-up shared by the scripts beside this one, which set $home to the checkout.

# install WHAT APT_PACKAGES DNF_PACKAGES PACMAN_PACKAGES
install() {
  local steps
  if command -v apt-get >/dev/null; then
    steps="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y $2"
  elif command -v dnf >/dev/null; then
    steps="dnf install -y $3"
  elif command -v pacman >/dev/null; then
    steps="pacman -S --needed --noconfirm $4"
  else
    echo "Convoy needs $1. Install it and try again (on Debian: sudo apt-get install $2)." >&2
    exit 1
  fi
  echo "Convoy needs $1, and will now install it with: $steps" >&2
  if [ "$(id -u)" = 0 ]; then
    sh -c "$steps" >&2 && return
  elif [ -t 0 ] || sudo -n true 2>/dev/null; then
    sudo sh -c "$steps" >&2 && return
  fi
  printf 'That could not be done from here. Run this, then try again:\n  sudo sh -c "%s"\n' "$steps" >&2
  exit 1
}

java_command() {
  echo "${JAVA_HOME:+$JAVA_HOME/bin/}java"
}

ensure_java() {
  local version
  version=$("$(java_command)c" -version 2>&1 | sed -n 's/^javac \([0-9]*\).*/\1/p') || true
  if [ "${version:-0}" -lt 25 ]; then
    install "a JDK, version 25 or later" openjdk-25-jdk-headless java-25-openjdk-devel jdk25-openjdk
  fi
}

has_library() {
  PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep -F "$1" >/dev/null
}

ensure_opencl() {
  if [ "$(uname)" != Linux ] || [ -n "${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-}" ]; then
    return
  fi
  if ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null && ! has_library libnvidia-opencl.so.1; then
    install "OpenCL (PoCL, which runs on the CPU)" \
      "pocl-opencl-icd ocl-icd-libopencl1" "pocl ocl-icd" "pocl ocl-icd"
  elif ! has_library libOpenCL.so.1; then
    install "the OpenCL loader" ocl-icd-libopencl1 ocl-icd ocl-icd
  fi
}

spark_version() {
  sed -n '/<spark.version>/{s|.*<spark.version>\(.*\)</spark.version>.*|\1|p;q;}' "$home/pom.xml"
}

# Builds the jar, and fetches Spark beside it, unless both are newer than the sources.
ensure_built() {
  local target=$home/spark-ops/target
  if [ -f "$target/convoy-spark.jar" ] && [ -d "$target/spark-$(spark_version)" ] &&
    [ -z "$(find "$home/pom.xml" "$home"/{kernels,gpu-core,spark-ops}/{pom.xml,src/main} \
      -name python -prune -o -type f -newer "$target/convoy-spark.jar" -print -quit)" ]; then
    return
  fi
  build -Dspark.version="$(spark_version)"
}

# build MAVEN_OPTION
build() {
  ensure_java
  echo "Building Convoy. The first build downloads Spark and takes a few minutes." >&2
  (cd "$home" && ./mvnw --quiet --batch-mode --projects spark-ops --also-make package -DskipTests "$1" >&2)
}
