#!/bin/sh
# check.sh BUILD [SEEDS]: records and replays the test programs on this machine's OpenCL, with no Python.
# TEST_DEVICE chooses the device. Prints one line a program, and exits with 1 if any fails.
set -u
build=$(cd "${1:?usage: check.sh BUILD [SEEDS]}" && pwd) || exit 2
seeds=${2:-20}
sources=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failures=0

# expect STATUS COMMAND...
expect() {
    wanted=$1
    shift
    timeout 120 "$@" >"$work/out" 2>"$work/err"
    status=$?
    [ "$status" -eq "$wanted" ]
}

# check REPLAY_STATUS PROGRAM [ARG...]
check() {
    verdict=$1
    label="$2${3:+ $3}"
    program=$build/tests/programs/$2
    shift 2
    trace=$work/t.cltape
    rm -f "$trace"
    if ! expect 0 "$program" "$@"; then
        if [ "$status" -eq 77 ]; then
            echo "skip $label: $(cat "$work/err")"
            return
        fi
        stage="unrecorded"
    elif ! mv "$work/out" "$work/plain" || ! expect 0 "$build/cltape" record -o "$trace" -- "$program" "$@"; then
        stage="recorded"
    elif ! diff "$work/plain" "$work/out" >"$work/err"; then
        stage="output changed"
    elif ! expect "$verdict" "$build/cltape" replay "$trace"; then
        stage="replay"
    elif [ "$verdict" -eq 0 ] && ! expect 1 "$build/cltape" replay "$trace" --build-options=-DFAULT; then
        stage="replay with the fault"
    else
        echo "ok   $label"
        return
    fi
    echo "FAIL $label: $stage, exit status $status"
    tail -q -n 4 "$work/out" "$work/err" | sed 's/^/     /'
    failures=$((failures + 1))
}

for source in "$sources"/match/*.c; do
    check 0 "$(basename "$source" .c)"
done
for source in "$sources"/gaps/*.c; do
    check 3 "$(basename "$source" .c)"
done
check 0 dlopen libOpenCL.so.1
check 0 private_module "$build/tests/programs/module.so"
for seed in $(seq "$seeds"); do
    check 0 random "$seed"
done
echo "$failures failed"
[ "$failures" -eq 0 ]
