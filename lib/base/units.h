/* Times are nanoseconds everywhere. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#define NS_PER_US 1000U
#define NS_PER_MS 1000000U
#define NS_PER_SECOND 1000000000U

#endif
