#include "base/simd.h"

// Lane `lane` of the set `bits` goes in the byte that counts the set's lanes below it.
#define BIT(bits, lane) ((bits) >> (lane)&1)
#define LANES_BELOW(bits, lane) __builtin_popcount((bits) & ((1u << (lane)) - 1))
#define PLACE(bits, lane) ((uint64_t)BIT(bits, lane) * (lane) << 8 * LANES_BELOW(bits, lane))
#define LIST(bits)                                                                                 \
  (PLACE(bits, 1) | PLACE(bits, 2) | PLACE(bits, 3) | PLACE(bits, 4) | PLACE(bits, 5) |            \
   PLACE(bits, 6) | PLACE(bits, 7))
#define LISTS4(bits) LIST(bits), LIST((bits) + 1), LIST((bits) + 2), LIST((bits) + 3)
#define LISTS16(bits) LISTS4(bits), LISTS4((bits) + 4), LISTS4((bits) + 8), LISTS4((bits) + 12)
#define LISTS64(bits)                                                                              \
  LISTS16(bits), LISTS16((bits) + 16), LISTS16((bits) + 32), LISTS16((bits) + 48)

const uint64_t gz_lane_lists[256] = {LISTS64(0), LISTS64(64), LISTS64(128), LISTS64(192)};
