package main

import (
	"io"
	"strings"
	"testing"

	"github.com/simdkern/simdkern"
	"github.com/simdkern/simdkern/internal/digits"
	"github.com/simdkern/simdkern/kern"
)

func TestSumsMatchSciPy(t *testing.T) {
	if testing.Short() {
		t.Skip("the plain loops are slow")
	}
	pixels, _ := digits.Load[float64]()
	var out strings.Builder
	if err := run(&out, kern.View(digits.Count, digits.Features, pixels)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{simdkern.Backend(), "sum 7759651904\n", "sum 389665.5681\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestMismatchIsAnError(t *testing.T) {
	x := kern.FromRows([][]float64{{0}, {2}})
	if err := compare(io.Discard, x, kern.SqDist(), sqDist); err != nil {
		t.Error(err)
	}
	if compare(io.Discard, x, kern.Dist(), sqDist) == nil {
		t.Error("a distance passed for its square")
	}
}
