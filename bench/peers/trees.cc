// nanoflann, with a query on each of OpenMP's threads. trees.py calls it.
#include <cmath>
#include <cstdint>
#include <vector>

#include <nanoflann.hpp>

template <class T>
struct Cloud {
    const T *x;
    long n, p;
    size_t kdtree_get_point_count() const { return n; }
    T kdtree_get_pt(size_t i, size_t l) const { return x[i * p + l]; }
    template <class Box>
    bool kdtree_get_bbox(Box &) const { return false; }
};

// Features is the number of them if that is known to the compiler, and else -1.
template <class T, int Features>
using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<T, Cloud<T>>, Cloud<T>, Features>;

template <class T, int Features>
void allknn(const T *x, long n, long p, long k, uint32_t *index, T *distances) {
    const Cloud<T> cloud{x, n, p};
    const Tree<T, Features> tree(p, cloud, {16});
#pragma omp parallel for schedule(dynamic, 256)
    for (long i = 0; i < n; i++) {
        tree.knnSearch(x + i * p, k, index + i * k, distances + i * k);
        for (long j = i * k; j < (i + 1) * k; j++)
            distances[j] = std::sqrt(distances[j]);
    }
}

// allwithin keeps the matches in a list for each thread, unsorted and with their squared distances.
template <class T, int Features>
void allwithin(const T *x, long n, long p, T radius, T *counts) {
    using Matches = std::vector<std::pair<uint32_t, T>>;
    const Cloud<T> cloud{x, n, p};
    const Tree<T, Features> tree(p, cloud, {16});
#pragma omp parallel
    {
        Matches found, all;
        all.reserve(32 * n);
#pragma omp for schedule(dynamic, 256)
        for (long i = 0; i < n; i++) {
            counts[i] = tree.radiusSearch(x + i * p, radius * radius, found, {32, 0, false});
            all.insert(all.end(), found.begin(), found.end());
        }
    }
}

#define BY_FEATURES(function, T) (p == 2 ? function<T, 2> : p == 3 ? function<T, 3> : p == 8 ? function<T, 8> : function<T, -1>)
#define EXPORT(T, name)                                                                          \
    extern "C" void allknn_##name(const T *x, long n, long p, long k, uint32_t *index, T *distances) { \
        BY_FEATURES(allknn, T)(x, n, p, k, index, distances);                                    \
    }                                                                                            \
    extern "C" void allwithin_##name(const T *x, long n, long p, double radius, T *counts) {     \
        BY_FEATURES(allwithin, T)(x, n, p, radius, counts);                                      \
    }

EXPORT(float, float32)
EXPORT(double, float64)
