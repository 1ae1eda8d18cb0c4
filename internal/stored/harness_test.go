package stored_test

import (
	"encoding"
	"encoding/binary"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sized returns full, or under -short, short.
func sized(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// checkRefusal fails the test unless run returns a short error that names the function and the cause, at little cost.
func checkRefusal(t *testing.T, function, cause string, run func() error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := run()
	runtime.ReadMemStats(&after)
	if err == nil || !strings.HasPrefix(err.Error(), function+": ") || !strings.Contains(err.Error(), cause) || len(err.Error()) > 500 {
		t.Errorf("got %.600v, want an error of %s about %q", err, function, cause)
	}
	if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 1<<20 {
		t.Errorf("%s allocates %d bytes to report %q", function, bytes, cause)
	}
}

func file(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return data
}

func marshalled(t testing.TB, value encoding.BinaryMarshaler) []byte {
	t.Helper()
	data, err := value.MarshalBinary()
	must(t, err)
	return data
}

// resealed returns a copy of data with the right length and checksum, so that a reader goes on to the body.
func resealed(data []byte) []byte {
	data = slices.Clone(data)
	if end := len(data) - 4; end >= 32 {
		binary.LittleEndian.PutUint64(data[24:], uint64(len(data)))
		binary.LittleEndian.PutUint32(data[end:], crc32.ChecksumIEEE(data[:end]))
	}
	return data
}

func normal[T kern.Float](seed uint64, n, p int) kern.Matrix[T] {
	return kern.View(n, p, oracle.Normal[T](seed, n*p))
}

func factorOf[T kern.Float](t testing.TB, k kern.Kernel, x kern.Matrix[T]) *nystrom.Factor[T] {
	t.Helper()
	f, err := nystrom.FromLandmarks(t.Context(), k, x, x)
	must(t, err)
	return f
}

// unlabelled is a linear kernel that is not known to be Mercer, so its Basis fits by least squares.
var unlabelled = kern.Linear().Scaled(2).Plus(kern.Linear().Scaled(-1))

func near[T kern.Float](got T, want, tolerance float64) bool {
	return math.Abs(float64(got)-want) <= tolerance
}
