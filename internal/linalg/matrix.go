package linalg

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A Matrix is an operand of the factorizations, which exist in float64 alone.
type Matrix = dense.Operand[float64]

// Scratch returns an m×n matrix of arbitrary content, which is stored by columns if it is transposed.
func Scratch(arena *scratch.Arena, m, n int, transposed bool) Matrix {
	if transposed {
		m, n = n, m
	}
	return Matrix{Strided: scratch.Matrix[float64](arena, m, n), Transposed: transposed}
}

// Row views a slice as a matrix of one row.
func Row(x []float64) Matrix { return Matrix{Strided: asm.Vector(x)} }

// Entry returns the address of an entry of a matrix that may be transposed.
func Entry(a Matrix, i, j int) *float64 {
	if a.Transposed {
		i, j = j, i
	}
	return a.At(i, j)
}

// upperOf returns where the upper half of a is stored.
func upperOf(a Matrix) gemm.Half {
	if a.Transposed {
		return gemm.Lower
	}
	return gemm.Upper
}

// Clear sets some rows and columns of a to zero.
func Clear(a Matrix, rows, cols dense.Span) {
	if a.Transposed {
		rows, cols = cols, rows
	}
	for i := rows.Start; i < rows.End && cols.Len() > 0; i++ {
		clear(a.Row(i, cols.End)[cols.Start:])
	}
}

// Copy copies an m×n matrix to one that it does not overlap.
func Copy(ctx context.Context, dst, src Matrix, m, n int) error {
	if src.Transposed {
		dst, src, m, n = dst.T(), src.T(), n, m
	}
	tiles := dense.CeilDiv(m, copySide) * dense.CeilDiv(n, copySide)
	return pool.Run(ctx, pool.WorkersFor(float64(m)*float64(n)), tiles, copier{dst, src, m, n})
}

// copySide is the side of a square that is one call's work.
const copySide = 128

type copier struct {
	dst, src Matrix
	m, n     int
}

func (c copier) Do(tile int) error {
	across := dense.CeilDiv(c.n, copySide)
	i, j := tile/across*copySide, tile%across*copySide
	dst, src, m, n := c.dst.From(i, j).Strided, c.src.From(i, j).Strided, min(copySide, c.m-i), min(copySide, c.n-j)
	if c.dst.Transposed {
		asm.Transpose(dst, src, m, n)
	} else {
		asm.Copy(dst, src, m, n, false)
	}
	return nil
}
