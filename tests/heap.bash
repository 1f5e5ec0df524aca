# Lines for `trace` that make heap snapshots by hand.

# classes NAME...: they get the ids 0xa, 0xb and so on, as classes and as vtables.
classes() {
	local name number=10 id
	for name; do
		printf -v id '"0x%x"' $((number++))
		echo "0 1 class_load \"class\":$id,\"name\":\"$name\""
		echo "0 1 vtable_load \"vtable\":$id,\"class\":$id"
	done
}

# snapshot TIME [THREAD]: from lines of "ADDRESS CLASS SIZE [TARGET...]" and "root SLOT ADDRESS",
# with all but the size in hex.
snapshot() {
	awk -v lead="$1 ${2:-1}" '
		BEGIN { print lead, "heap_start" }
		$1 == "root" {
			printf "%s roots \"roots\":[{\"address\":\"0x%s\",\"object\":\"0x%s\"}]\n", lead, $2, $3
			next
		}
		{
			printf "%s heap_object \"object\":\"0x%s\",\"vtable\":\"0x%s\",\"size\":%s,\"references\":[",
				lead, $1, $2, $3
			for (i = 4; i <= NF; i++)
				printf "%s{\"offset\":%d,\"object\":\"0x%s\"}", (i > 4 ? "," : ""), 8 * i - 16, $i
			print "]"
		}
		END { print lead, "heap_end" }'
}

# range TIME SLOT SOURCE KEY [NAME]: eight bytes that hold roots.
range() {
	echo "$1 1 root_range_add \"address\":\"0x$2\",\"size\":8,\"source\":\"$3\",\"key\":\"0x$4\",\"name\":\"${5-}\""
}

# rows OPTION...: "CLASS COUNT BYTES RETAINED UNROOTED" for each class.
rows() {
	mlpd-heap -f json "$@" | jq -r '.classes[] | [.[] | scalars] | join(" ")'
}

# fields OPTION...: for each path, its lines of text as one, without the counts.
fields() {
	mlpd-heap --short-names "$@" | awk -v RS= -F '\n' 'NR > 1 {
		sub(/^ */, "", $2); path = $2
		for (i = 3; i <= NF; i++) { sub(/.*-> /, "", $i); path = path " > " $i }
		print path }' | sort
}

# ways OPTION...: "COUNT ROOT > CLASS > CLASS" for each path, with a "*" where a run repeats.
ways() {
	mlpd-heap -f json "$@" | jq -r '(.paths[]?, .leaks[]?.path) |
		"\(.count) " + ([.root, (.steps[] | .class + ("*" * .repeats // ""))] | join(" > "))'
}
