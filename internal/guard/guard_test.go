package guard

import "testing"

func TestSlices(t *testing.T) {
	t.Run("float64", testSlices[float64])
	t.Run("float32", testSlices[float32])
	t.Run("int", testSlices[int])
}

func testSlices[T Element](t *testing.T) {
	for _, n := range []int{0, 1, 7, 512, 1024, 1025} {
		for _, s := range [][]T{Before[T](t, n), After[T](t, n)} {
			if len(s) != n || cap(s) != n {
				t.Errorf("len %d and cap %d, want %d", len(s), cap(s), n)
			}
			for i := range s {
				if s[i]++; s[i] != 1 {
					t.Fatalf("element %d of %d was not zero", i, n)
				}
			}
		}
	}
}

func TestRegionIsReusedWithoutAllocating(t *testing.T) {
	r := New(t, 800)
	if allocs := testing.AllocsPerRun(10, func() { Head[int](r, 100)[0], Tail[int](r, 100)[99] = 1, 2 }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
	if first, last := Head[int](r, 1)[0], Tail[int](r, 1)[0]; first != 1 || last != 2 {
		t.Errorf("the ends hold %d and %d, want 1 and 2", first, last)
	}
}
