package dense

import "testing"

func TestEvenSizeCutsIntoTheFewestPieces(t *testing.T) {
	for n := range 200 {
		for limit := range 50 {
			for _, unit := range []int{1, 3, 8} {
				size, whole := EvenSize(n, limit, unit), max(limit/unit, 1)*unit
				if size <= 0 || size%unit != 0 || size > RoundUp(max(limit, 1), unit) || CeilDiv(n, size) > CeilDiv(n, whole) {
					t.Fatalf("EvenSize(%d, %d, %d) = %d", n, limit, unit, size)
				}
			}
		}
	}
}
