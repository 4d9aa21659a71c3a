#!/bin/bash
# Usage: deb.sh WORK_FOLDER VERSION OUTPUT_FOLDER
# Packs WORK_FOLDER/root, which `make install PREFIX=/usr` filled, for this machine's release of Debian or Ubuntu.
set -euo pipefail
version=$2
output=$(realpath "$3")
cd "$1"

binaries=(root/usr/bin/warpclock)
mapfile -t -O 1 binaries < <(find root/usr/lib -type f -name '*.so*')
strip --strip-unneeded "${binaries[@]}"
gzip -9n root/usr/share/man/man1/warpclock.1
install -D -m 644 root/usr/share/warpclock/LICENSE root/usr/share/doc/warpclock/copyright

# dpkg-shlibdeps wants to be in a source package.
mkdir debian root/DEBIAN
touch debian/control
depends=$(dpkg-shlibdeps -O "${binaries[@]}" 2>shlibdeps.log) || { cat shlibdeps.log >&2 && exit 1; }

echo 'activate-noawait ldconfig' >root/DEBIAN/triggers
cat >root/DEBIAN/control <<END
Package: warpclock
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Installed-Size: $(du -sk root/usr | cut -f 1)
Depends: ${depends#shlibs:Depends=}, libopenblas0
Section: science
Priority: optional
Description: GPU simulator and analytic model
 Tells you how long a CUDA kernel takes on a GPU that you don't have, and why.
 Capturing and emulating programs also need the CUDA Toolkit.
END
chmod -R u=rwX,go=rX root
dpkg-deb --root-owner-group --build root "$output"
