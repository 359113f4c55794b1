# shellcheck shell=bash
# Sourced by the other scripts. Goes to the top of the tree and names the build folder: $CLTAPE_BUILD or build.

build=${CLTAPE_BUILD:+$(realpath --canonicalize-missing "$CLTAPE_BUILD")}
build=${build:-build}
cd -P "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2

# Configures the build folder if it is new or if Meson options are given.
configure() {
    if [[ ! -f $build/build.ninja ]]; then
        meson setup "$build" "$@"
    elif (($#)); then
        meson setup --reconfigure "$build" "$@"
    fi
}

compile() {
    configure "$@" && ninja -C "$build"
}
