#include "mlpd.h"

const char *mlpd_version(void)
{
	return MLPD_VERSION;
}
