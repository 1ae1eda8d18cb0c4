// Kpca draws the handwritten digits on their first two kernel principal components.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"

	"github.com/simdkern/simdkern/examples/plots/internal/picture"
	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/internal/digits"
	"github.com/simdkern/simdkern/kern"
)

func main() {
	path := flag.String("o", "kpca.png", "the PNG `file` to create; it must not exist")
	flag.Parse()
	gonumx.Use()
	variances, err := run(*path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("largest eigenvalues: %.6f\nwrote %s\n", variances, *path)
}

// run draws the picture, and returns the three largest eigenvalues.
func run(path string) ([]float64, error) {
	pixels, labels := digits.Load[float64]()
	gram := kern.Gram(kern.RBF(0.001), kern.View(digits.Count, digits.Features, pixels)).Matrix()
	kern.Center(&gram, gram)
	values, vectors, err := leading(gonumx.Dense(gram), 3)
	if err != nil {
		return nil, err
	}

	var groups [10]plotter.XYs
	for i, label := range labels {
		groups[label] = append(groups[label], plotter.XY{
			X: math.Sqrt(values[0]) * vectors.At(i, 0),
			Y: math.Sqrt(values[1]) * vectors.At(i, 1),
		})
	}
	return values, draw(groups[:], path)
}

// leading returns the largest eigenvalues of a positive semi-definite matrix,
// with their eigenvectors as columns. Subspace iteration finds a few in a
// fraction of the time that mat.EigenSym takes to find them all.
func leading(a *mat.Dense, count int) ([]float64, *mat.Dense, error) {
	const spare, limit = 16, 1000 // more columns converge in fewer rounds
	n, _ := a.Dims()
	basis := mat.DenseCopyOf(a.Slice(0, n, 0, min(count+spare, n)))
	var (
		image    mat.Dense
		svd      mat.SVD
		previous = make([]float64, count)
	)
	for range limit {
		image.Mul(a, basis)
		if !svd.Factorize(&image, mat.SVDThinU) {
			break
		}
		svd.UTo(basis)
		values := svd.Values(nil)[:count]
		if floats.Distance(values, previous, math.Inf(1)) <= 1e-13*values[0] {
			return values, basis, nil
		}
		previous = values
	}
	return nil, nil, errors.New("the eigenvalues did not converge")
}

func draw(groups []plotter.XYs, path string) error {
	p := plot.New()
	p.Title.Text = "Kernel PCA of handwritten digits"
	p.X.Label.Text, p.Y.Label.Text = "first component", "second component"
	colors := palette.Rainbow(len(groups), palette.Red, 0.85, 0.9, 0.8, 1).Colors()
	for digit, points := range groups {
		scatter, err := plotter.NewScatter(points)
		if err != nil {
			return err
		}
		scatter.Color, scatter.Shape = colors[digit], plotutil.Shape(digit%5)
		p.Add(scatter)
		p.Legend.Add(strconv.Itoa(digit), scatter)
	}
	p.Legend.Top = true
	p.X.Max += (p.X.Max - p.X.Min) / 15 // room for the legend
	return picture.Save(p, path)
}
