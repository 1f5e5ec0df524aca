# What every test file loads. `make check` sets MLPD_BIN and MLPD_UNITS to the build under test.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ROOT DATA=$ROOT/tests/data UNITS=${MLPD_UNITS:-$ROOT/.build/unit}
export PATH=${MLPD_BIN:-$ROOT/bin}:$PATH LC_ALL=C

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

# same GOT WANTED
same() {
	[[ $1 == "$2" ]] && return
	printf 'got:\n%s\nwanted:\n%s\n' "$1" "$2" >&2
	return 1
}

# holds TEXT PART
holds() {
	[[ $1 == *"$2"* ]] && return
	printf 'got:\n%s\nwhich lacks:\n%s\n' "$1" "$2" >&2
	return 1
}
