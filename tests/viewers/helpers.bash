# What the tests with real viewers load. `make check-viewers` installs those.
load ../helpers

export VIEWERS=$ROOT/.build/viewers
export PATH=$PATH:$VIEWERS/duckdb/bin

# drive NAME ARGUMENT...: runs NAME.mjs of this folder where it finds the installed packages.
drive() {
	cp -u "$ROOT/tests/viewers/$1.mjs" "$VIEWERS"
	node "$VIEWERS/$1.mjs" "${@:2}"
}
