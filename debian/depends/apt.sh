# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The ways in which the build uses Debian's archive. Sourced by the scripts beside it.

export LC_ALL=C
package_list=$(dirname "${BASH_SOURCE[0]}")/packages.list
native=$(dpkg --print-architecture 2>/dev/null) || true

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# listed PLACE GROUP...: the packages of those groups that belong in that place.
listed() {
	awk -v place="$1" -v groups=" ${*:2} " '
		{ sub(/#.*/, "") }
		index(groups, " " $1 " ") && $2 == place { for (i = 3; i <= NF; i++) print $i }
	' "$package_list" | sort -u
}

# Copies package names from standard input, less those that an installed package is or provides.
not_installed() {
	grep -vxFf <(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
		sed -n 's/^installed //p' | tr -s ', ' '\n') || true
}

apt_as_root() {
	local sudo=()

	if ((EUID)); then
		command -v sudo >/dev/null || die "sudo is missing; run this as root: apt-get $*"
		sudo=(sudo)
	fi
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get -q -o DPkg::Lock::Timeout=600 "$@" </dev/null
}

# Runs a command, and once more after "apt-get update" if the package lists were absent or stale.
with_fresh_lists() {
	"$@" 2>/dev/null && return
	echo "Updating the package lists" >&2
	apt_as_root update >&2 || true
	"$@"
}

# download DIRECTORY PACKAGE...
download() (
	cd "$1" && with_fresh_lists apt-get -q -o APT::Sandbox::User="$(id -un)" download "${@:2}"
)

# extract_merged DIRECTORY DEB...: their files, with a merged /usr.
extract_merged() {
	local folder

	for folder in bin lib sbin; do
		mkdir -p "$1/usr/$folder"
		ln -s "usr/$folder" "$1/$folder"
	done
	extract "$@"
	rm "$1"/{bin,lib,sbin}
}

# unpack DIRECTORY PACKAGE...: downloads them, and leaves only their files.
unpack() {
	download "$@"
	extract_merged "$1" "$1"/*.deb
	rm "$1"/*.deb
}

# mirror LABEL: the address from which this machine gets the archive that has this label.
mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | head -n 1 | grep .
}

# apt_aside STATE ARG...: apt-get with its state in that folder, and with nothing installed.
apt_aside() {
	local sources=() architecture=$native

	[[ ! -e $1/sources.list ]] ||
		sources=(-o "Dir::Etc::SourceList=$1/sources.list" -o Dir::Etc::SourceParts=-)
	[[ ! -e $1/architecture ]] || architecture=$(<"$1/architecture")
	mkdir -p "$1"/{lists,archives}/partial
	apt-get -qq -o "Dir::State=$1" -o "Dir::State::status=/dev/null" -o "Dir::Cache=$1" \
		-o Acquire::Languages=none -o Acquire::Retries=2 -o Debug::NoLocking=true \
		-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" \
		-o "APT::Sandbox::User=$(id -un)" "${sources[@]}" "${@:2}"
}

# aside_for STATE ARCHITECTURE: gives apt_aside that architecture's packages.
aside_for() {
	mkdir -p "$1"
	echo "$2" >"$1/architecture"
	apt_aside "$1" update
}

# download_whole STATE ARCHITECTURE PACKAGE...: those and all that they need, into STATE/archives.
download_whole() {
	aside_for "$1" "$2"
	apt_aside "$1" install --yes --download-only --no-install-recommends "${@:3}"
}

# sources_13 STATE SUITE...: makes those suites of Debian 13 the sources of aside_for.
sources_13() {
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg archive suite

	archive=$(with_fresh_lists mirror Debian) || die "apt's sources lack Debian's archive; add it"
	mkdir -p "$1"
	for suite in "${@:2}"; do
		echo "deb [signed-by=$keyring] $archive $suite main"
	done >"$1/sources.list"
}

# extract DIRECTORY DEB...: their files. No maintainer script runs.
extract() {
	local deb

	for deb in "${@:2}"; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$1"
	done
}

# debian_tree RELEASE PLACE: the path of that tree from fetch-debian, which is made on first use.
debian_tree() {
	local here=${package_list%/*} key

	key=$(listed "$2" install "install-$1" | cat - "$here/fetch-debian" | sha256sum)
	"$here/cached" "debian-$1-$2-${key:0:12}" "$here/fetch-debian" "$1" "$2" | sed 's|$|/root|'
}

# become_root ARG...: starts the calling script again under sudo, unless this is root.
become_root() {
	((EUID)) || return 0
	command -v sudo >/dev/null || die "sudo is missing; run this as root"
	exec sudo PYTEST_ARGS="${PYTEST_ARGS:-}" "$0" "$@"
}
