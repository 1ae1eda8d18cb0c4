// Beam finds the exact nearest neighbours of some queries, and their log density
// under a Gaussian kernel, among points that lie in many files. Each worker of an
// Apache Beam pipeline calls simdkern on a file, and a combiner merges the results.
//
//	go run . -generate -queries queries.gob -output found.txt 0.gob 1.gob 2.gob
//
// It runs in this process, on loopback, unless -endpoint names a runner's job service.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
)

func main() {
	var j job
	flag.StringVar(&j.Queries, "queries", "", "the `file` of queries")
	flag.IntVar(&j.K, "k", 3, "how many neighbours to find")
	flag.Float64Var(&j.Bandwidth, "bandwidth", 0.5, "the Gaussian's standard deviation")
	output := flag.String("output", "", "the new `file` for the results")
	random := flag.Bool("generate", false, "first create the queries and the shards, with random points")
	flag.Parse()
	beam.Init() // on a cluster's worker, this does not return

	err := j.valid(flag.Args(), *output)
	if err == nil && *random {
		err = generate(j.Queries, flag.Args())
	}
	if err == nil {
		err = j.run(context.Background(), flag.Args(), *output)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err) // Beam would label what package log prints as information
		os.Exit(1)
	}
}

func (j job) valid(shards []string, output string) error {
	switch {
	case j.Queries == "" || output == "" || len(shards) == 0:
		return errors.New("usage: beam [flags] -queries file -output file shard [shard ...]")
	case j.K < 0:
		return fmt.Errorf("-k is %d; it cannot be negative", j.K)
	case !(1e-15 <= j.Bandwidth && j.Bandwidth <= 1e15): // so that a float32 holds its square
		return fmt.Errorf("-bandwidth is %v; it must be between 1e-15 and 1e15", j.Bandwidth)
	}
	return nil
}

func (j job) run(ctx context.Context, shards []string, output string) error {
	files, err := filesystem.New(ctx, output)
	if err != nil {
		return err
	}
	defer files.Close()
	if _, err := files.Size(ctx, output); err == nil {
		return fmt.Errorf("%s exists; remove it or choose another -output", output)
	}
	_, err = prism.Execute(ctx, j.pipeline(shards, output))
	return err
}
