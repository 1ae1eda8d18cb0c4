package asm_test

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
)

func TestProject(t *testing.T) { backends.Both(t, testProject[float64], testProject[float32]) }

func testProject[T asm.Float](t *testing.T) {
	b, singles := newBench[T](t), newBench[float32](t)
	for k := 1; k < 50; k += 3 {
		b.next()
		singles.next()
		padded := (k + asm.CodeRun - 1) / asm.CodeRun * asm.CodeRun
		src, center, direction := b.matrix(asm.CodePanel, k), b.slice(padded), b.slice(padded)
		dst, squares, norms, alongs := singles.slice(padded*asm.CodePanel), singles.slice(asm.CodePanel), singles.slice(asm.CodePanel), singles.slice(asm.CodePanel)
		clear(center[k:])
		clear(direction[k:])
		clear(dst[k*asm.CodePanel:])
		limit := float32(120 * k)
		want, wantSquares, wantNorms, wantAlongs := slices.Clone(dst), make([]float32, asm.CodePanel), make([]float32, asm.CodePanel), make([]float32, asm.CodePanel)
		for at := range k * asm.CodePanel {
			l, j := at/asm.CodePanel, at%asm.CodePanel
			y := *src.At(j, l)
			want[at] = float32(2*y - center[l])
			wantSquares[j] += want[at] * want[at]
			wantNorms[j] += float32(4 * y * y)
			wantAlongs[j] += want[at] * float32(direction[l])
		}
		for j := range wantNorms {
			if wantNorms[j] = float32(math.Sqrt(float64(wantNorms[j]))); wantSquares[j] >= limit {
				wantAlongs[j] = float32(math.NaN())
			}
		}
		if k%2 == 0 {
			asm.Project(dst, squares, norms, alongs, src, k, center, direction, 2, T(limit), dst)
		} else {
			columns := b.matrix(k, asm.CodePanel)
			asm.Transpose(columns, src, asm.CodePanel, k)
			asm.ProjectColumns(dst, squares, norms, alongs, columns, k, center, direction, 2, T(limit), nil)
		}
		singles.equal("Project", k, asm.CodePanel, slices.Concat(dst, squares, norms, alongs), slices.Concat(want, wantSquares, wantNorms, wantAlongs))
	}
}

func TestQuantize(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		b := newBench[float32](t)
		for form := range 16 {
			b.next()
			k, signed, byRuns, top := 16+32*(form/8), form&1 != 0, form&2 != 0, []float32{127, -124}[form/4%2]
			words := k/4 - form%3
			src, alongs, direction, dst := b.slice(k*asm.CodePanel), b.slice(asm.CodePanel), b.slice(k), b.slice(words*asm.CodePanel)
			steps, errs, lengths, rest := b.slice(asm.CodePanel), b.slice(asm.CodePanel), b.slice(asm.CodePanel), slices.Clone(src)
			for at := range rest {
				rest[at] -= alongs[at%asm.CodePanel] * direction[at/asm.CodePanel]
			}
			asm.Quantize(dst, words, steps, errs, lengths, src, alongs, direction, top, signed, byRuns, src[:form])
			b.equal("what Quantize leaves", k, form, src, rest)
			for j, step := range steps {
				var peak, err, length float64
				sums := map[[3]int]float64{}
				for l := range k {
					v := float64(rest[l*asm.CodePanel+j])
					group := [3]int{l}
					if byRuns {
						group = [3]int{l / asm.CodeRun, l / 2 % 2, int(math.Copysign(1, v))}
					}
					sums[group] += math.Abs(v)
					if peak = max(peak, sums[group]); l >= 4*words {
						continue
					}
					code := uint8(math.Float32bits(dst[l/4*asm.CodePanel+j]) >> (l % 4 * 8))
					if !signed {
						code -= 128
					}
					e := v - float64(int8(code))*float64(step)
					if err, length = err+e*e, length+v*v; math.Abs(e/float64(step)) > 0.5001 {
						t.Fatalf("form %d: %v has the code %d at a step of %v", form, v, int8(code), step)
					}
				}
				want := []float32{float32(peak) / top, float32(math.Sqrt(err)), float32(math.Sqrt(length))}
				b.near("the step, error and length", form, j, []float32{step, errs[j], lengths[j]}, want, 1e-4)
			}
		}
	})
}

// Each limit lies on one of its query's scores, which are exact, so a sum that is off by one shows.
func TestSiftCodes(t *testing.T) {
	backends.Bytes(t, func(t *testing.T) {
		b := newBench[float32](t)
		for round := range 42 {
			b.next()
			m, n, words, skip, terms := round%14, asm.CodeGroup*(1+round%2), 1+round%11, round/2%2, round%5
			x, y := b.matrix(m, words+terms+2), b.matrix(n/asm.CodePanel, (words+1+skip+terms)*asm.CodePanel)
			// In some rounds the codes fill the 16 bits that AVX2 sums them in.
			extreme, excess := round%3 == 0, int(asm.CodeExcess())
			points := fillWords(n, words, func(j, l int) *float32 { return y.At(j/asm.CodePanel, l*asm.CodePanel+j%asm.CodePanel) }, func(j int) int {
				if extreme && j%2 == 0 {
					return excess + 127
				}
				return excess + b.rng.IntN(255) - 127
			})
			queries := fillWords(m, words, func(i, l int) *float32 { return x.At(i, 1+l) }, func(i int) int {
				if extreme {
					return 16 - i%2*32
				}
				return b.rng.IntN(33) - 16
			})
			want := make([]bool, m*n)
			for i, query := range queries {
				scores := make([]float32, n)
				*x.At(i, 0) = math.Float32frombits(uint32(int32(i - 5)))
				for j, point := range points {
					sum, lane := i-5, y.From(j/asm.CodePanel, words*asm.CodePanel+j%asm.CodePanel).Data
					for l, code := range query {
						sum += code * point[l]
					}
					if j == 7 {
						lane[0] = float32(math.NaN())
					}
					scores[j] = float32(sum) * lane[0]
					for term := range terms {
						scores[j] += *x.At(i, 1+words+term) * lane[(1+skip+term)*asm.CodePanel]
					}
				}
				limit := scores[8+b.rng.IntN(n-8)] - float32(i%2)
				*x.At(i, 1+words+terms) = limit
				for j, score := range scores {
					want[i*n+j] = !(score > limit)
				}
			}
			got, hits := make([]bool, m*n), make([]asm.Hit, m*n/asm.CodePanel)
			for _, hit := range hits[:asm.SiftCodes(x, m, y, n, words, skip, terms, y.Data[:round], hits)] {
				for lanes := hit.Lanes; lanes != 0; lanes &= lanes - 1 {
					got[hit.Row*n+hit.Col+bits.TrailingZeros64(lanes)] = true
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%d×%d with %d words and %d terms: the hits differ", m, n, words, terms)
			}
		}
	})
}

// fillWords draws the bytes of n points, and writes them to their words.
func fillWords(n, words int, word func(point, l int) *float32, draw func(point int) int) [][]int {
	points := make([][]int, n)
	for i := range points {
		for l := range words {
			var packed uint32
			for b := range 4 {
				points[i] = append(points[i], draw(i))
				packed |= uint32(uint8(points[i][4*l+b])) << (8 * b)
			}
			*word(i, l) = math.Float32frombits(packed)
		}
	}
	return points
}
