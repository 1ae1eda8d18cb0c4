package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/simdkern/simdkern/kern"
)

func TestMain(m *testing.M) {
	beam.Init()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// files writes points on a coarse lattice, so that many tie. One shard is empty, and one has fewer than k.
func files(t *testing.T) (j job, shards []string, queries, points kern.Matrix[float32]) {
	r, folder := rand.New(rand.NewPCG(3, 4)), t.TempDir()
	all := kern.New[float32](1020, 3)
	for i := range all.Data {
		all.Data[i] = float32(r.IntN(8)) / 3
	}
	points, queries = all.Slice(0, 1000, 0, 3), all.Slice(1000, 1020, 0, 3)
	j = job{Queries: filepath.Join(folder, "queries.gob"), K: 7, Bandwidth: 0.4}
	must(t, writeShard(j.Queries, shard{Points: queries}))
	for i, cut := range [][2]int{{400, 1000}, {3, 3}, {0, 3}, {3, 400}} {
		shards = append(shards, filepath.Join(folder, fmt.Sprintf("shard%d.gob", i)))
		must(t, writeShard(shards[i], shard{cut[0], points.Slice(cut[0], cut[1], 0, 3)}))
	}
	return j, shards, queries, points
}

func TestShardsGiveWhatOneCallGives(t *testing.T) {
	j, shards, queries, points := files(t)
	output := filepath.Join(t.TempDir(), "found.txt")
	must(t, j.run(t.Context(), shards, output))
	text, err := os.ReadFile(output)
	must(t, err)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	if len(lines) != queries.Rows {
		t.Fatalf("the output is\n%s", text)
	}
	nearest, variance := kern.Pairwise(kern.Dist(), queries, points).Smallest(j.K), j.Bandwidth*j.Bandwidth
	for i, line := range lines {
		if index, distance := nearest.Row(i); !strings.HasSuffix(line, fmt.Sprintf("neighbours %v at %v", index, distance)) {
			t.Errorf("got %q, want %v at %v", line, index, distance)
		}
		var got, density float64
		for l := range points.Rows {
			d2 := float64(kern.Eval(kern.SqDist(), queries.Row(i), points.Row(l)))
			density += math.Exp(-d2/2/variance) / math.Pow(2*math.Pi*variance, 1.5) / float64(points.Rows)
		}
		if _, err := fmt.Sscanf(line, "query %d: log density %f", new(int), &got); err != nil || !(math.Abs(got-math.Log(density)) < 2e-5) {
			t.Errorf("got %q, want a log density of %.5f", line, math.Log(density))
		}
	}
	if err := j.run(t.Context(), shards, output); err == nil || !strings.Contains(err.Error(), "exists") {
		t.Errorf("a second run into the same file gives %v", err)
	}
}

func TestABadShardFailsTheJobByName(t *testing.T) {
	for fault, spoil := range map[string]func(name string) error{
		"missing":   os.Remove,
		"truncated": func(name string) error { return os.Truncate(name, 1000) },
		"with other features": func(name string) error {
			must(t, os.Remove(name))
			return writeShard(name, shard{Points: kern.New[float32](2, 4)})
		},
	} {
		j, shards, _, _ := files(t)
		output := filepath.Join(t.TempDir(), "found.txt")
		must(t, spoil(shards[3]))
		if err := j.run(t.Context(), shards, output); err == nil || !strings.Contains(err.Error(), shards[3]) {
			t.Errorf("a shard that is %s gives %v", fault, err)
		}
		if _, err := os.Stat(output); err == nil {
			t.Errorf("a shard that is %s leaves an output", fault)
		}
	}
}
