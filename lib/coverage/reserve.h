/* Keeps unwritten coverage in the ring's reserve, where mlpd-record finds it after a SIGKILL. */
#ifndef COVERAGE_RESERVE_H
#define COVERAGE_RESERVE_H

/* Rewrites the reserve. If the records do not fit, the previous reserve stays valid. */
void coverage_reserve_renew(void);

/* Call before the same hits go into the trace. */
void coverage_reserve_cancel(void);

#endif
