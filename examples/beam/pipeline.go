package main

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/kern"
)

func init() {
	register.DoFn2x2[context.Context, string, summary, error](&searchFn{})
	register.Combiner1[summary](&mergeFn{})
	register.Function1x1(report)
}

// A job says what to compute. Beam sends its fields to the workers.
type job struct {
	Queries   string // the name of a file
	K         int
	Bandwidth float64
}

// pipeline reduces each shard to a summary, merges those, and writes a line for each query.
func (j job) pipeline(shards []string, output string) *beam.Pipeline {
	p, s := beam.NewPipelineWithRoot()
	names := beam.Reshuffle(s, beam.CreateList(s, shards)) // or one worker would get them all
	summaries := beam.ParDo(s, &searchFn{Job: j}, names)
	textio.Write(s, output, beam.ParDo(s, report, beam.Combine(s, &mergeFn{j.K}, summaries)))
	return p
}

// A summary is what some of the points say about each query. Its size does not depend on how many they are.
type summary struct {
	Points  int
	Nearest kern.Neighbors[float32]
	LogSums []float64 // of the points' Gaussians
}

// A searchFn summarizes the shard in a file.
type searchFn struct {
	Job     job
	queries kern.Matrix[float32]
}

func (fn *searchFn) Setup(ctx context.Context) error {
	queries, err := readShard(ctx, fn.Job.Queries)
	fn.queries = queries.Points
	return err
}

func (fn *searchFn) ProcessElement(ctx context.Context, name string) (summary, error) {
	shard, err := readShard(ctx, name)
	if err != nil {
		return summary{}, err
	}
	var nearest kern.Neighbors[float32]
	if err := kern.Pairwise(kern.Dist(), fn.queries, shard.Points).SmallestInto(ctx, &nearest, fn.Job.K); err != nil {
		return summary{}, fmt.Errorf("%s: %w", name, err)
	}
	variance, logSums := fn.Job.Bandwidth*fn.Job.Bandwidth, make([]float32, fn.queries.Rows)
	if err := kern.Pairwise(kern.SqDist().Scaled(-0.5/variance), fn.queries, shard.Points).LogSumExpInto(ctx, logSums); err != nil {
		return summary{}, fmt.Errorf("%s: %w", name, err)
	}

	s := summary{Points: shard.Points.Rows}
	s.Nearest.MergeSmallest(nearest, shard.First, fn.Job.K) // numbers them as in the whole set
	for _, sum := range logSums {
		s.LogSums = append(s.LogSums, float64(sum)-float64(fn.queries.Cols)/2*math.Log(2*math.Pi*variance))
	}
	return s, nil
}

// A mergeFn joins summaries, in whatever order and grouping the runner likes.
type mergeFn struct{ K int }

func (fn *mergeFn) MergeAccumulators(a, b summary) summary {
	if len(a.LogSums) == 0 { // the runner may start from the zero value
		a, b = b, a
	}
	a.Points += b.Points
	a.Nearest.MergeSmallest(b.Nearest, 0, fn.K)
	for i, sum := range b.LogSums {
		a.LogSums[i] = f64.LogSumExp([]float64{a.LogSums[i], sum})
	}
	return a
}

func report(s summary) string {
	lines := make([]string, len(s.LogSums))
	for i, sum := range s.LogSums {
		index, distance := s.Nearest.Row(i)
		lines[i] = fmt.Sprintf("query %d: log density %.5f, neighbours %v at %v", i, sum-math.Log(float64(s.Points)), index, distance)
	}
	return strings.Join(lines, "\n")
}
