/* Reports the version of the library at run time. */
#include "mlpd.h"

const char *mlpd_version(void)
{
	return MLPD_VERSION;
}
