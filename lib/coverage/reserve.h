/* Keeps the coverage that the trace lacks where mlpd-record finds it after a SIGKILL. */
#ifndef COVERAGE_RESERVE_H
#define COVERAGE_RESERVE_H

/* If there is no room, what was kept before stays. */
void coverage_reserve_renew(void);

/* Call it before the same hits go into the trace. */
void coverage_reserve_cancel(void);

#endif
