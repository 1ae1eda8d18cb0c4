// Gp fits a Gaussian process's length scale, amplitude and noise to samples of a
// curve by marginal likelihood, and draws its mean and its uncertainty.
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
	fitted, covered, err := run(*path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("fitted %s\nthe band holds %.0f%% of the true curve\nwrote %s\n", describe(fitted), 100*covered, *path)
}

func truth(x float64) float64 { return math.Sin(x) + 0.5*math.Cos(2.3*x) }

// trueNoise is the standard deviation of the samples about the curve.
const trueNoise = 0.15

// describe gives the amplitude and the noise as standard deviations.
func describe(p process) string {
	params := p.kernel.Params()
	return fmt.Sprintf("length scale %.2f, amplitude %.2f, noise %.2f", params[0], math.Sqrt(params[1]), math.Sqrt(p.noise))
}

// run draws the picture, and returns the share of the true curve that is within the band.
func run(path string) (fitted process, covered float64, err error) {
	random := rand.New(rand.NewPCG(1, 2))
	var x, y []float64
	for len(x) < 40 {
		if at := 10 * random.Float64(); at < 4 || at > 6.5 { // the band widens over the gap
			x, y = append(x, at), append(y, truth(at)+trueNoise*random.NormFloat64())
		}
	}
	points, grid := kern.View(len(x), 1, x), floats.Span(make([]float64, 400), -1, 11)
	guess := process{kernel: kern.Matern(2.5, 1).Scaled(1), noise: 1}
	if fitted, err = guess.fit(points, y); err != nil {
		return fitted, 0, err
	}
	mean, deviation, err := fitted.posterior(points, y, kern.View(len(grid), 1, grid))
	if err != nil {
		return fitted, 0, err
	}

	low, high := slices.Clone(mean), slices.Clone(mean)
	f64.Axpy(-2, deviation, low)
	f64.Axpy(2, deviation, high)
	for i, at := range grid {
		if low[i] <= truth(at) && truth(at) <= high[i] {
			covered += 1 / float64(len(grid))
		}
	}
	return fitted, covered, draw(describe(fitted), curve(x, y), curve(grid, mean), curve(grid, low), curve(grid, high), path)
}

// posterior returns the mean and standard deviation of the process at new points, given y at x.
func (p process) posterior(x kern.Matrix[float64], y []float64, at kern.Matrix[float64]) (mean, deviation []float64, err error) {
	cholesky, alpha, err := p.condition(x, y)
	if err != nil {
		return nil, nil, err
	}
	mean = kern.Pairwise(p.kernel, at, x).MulVec(alpha.RawVector().Data)

	// The data take ‖U⁻ᵀ·k(x, point)‖² from each point's prior variance.
	// Trsm only solves. Dense.Solve would also estimate U's condition on every call.
	solved := kern.Pairwise(p.kernel, x, at).Matrix()
	blas64.Trsm(blas.Left, blas.Trans, 1, cholesky.RawU().(mat.RawTriangular).RawTriangular(), blas64.General(solved))
	explained := kern.Gram(kern.Linear(), kern.ByCols(solved)).Diag()
	deviation = kern.Gram(p.kernel, at).Diag()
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

func draw(fit string, samples, mean, low, high plotter.XYs, path string) error {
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
	p.Title.Text = "A Gaussian process with a Matérn kernel: " + fit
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
