package digits

import (
	"slices"
	"testing"
)

func TestLoad(t *testing.T) {
	t.Run("float64", testLoad[float64])
	t.Run("float32", testLoad[float32])
}

func testLoad[T float32 | float64](t *testing.T) {
	pixels, labels := Load[T]()
	if len(pixels) != Count*Features || len(labels) != Count {
		t.Fatalf("got %d pixels and %d labels", len(pixels), len(labels))
	}
	var perDigit [10]int
	for _, label := range labels {
		perDigit[label]++
	}
	if want := [10]int{178, 182, 177, 183, 181, 182, 181, 179, 174, 180}; perDigit != want {
		t.Errorf("images per digit = %v, want %v", perDigit, want)
	}

	// Σᵢⱼ‖xᵢ−xⱼ‖² = 2n·Σ‖xᵢ‖² − 2‖Σxᵢ‖² depends on every pixel. The value is SciPy's.
	var total float64
	var columnSums [Features]float64
	for image := range slices.Chunk(pixels, Features) {
		for j, v := range image {
			total += 2 * Count * float64(v*v)
			columnSums[j] += float64(v)
		}
	}
	for _, s := range columnSums {
		total -= 2 * s * s
	}
	if want := 7759651904.0; total != want {
		t.Errorf("sum of squared distances = %.0f, want %.0f", total, want)
	}
}
