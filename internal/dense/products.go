package dense

import "github.com/simdkern/simdkern/asm"

// ScanProducts sets the m×n matrix out to the products of m rows of x with n rows of y, each k long. It suits a small m.
func ScanProducts[T asm.Float](out, x, y asm.Strided[T], m, n, k int) {
	for i := 0; i+1 < m; i += 2 {
		asm.ScanTwo(out.Row(i, n), out.Row(i+1, n), x.Row(i, k), x.Row(i+1, k), y)
	}
	if m%2 == 1 {
		asm.Scan(asm.Product, out.Row(m-1, n), x.Row(m-1, k), y, nil)
	}
}
