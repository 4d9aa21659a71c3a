#!/bin/bash
# Usage: install-packages.sh PURPOSE...   (the first column below)
# Installs what is missing for those purposes on Debian or Ubuntu. Elsewhere it names the packages.
set -euo pipefail

# purpose, Debian's package, and how to tell that it is there
readonly NEEDS="
build gcc              has_compiler
build libc6-dev        has_header stdio.h
build g++              has_library libstdc++.so
build libconfig-dev    has_header libconfig.h
build zlib1g-dev       has_header zlib.h
build libyajl-dev      has_header yajl/yajl_gen.h
build libcsv-dev       has_header csv.h
build liblzma-dev      has_header lzma.h
build libzstd-dev      has_header zstd.h
build libopenblas-dev  has_library libopenblas.so
test  libcunit1-dev    has_header CUnit/CUnit.h
test  jq               has_program jq
test  time             has_file /usr/bin/time
test  locales          has_file /usr/share/i18n/locales/de_DE
test  pkgconf          has_program pkg-config
test  python3          has_program python3
test  xz-utils         has_program xz
lint  clang-format-14  has_program clang-format-14
lint  clang-tidy-14    has_program clang-tidy-14
lint  shellcheck       has_program shellcheck
lint  python3-venv     has_module ensurepip
fit   python3-venv     has_module ensurepip
torch python3-venv     has_module ensurepip
torch python3-dev      has_python_headers
pip   python3-pip      has_module pip
slurm slurmctld        has_program slurmctld
slurm slurmd           has_program slurmd
slurm slurm-client     has_program sbatch
slurm munge            has_program munged
pages chromium         has_program chromium
fuzz  clang            has_program clang
fuzz  libclang-rt-dev  has_fuzzer
deb   dpkg-dev         has_program dpkg-shlibdeps"

has_program() { command -v "$1"; }
has_compiler() { ${CC:-cc} --version; }
# shellcheck disable=SC2086 # both variables may hold several words
has_header() { echo "#include <$1>" | ${CC:-cc} ${CPPFLAGS:-} -E -x c -; }
has_library() { [[ $(${CC:-cc} -print-file-name="$1") == /* ]]; }
has_file() { [[ -e $1 ]]; }
has_fuzzer() { compgen -G "$(clang -print-runtime-dir)/libclang_rt.fuzzer*"; }
has_python_headers() { has_file "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h"; }
has_module() { python3 -c "import $1"; }

missing=()
while read -r purpose package probe subject; do
    if [[ -n $purpose && " $* " == *" $purpose "* ]] && ! "$probe" "$subject" &>/dev/null; then
        missing+=("$package")
    fi
done <<<"$NEEDS"
((${#missing[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
    echo "Missing: ${missing[*]}. Those are Debian's names; install this system's equivalents and try again." >&2
    exit 1
fi
as_root=()
if ((EUID)); then
    if ! command -v sudo >/dev/null; then
        echo "Missing packages, and no sudo. As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
    as_root=(sudo)
fi
echo "Installing the missing packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
