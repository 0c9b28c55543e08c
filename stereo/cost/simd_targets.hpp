// The instruction sets that Highway code is compiled for. Include it before Highway's own headers.
#pragma once

// Each target is another pass of the compiler. SSE4 covers nearly all that SSSE3 does, and AVX2 all that AVX-512 does.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
