// Gp fits a Gaussian process to noisy samples of a curve, and draws its mean and its uncertainty.
package main

import (
	"errors"
	"flag"
	"fmt"
	"image/color"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"

	"github.com/simdkern/simdkern/examples/plots/internal/picture"
	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/kern"
)

func main() {
	path := flag.String("o", "gp.png", "the PNG `file` to create; it must not exist")
	flag.Parse()
	gonumx.Use()
	covered, err := run(*path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the band holds %.0f%% of the true curve\nwrote %s\n", 100*covered, *path)
}

func truth(x float64) float64 { return math.Sin(x) + 0.5*math.Cos(2.3*x) }

// run draws the picture, and returns the share of the true curve that is within the band.
func run(path string) (covered float64, err error) {
	const noise = 0.15
	random := rand.New(rand.NewPCG(1, 2))
	var x, y []float64
	for len(x) < 40 {
		if at := 10 * random.Float64(); at < 4 || at > 6.5 { // the band widens over the gap
			x, y = append(x, at), append(y, truth(at)+noise*random.NormFloat64())
		}
	}
	grid := floats.Span(make([]float64, 400), -1, 11)
	mean, deviation, err := posterior(kern.Matern(2.5, 1.2), noise, kern.View(len(x), 1, x), y, kern.View(len(grid), 1, grid))
	if err != nil {
		return 0, err
	}

	low, high := slices.Clone(mean), slices.Clone(mean)
	f64.Axpy(-2, deviation, low)
	f64.Axpy(2, deviation, high)
	for i, at := range grid {
		if low[i] <= truth(at) && truth(at) <= high[i] {
			covered += 1 / float64(len(grid))
		}
	}
	return covered, draw(curve(x, y), curve(grid, mean), curve(grid, low), curve(grid, high), path)
}

// posterior returns the mean and standard deviation of the process at new points, given y at x.
func posterior(k kern.Kernel, noise float64, x kern.Matrix[float64], y []float64, at kern.Matrix[float64]) (mean, deviation []float64, err error) {
	gram := kern.Gram(k, x).Upper().Matrix()
	for i := range gram.Rows {
		gram.Set(i, i, gram.At(i, i)+noise*noise)
	}
	var cholesky mat.Cholesky // UᵀU
	if !cholesky.Factorize(gonumx.Sym(gram)) {
		return nil, nil, errors.New("the covariance is not positive definite")
	}
	var weights mat.VecDense
	if err := cholesky.SolveVecTo(&weights, mat.NewVecDense(len(y), y)); err != nil {
		return nil, nil, err
	}
	mean = kern.Pairwise(k, at, x).MulVec(weights.RawVector().Data)

	// The data take ‖U⁻ᵀ·k(x, point)‖² from each point's prior variance.
	// Trsm only solves. Dense.Solve would also estimate U's condition on every call.
	solved := kern.Pairwise(k, x, at).Matrix()
	blas64.Trsm(blas.Left, blas.Trans, 1, cholesky.RawU().(mat.RawTriangular).RawTriangular(), blas64.General(solved))
	explained := kern.Gram(kern.Linear(), kern.ByCols(solved)).Diag()
	deviation = kern.Gram(k, at).Diag()
	for i, prior := range deviation {
		deviation[i] = math.Sqrt(max(prior-explained[i], 0))
	}
	return mean, deviation, nil
}

func curve(x, y []float64) plotter.XYs {
	points := make(plotter.XYs, len(x))
	for i := range points {
		points[i] = plotter.XY{X: x[i], Y: y[i]}
	}
	return points
}

func draw(samples, mean, low, high plotter.XYs, path string) error {
	slices.Reverse(high)
	band, bandErr := plotter.NewPolygon(slices.Concat(low, high))
	line, lineErr := plotter.NewLine(mean)
	dots, dotsErr := plotter.NewScatter(samples)
	if err := errors.Join(bandErr, lineErr, dotsErr); err != nil {
		return err
	}
	band.Color, band.Width = color.RGBA{R: 200, G: 220, B: 245, A: 255}, 0
	line.Color, line.Width = color.RGBA{R: 20, G: 80, B: 170, A: 255}, 2
	exact := plotter.NewFunction(truth)
	exact.Samples, exact.Dashes = len(mean), plotutil.Dashes(1)

	p := plot.New()
	p.Title.Text = "A Gaussian process with a Matérn kernel"
	p.X.Label.Text, p.Y.Label.Text = "x", "y"
	p.Add(band, exact, line, dots)
	p.Legend.Add("samples", dots)
	p.Legend.Add("true curve", exact)
	p.Legend.Add("mean", line)
	p.Legend.Add("two standard deviations", band)
	p.Legend.Top = true
	p.Y.Max++ // room for the legend
	return picture.Save(p, path)
}
