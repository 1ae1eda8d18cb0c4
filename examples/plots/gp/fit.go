package main

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/kern"
)

// A process is a kernel, and the variance of the noise on each sample.
type process struct {
	kernel kern.Kernel
	noise  float64
}

// logs are what the optimiser moves, so that each parameter stays positive. The noise comes last.
func (p process) logs() []float64 {
	logs := append(p.kernel.Params(), p.noise)
	f64.Log(logs, logs)
	return logs
}

func (p process) withLogs(logs []float64) (process, error) {
	params, last := make([]float64, len(logs)), len(logs)-1
	f64.Exp(params, logs)
	kernel, err := p.kernel.WithParams(params[:last])
	return process{kernel, params[last]}, err
}

// condition factorizes the samples' covariance K as UᵀU, and returns α = K⁻¹y too.
func (p process) condition(x kern.Matrix[float64], y []float64) (*mat.Cholesky, *mat.VecDense, error) {
	covariance := kern.Gram(p.kernel, x).Upper().Matrix()
	for i := range covariance.Rows {
		covariance.Row(i)[i] += p.noise
	}
	cholesky, alpha := new(mat.Cholesky), new(mat.VecDense)
	if !cholesky.Factorize(gonumx.Sym(covariance)) {
		return nil, nil, errors.New("the covariance is not positive definite")
	}
	return cholesky, alpha, cholesky.SolveVecTo(alpha, mat.NewVecDense(len(y), y))
}

// loss returns minus the log marginal likelihood of y at x, and its gradient by the logs.
func (p process) loss(x kern.Matrix[float64], y []float64) (loss float64, gradient []float64, err error) {
	cholesky, alpha, err := p.condition(x, y)
	if err != nil {
		return 0, nil, err
	}
	// The loss's derivatives by the entries of K are w = (K⁻¹ − ααᵀ)/2.
	w := kern.New[float64](len(y), len(y))
	symmetric := gonumx.Sym(w)
	if err := cholesky.InverseTo(symmetric); err != nil {
		return 0, nil, err
	}
	symmetric.SymRankOne(symmetric, -1, alpha)
	symmetric.ScaleSym(0.5, symmetric)

	// The noise is added to the diagonal, so its derivative is the trace.
	gradient = append(kern.Gram(p.kernel, x).Upper().GradParams(w), symmetric.Trace())
	for i, param := range append(p.kernel.Params(), p.noise) {
		gradient[i] *= param // ∂/∂log θ = θ·∂/∂θ
	}
	return (f64.Dot(y, alpha.RawVector().Data) + cholesky.LogDet() + float64(len(y))*math.Log(2*math.Pi)) / 2, gradient, nil
}

// fit returns the process of the same form under which y at x is the most likely, starting from p.
func (p process) fit(x kern.Matrix[float64], y []float64) (process, error) {
	lossAt := func(logs []float64) (loss float64, gradient []float64) {
		trial, err := p.withLogs(logs)
		if err == nil {
			loss, gradient, err = trial.loss(x, y)
		}
		if err != nil {
			return math.Inf(1), make([]float64, len(logs)) // the line search steps back
		}
		return loss, gradient
	}
	problem := optimize.Problem{
		Func: func(logs []float64) float64 { loss, _ := lossAt(logs); return loss },
		Grad: func(dst, logs []float64) { _, gradient := lossAt(logs); copy(dst, gradient) },
	}
	result, err := optimize.Minimize(problem, p.logs(), &optimize.Settings{GradientThreshold: 1e-4}, &optimize.LBFGS{})
	if err != nil {
		return process{}, err
	}
	return p.withLogs(result.X)
}
