package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local" // on a cluster, add gcs or s3

	"github.com/simdkern/simdkern/kern"
)

// A shard is a stretch of the points. Its file is its gob, so one that is cut short does not decode.
type shard struct {
	First  int // the number of its first point in the whole set
	Points kern.Matrix[float32]
}

func readShard(ctx context.Context, name string) (s shard, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("reading %s: %w", name, err)
		}
	}()
	files, err := filesystem.New(ctx, name)
	if err != nil {
		return s, err
	}
	defer files.Close()
	file, err := files.OpenRead(ctx, name)
	if err != nil {
		return s, err
	}
	defer file.Close()
	if err = gob.NewDecoder(file).Decode(&s); err == nil && s.First < 0 {
		err = fmt.Errorf("its first point has the number %d", s.First)
	}
	return s, err
}

// writeShard makes a local file, and refuses to replace one.
func writeShard(name string, s shard) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(s), file.Close())
}

// generate fills new files with some queries and shards of normal points.
func generate(queries string, shards []string) error {
	const queryCount, shardSize, features = 5, 100_000, 8
	r := rand.New(rand.NewPCG(1, 2))
	normal := func(n int) kern.Matrix[float32] {
		m := kern.New[float32](n, features)
		for i := range m.Data {
			m.Data[i] = float32(r.NormFloat64())
		}
		return m
	}
	err := writeShard(queries, shard{Points: normal(queryCount)})
	for i := 0; i < len(shards) && err == nil; i++ {
		err = writeShard(shards[i], shard{i * shardSize, normal(shardSize)})
	}
	return err
}
