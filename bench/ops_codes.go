package main

import (
	"compress/gzip"
	"context"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/simdkern/simdkern/kern"
)

// The options of a search among embeddings: its data, and the percentage of y that Where keeps.
var embeddingOptions = []string{"anisotropic", "fashion", "keep99", "keep1"}

var embeddingFamily = &family{nkp, false, nil, nil, [][]int{{1, 20_000, 96}, {300, 20_000, 96}}}

var embeddingSection = section{"embeddings", "Searches with many features",
	"Ten neighbours. `lookup` takes plain rows, and `lookupindex` a ready `Index`. `anisotropic` data have clusters, " +
		"a common mean, uneven norms and a few huge features. `fashion` is Fashion-MNIST, rotated so that it is not 8-bit " +
		"already; it needs Debian's `dataset-fashion-mnist`. `keep1` has `Where` keep 1%.", embeddingRows()}

func embeddingOperations[T kern.Float]() descriptions[T] {
	return descriptions[T]{
		"lookup":      lookup(func(y kern.Points[T]) kern.Points[T] { return y }),
		"lookupindex": lookup(kern.Index[T]),
	}
}

func embeddingRows() []row {
	rows := slices.Concat(
		both("lookup:1000:100000:128", "lookup:1000:100000:128:anisotropic"),
		only("lookupindex:f32:1:100000:768:anisotropic", "lookupindex:f32:4:100000:768", "lookupindex:f32:16:100000:768",
			"lookupindex:f32:100:100000:768", "lookupindex:f32:1000:100000:768:anisotropic", "lookup:f32:1:100000:768",
			"lookup:f32:16:100000:768", "lookup:f32:100:100000:768"))
	if _, err := os.Stat(fashionFolder); err == nil {
		rows = append(rows, only("lookup:f32:10000:60000:784:fashion", "lookupindex:f32:1:60000:784:fashion")...)
	}
	for _, base := range []string{"lookup:f32:1:100000:768", "lookupindex:f32:1:100000:768"} {
		rows = append(rows, row{base + ":keep99", base}, row{base + ":keep1", base})
	}
	return append(rows, row{"lookup:f32:1000:100000:128:clustered", "lookup:f32:1000:100000:128"})
}

func lookup[T kern.Float](prepare func(kern.Points[T]) kern.Points[T]) func(*stage[T]) {
	return func(s *stage[T]) {
		x, y := s.embeddings(s.n, "t10k"), s.embeddings(s.k, "train")
		// Codes do a quarter of the arithmetic, and an index's spare three quarters of the reading.
		s.flops = 2 * float64(s.n) * float64(s.k) * float64(s.p) / 4
		if s.op == "lookupindex" {
			s.bytes = float64(s.k) * float64(s.p)
		}
		if s.precision == "f64" {
			s.flops /= 2
		}
		p, best := kern.Pairwise(kern.SqDist(), s.points(x, false), prepare(s.points(y, true))), s.neighbors(10)
		if s.has("keep99", "keep1") {
			keep, rng := make([]bool, s.k), rand.New(rand.NewPCG(4, 4))
			for j := range keep {
				keep[j] = rng.IntN(100) == 0 == s.has("keep1")
			}
			p = p.Where(keep)
		}
		s.run = func() { s.err = p.SmallestInto(s.ctx, best, 10) }
	}
}

// embeddings is data that knows the further options. Set names a part of Fashion-MNIST.
func (s *stage[T]) embeddings(rows int, set string) kern.Matrix[T] {
	m := s.data(rows, s.p)
	switch {
	case s.has("anisotropic"):
		const clusters, hugeEvery = 200, 97
		for i := range rows {
			cluster, norm := i*7%clusters, math.Exp(0.3*normals[uint16(31*i+rows)])
			for l, v := range m.Row(i) {
				spread := 3 / math.Sqrt(float64(l*37%s.p+9))
				if l%hugeEvery == 5 {
					spread *= 30
				}
				m.Set(i, l, T(norm*(normals[uint16(l)]+spread*(0.6*float64(v)+normals[uint16((cluster+1)*s.p+l)]))))
			}
		}
	case s.has("fashion"):
		if err := rotatedImages(m, set); err != nil {
			log.Fatal("bench: ", err)
		}
	}
	return m
}

const fashionFolder = "/usr/share/datasets/fashion-mnist"

// rotatedImages fills dst with images, over again if there are too few, in a random orthonormal basis.
func rotatedImages[T kern.Float](dst kern.Matrix[T], set string) error {
	const header, pixels = 16, 28 * 28
	file, err := os.Open(filepath.Join(fashionFolder, set+"-images-idx3-ubyte.gz"))
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	bytes, err := io.ReadAll(unzipped)
	if err != nil {
		return err
	}
	images, basis := kern.New[T](dst.Rows, pixels), kern.New[T](dst.Cols, pixels)
	update(images, func(i, j int, _ T) T { return T(bytes[header+(i*pixels+j)%(len(bytes)-header)]) / 255 })
	// A cosine transform after random changes of sign spreads every direction over all the features.
	update(basis, func(i, j int, _ T) T {
		return T(math.Copysign(math.Sqrt(2.0/pixels), normals[j]) * math.Cos(math.Pi/pixels*(float64(i)+0.5)*(float64(j)+0.5)))
	})
	return kern.Pairwise(kern.Linear(), images, basis).MatrixInto(context.Background(), dst)
}
