/* Precompiled, since reading it would take longer than compiling most kernels. */
#include <immintrin.h>
