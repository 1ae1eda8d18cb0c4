package stored_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

func TestStoredKernelsOpen(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(string(file(t, "kernels.txt"))), "\n")
	for i, want := range firstKernels() {
		if got := parsed(t, lines[i]); !sameKernel(got, want) || got.String() != lines[i] {
			t.Errorf("%s is read as %v, want %v", lines[i], got, want)
		}
	}
}

func TestStoredCenterersOpen(t *testing.T) {
	backends.Both(t, testStoredCenterer[float64], testStoredCenterer[float32])
}

// The training matrix was {{8, 1, 0}, {1, 4, 1}, {0, 1, 2}}, whose columns have the means 3, 2 and 1.
func testStoredCenterer[T kern.Float](t *testing.T) {
	var c kern.Centerer[T]
	data := file(t, fmt.Sprintf("centerer-1-%T.bin", T(0)))
	must(t, c.UnmarshalBinary(data))
	if got := c.Apply(nil, kern.FromRows([][]T{{9, 2, 4}})); !oracle.SameBits(got.Data, []T{3, -3, 0}) {
		t.Errorf("the centred row is %v", got)
	}
	if !bytes.Equal(marshalled(t, c), data) {
		t.Error("the form has changed, but not its version")
	}
}

func TestStoredBasesOpen(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		checkStoredBasis[float64](t, "basis-1-float64-triangle.bin", 1, 8)
		checkStoredBasis[float64](t, "basis-1-float64-matrix.bin", 0, 8)
		checkStoredBasis[float32](t, "basis-1-float32-triangle.bin", 1, 4)
		checkStoredBasis[float32](t, "basis-1-float32-matrix.bin", 0, 4)
		checkStoredBasis[float32](t, "basis-1-float32-wide.bin", 1, 8)
	})
}

// checkStoredBasis compares the library's features with those that docs/storing.md gives the bytes.
func checkStoredBasis[T kern.Float](t *testing.T, name string, kind, width int) {
	var b nystrom.Basis[T]
	data := file(t, name)
	must(t, b.UnmarshalBinary(data))
	plain := readPlainly(t, data)
	if plain.kind != kind || plain.width != width || len(plain.transform[0]) != b.Rank() {
		t.Fatalf("%s is %+v, and loads with rank %d", name, plain, b.Rank())
	}
	y := kern.FromRows([][]T{{0.5, -1}, {0, 0.25}, {1.5, 1}})
	got, err := b.Features(y)
	must(t, err)
	for i := range y.Rows {
		for j, want := range plain.features([]float64{float64(y.At(i, 0)), float64(y.At(i, 1))}) {
			if !near(got.At(i, j), want, 32*oracle.Eps[T]()) {
				t.Errorf("%s: feature %d of point %d is %v, want %v", name, j, i, got.At(i, j), want)
			}
		}
	}
	// At a landmark the approximation is exact.
	first := plain.features(plain.landmarks[0])
	if got, want := kern.Eval(kern.Linear(), first, first), kern.Eval(plain.kernel, plain.landmarks[0], plain.landmarks[0]); !near(got, want, 32*oracle.Eps[T]()) {
		t.Errorf("%s: a landmark has the squared norm %v, want %v", name, got, want)
	}
	if !bytes.Equal(marshalled(t, &b), data) || int(data[20]) != asm.SizeOf[T]() {
		t.Errorf("%s: the form has changed, but not its version", name)
	}
}

// A plainBasis is read as docs/storing.md says, without the library's reader.
type plainBasis struct {
	kind, width          int
	landmarks, transform [][]float64
	kernel               kern.Kernel
}

func readPlainly(t *testing.T, data []byte) (b plainBasis) {
	if !bytes.HasPrefix(data, []byte("simdkernBasis\x00\x00\x00\x01\x00\x00\x00")) || !bytes.Equal(resealed(data), data) {
		t.Fatalf("the envelope of %q is wrong", data)
	}
	rest := bytes.NewBuffer(data[32:])
	count := func() int { return int(binary.LittleEndian.Uint64(rest.Next(8))) }
	row := func(from, to, width int) []float64 {
		numbers := make([]float64, to)
		for j := from; j < to; j++ {
			if width == 4 {
				numbers[j] = float64(math.Float32frombits(binary.LittleEndian.Uint32(rest.Next(4))))
			} else {
				numbers[j] = math.Float64frombits(binary.LittleEndian.Uint64(rest.Next(8)))
			}
		}
		return numbers
	}
	s, p, r, kind, width, textSize := count(), count(), count(), count(), count(), count()
	for range s {
		b.landmarks = append(b.landmarks, row(0, p, int(data[20])))
	}
	for i := range s {
		b.transform = append(b.transform, row(i*kind, r, width))
	}
	b.kind, b.width, b.kernel = kind, width, parsed(t, string(rest.Next(textSize)))
	return b
}

func (b plainBasis) features(y []float64) []float64 {
	z := make([]float64, len(b.transform[0]))
	for i, row := range b.transform {
		value := kern.Eval(b.kernel, y, b.landmarks[i])
		if b.kind == 0 {
			for j, m := range row {
				z[j] += value * m
			}
			continue
		}
		for j := range i {
			value -= z[j] * b.transform[j][i]
		}
		z[i] = value / row[i]
	}
	return z
}
