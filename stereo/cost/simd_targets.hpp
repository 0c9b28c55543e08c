// The instruction sets for which Highway code is compiled. Include this header before Highway's own.
#pragma once

// Each target adds a pass of the compiler. Nearly every CPU with SSSE3 has SSE4, and every CPU with AVX-512 has AVX2.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
