/* The parts of digits.h that are not inlined. */
#include "base/digits.h"

/* clang-format off */
#define ROW(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9" d "a" d "b" d "c" d "d" d "e" d "f"

const char digits_pairs[] =
	ROW("0") ROW("1") ROW("2") ROW("3") ROW("4") ROW("5") ROW("6") ROW("7")
	ROW("8") ROW("9") ROW("a") ROW("b") ROW("c") ROW("d") ROW("e") ROW("f");
/* clang-format on */

char *digits_format(char *at, uint64_t value)
{
	return digits_decimal(at, value);
}

const char *digits_grouped(char buffer[static DIGITS_ROOM], uint64_t value)
{
	char *at = buffer + DIGITS_ROOM;

	*--at = '\0';
	for (unsigned digits = 0; value || !digits; digits++, value /= 10) {
		if (digits && digits % 3 == 0)
			*--at = ',';
		*--at = (char)('0' + value % 10);
	}
	return at;
}
