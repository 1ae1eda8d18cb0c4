// What a C++ programmer would write, and the compiler vectorise. native.py calls it.
#include <algorithm>
#include <cmath>

// rbfmul sets out to K·v for the RBF kernel. yT has a row for each feature.
// Features is the number of them if that is known to the compiler, and else 0.
template <class T, int Features>
void rbfmul(const T *x, const T *yT, const T *v, T *out, long n, long k, long p, T g) {
    constexpr long rows = 64, cols = 512;
#pragma omp parallel for schedule(dynamic)
    for (long top = 0; top < n; top += rows) {
        const long bottom = std::min(top + rows, n);
        std::fill(out + top, out + bottom, 0);
        for (long left = 0; left < k; left += cols) {
            const long width = std::min(cols, k - left);
            for (long i = top; i < bottom; i++) {
                alignas(64) T squares[cols];
                const T *point = x + i * p, *others = yT + left;
                if (Features == 0) {
                    std::fill_n(squares, width, 0);
                    for (long l = 0; l < p; l++)
                        for (long j = 0; j < width; j++)
                            squares[j] += (point[l] - others[l * k + j]) * (point[l] - others[l * k + j]);
                }
                T sum = 0;
#pragma omp simd reduction(+ : sum)
                for (long j = 0; j < width; j++) {
                    T square = Features == 0 ? squares[j] : 0;
                    for (long l = 0; l < Features; l++)
                        square += (point[l] - others[l * k + j]) * (point[l] - others[l * k + j]);
                    sum += std::exp(-g * square) * v[left + j];
                }
                out[i] += sum;
            }
        }
    }
}

#define EXPORT(T, name)                                                                                         \
    extern "C" void rbfmul_##name(const T *x, const T *yT, const T *v, T *out, long n, long k, long p, double g) { \
        (p == 2 ? rbfmul<T, 2> : p == 3 ? rbfmul<T, 3> : rbfmul<T, 0>)(x, yT, v, out, n, k, p, g);              \
    }

EXPORT(float, float32)
EXPORT(double, float64)

extern "C" const char *instruction_set() {
    return "g++ " __VERSION__
#if defined(__AVX512F__)
           " (AVX-512)";
#elif defined(__AVX2__)
           " (AVX2)";
#else
           " (the baseline)";
#endif
}
