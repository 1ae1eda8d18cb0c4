package kern

import (
	"cmp"
	"context"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/reduce"
	"github.com/simdkern/simdkern/internal/scratch"
)

// GradParams returns Σᵢⱼ w[i][j]·∂k(xᵢ, yⱼ)/∂θ for each θ of [Kernel.Params]: θ itself, not its
// logarithm. w has the shape of the matrix. If it holds the derivatives of a loss by the
// matrix's entries, the result is the gradient of that loss.
//
// After [Pairs.Upper] it reads only w's upper triangle, and takes w as symmetric. It honours Where
// and OffDiagonal, and a Bias does not affect it. It refuses a kernel that has a [Func] or a [Kernel.Map].
func (p Pairs[T]) GradParams(w Matrix[T]) []float64 {
	dst := make([]float64, p.request().Formula.ParamCount())
	check.Must("kern.Pairs.GradParams", p.gradParams(context.Background(), dst, w))
	return dst
}

// GradParamsInto is GradParams into dst, which has an element for each parameter.
func (p Pairs[T]) GradParamsInto(ctx context.Context, dst []float64, w Matrix[T]) error {
	return check.In("kern.Pairs.GradParamsInto", p.gradParams(ctx, dst, w))
}

func (p *Pairs[T]) gradParams(ctx context.Context, dst []float64, w Matrix[T]) error {
	r := p.request()
	if err := r.Valid(ctx); err != nil {
		return err
	}
	err := cmp.Or(r.Formula.Differentiable(), w.checked().Shaped("w", r.X.N, r.Y.N), check.Length("dst", len(dst), r.Formula.ParamCount()))
	if err == nil {
		err = cmp.Or(r.Apart(ctx, "dst", check.Span(dst)), check.Apart("dst", check.Span(dst), "w", w.checked().Region()))
	}
	if err != nil {
		return err
	}
	return reduce.GradParams(ctx, r, dst, w.strided())
}

// GradX returns a row for each point of x, and a column for each feature. Row i is the
// gradient of Σⱼ v[j]·k(x, yⱼ) at x = xᵢ, where v has an element for each point of y.
// In a [Gram] too, only the first point of each pair moves.
//
// Where a distance has a kink, as between equal points, its own derivative counts
// as 0. Masks, biases and callbacks are treated as in [Pairs.GradParams].
func (p Pairs[T]) GradX(v []T) Matrix[T] {
	const name = "kern.Pairs.GradX"
	check.Must(name, p.validGradX(context.Background(), v))
	dst := allocate(name, p.request().X.N, p.features(), scratch.Result[T])
	check.Must(name, reduce.GradX(context.Background(), p.request(), dst.strided(), v))
	return dst
}

// GradXInto is GradX into dst, which has a row for each point of x and a column for each feature.
func (p Pairs[T]) GradXInto(ctx context.Context, dst Matrix[T], v []T) error {
	err := p.validGradX(ctx, v)
	if err == nil {
		err = dst.checked().Shaped("dst", p.request().X.N, p.features())
	}
	if err == nil {
		err = cmp.Or(p.request().Apart(ctx, "dst", dst.checked().Region()), check.Apart("dst", dst.checked().Region(), "v", check.Span(v)))
	}
	if err != nil {
		return check.In("kern.Pairs.GradXInto", err)
	}
	return reduce.GradX(ctx, p.request(), dst.strided(), v)
}

func (p *Pairs[T]) validGradX(ctx context.Context, v []T) error {
	if err := p.request().Valid(ctx); err != nil {
		return err
	}
	return cmp.Or(p.request().Formula.Differentiable(), check.Length("v", len(v), p.request().Y.N))
}

// features returns how many valid points have. An empty list of them does not know.
func (p *Pairs[T]) features() int { return max(p.request().X.P, p.request().Y.P) }
