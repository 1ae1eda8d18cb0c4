package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

var codeRoutines = simd.Group{Name: "codes", Routines: []simd.Routine{
	projection("Project", "[CodePanel][k]T", fromRows),
	projection("ProjectColumns", "[k][CodePanel]T", fromColumns),
	{Signature: "Quantize(dst [words*CodePanel]float32, words int, steps, errs, lengths [CodePanel]float32, " +
		"src [len(direction)*CodePanel]float32, alongs [CodePanel]float32, direction []float32, top float32, signed, byRuns bool, ahead []float32)",
		Accumulator: 32, Body: quantize},
	{Signature: "SiftCodes(x [m][words+terms+2]float32, m int, y [n/CodePanel][(words+1+skip+terms)*CodePanel]float32, " +
		"n, words, skip, terms int, ahead []float32, hits [m*n/CodePanel]Hit) int", Accumulator: 32, Body: siftCodes},
}}

// These follow package purego.
const (
	codePanel = 16
	codeRun   = 16
	leastPeak = 0x1p-32

	wordBytes     = 4
	panelRowBytes = codePanel * wordBytes
)

// A prefetcher asks for the parameter ahead, a little at each step.
type prefetcher struct {
	f          *simd.Func
	next, pace simd.Int
}

// newPrefetcher takes the sizes from which asm's pace counts the steps, and an array to ask for if ahead is empty.
func newPrefetcher(f *simd.Func, sizes string, cached simd.Array) prefetcher {
	p := prefetcher{f, f.Array("ahead").Start(), f.DerivedInt("pace", "pace(ahead, "+sizes+")").Load()}
	f.If(p.pace.Equal(simd.Imm(0)), func() { f.SetInt(p.next, cached.Start()) })
	return p
}

func (p prefetcher) steps(n int) {
	for range n {
		p.f.Prefetch(simd.At(p.next))
		p.f.Advance(p.next, p.pace)
	}
}

// eachRegisterOfPanel runs body for each register's worth of a panel's points, with its offset in a row of float32.
func eachRegisterOfPanel(f *simd.Func, body func(offset simd.Int)) {
	offset := f.Int(simd.Imm(0))
	f.DoWhile(offset.Less(simd.Imm(panelRowBytes)), func() {
		body(offset)
		f.Advance(offset, simd.Imm(f.Lanes()*wordBytes))
	})
}

// addProducts adds each register of a, times its factor, to the variable sum, which so waits for only one addition.
func addProducts(f *simd.Func, sum, a simd.Vec, factor func(i int) simd.Vec) {
	part := f.Mul(a[:1], factor(0))
	for i := 1; i < len(a); i++ {
		f.AddProduct(part, a[i:i+1], factor(i))
	}
	f.Set(sum, f.Add(sum, part))
}

func addSquares(f *simd.Func, sum, a simd.Vec) {
	addProducts(f, sum, a, func(i int) simd.Vec { return a[i : i+1] })
}

// four returns a bundle of what get gives for 0 to 3.
func four(get func(i int) simd.Vec) (v simd.Vec) {
	for i := range 4 {
		v = append(v, get(i)...)
	}
	return v
}

func projection(name, src string, read pointReader) simd.Routine {
	return simd.Routine{
		Signature: name + "(dst [wholeRuns(k)*CodePanel]float32, squares, norms, alongs [CodePanel]float32, " +
			"src " + src + ", k int, center, direction [wholeRuns(k)]T, scale, limit T, ahead []float32)",
		Body: func(f *simd.Func) { project(f, read) },
	}
}

// A pointReader passes on the features of a register's worth of points, from the given one on, with a register
// for each feature. At is how far it has come, in bytes. The last features may be zeros that lie past the end.
type pointReader func(f *simd.Func, point simd.Int, take func(at simd.Int, features simd.Vec))

func fromRows(f *simd.Func, point simd.Int, take func(simd.Int, simd.Vec)) {
	stride := f.Array("src").Stride()
	first := f.Plus(f.Array("src").Start(), f.Times(point, stride))
	f.ForEachBy(1, f.Arg("k"), func(at simd.Lanes) {
		row := f.Int(first)
		take(at.Offset, columnsOf(f, func(int) simd.Vec {
			defer f.Advance(row, stride)
			return at.LoadFrom(row)
		}))
	})
}

func fromColumns(f *simd.Func, point simd.Int, take func(simd.Int, simd.Vec)) {
	row, stride, at := f.Plus(f.Array("src").Start(), f.ToBytes(point)), f.Array("src").Stride(), f.Int(simd.Imm(0))
	for _, count := range []int{4, 1} {
		f.While(at.AtMost(f.Minus(f.Arg("k").Bytes(), simd.Imm(count*f.ElemBytes()))), func() {
			var features simd.Vec
			for range count {
				features = append(features, f.Load(simd.At(row), 1, nil)...)
				f.Advance(row, stride)
			}
			take(at, features)
			f.Advance(at, simd.Imm(count*f.ElemBytes()))
		})
	}
}

func project(f *simd.Func, read pointReader) {
	size, scale, ahead := f.ElemBytes(), f.Splat("scale"), newPrefetcher(f, "1, CodePanel, k, 1, lanes", f.Array("center"))
	eachRegisterOfPanel(f, func(offset simd.Int) {
		dst, square, norm, along := f.Plus(f.Array("dst").Start(), offset), f.Zeros(1), f.Zeros(1), f.Zeros(1)
		read(f, f.Shifted(offset, -simd.Log2(wordBytes)), func(at simd.Int, columns simd.Vec) {
			center, direction := f.Plus(f.Array("center").Start(), at), f.Plus(f.Array("direction").Start(), at)
			for l := 0; l < len(columns); l += 4 {
				w := f.Mul(columns[l:min(l+4, len(columns))], scale)
				ahead.steps(len(w))
				addSquares(f, norm, w)
				for i := range w {
					w[i] = f.Sub(w[i:i+1], f.Broadcast(simd.At(center).Plus((l+i)*size)))[0]
					f.StoreSingles(simd.At(dst).Plus((l+i)*panelRowBytes), w[i:i+1])
				}
				addSquares(f, square, w)
				addProducts(f, along, w, func(i int) simd.Vec { return f.Broadcast(simd.At(direction).Plus((l + i) * size)) })
			}
			f.Advance(dst, simd.Imm(len(columns)*panelRowBytes))
		})
		put := func(name string, v simd.Vec) { f.StoreSingles(simd.At(f.Array(name).Start()).Index(offset), v) }
		put("squares", square)
		put("norms", f.Sqrt(norm))
		put("alongs", f.Select(f.Less(square, f.Splat("limit")), along, f.Const(math.NaN())))
	})
}

func quantize(f *simd.Func) {
	features, ahead := f.Len(f.Array("direction")), newPrefetcher(f, "1, CodePanel, 4*words, 1, lanes", f.Array("src"))
	eachRegisterOfPanel(f, func(offset simd.Int) {
		at := func(name string) simd.Int { return f.Plus(f.Array(name).Start(), offset) }
		peak, along := f.Var(1, f.Const(leastPeak)), f.Load(simd.At(at("alongs")), 1, nil)
		eachRun := func(measure func(rest func(l int) simd.Vec)) func() {
			return func() {
				src, direction := at("src"), f.Array("direction").Start()
				f.While(direction.Less(f.Plus(f.Array("direction").Start(), features.Bytes())), func() {
					measure(func(l int) simd.Vec {
						row := simd.At(src).Plus(l * panelRowBytes)
						v := f.MulSub(along, f.Broadcast(simd.At(direction).Plus(l*wordBytes)), f.Load(row, 1, nil))
						f.Store(row, v, nil)
						return v
					})
					f.Advance(src, simd.Imm(codeRun*panelRowBytes))
					f.Advance(direction, simd.Imm(codeRun*wordBytes))
				})
			}
		}
		f.IfElse(f.Arg("byRuns").IsSet(),
			eachRun(func(rest func(int) simd.Vec) { raiseToSums(f, peak, rest) }),
			eachRun(func(rest func(int) simd.Vec) { raiseToSizes(f, peak, rest) }))

		step := f.Div(peak, f.Splat("top"))
		f.Store(simd.At(at("steps")), step, nil)
		err, length := roundToWords(f, at("dst"), at("src"), step, f.Div(f.Splat("top"), peak), ahead)
		f.Store(simd.At(at("errs")), f.Sqrt(err), nil)
		f.Store(simd.At(at("lengths")), f.Sqrt(length), nil)
	})
}

// raiseToSizes raises the variable peak to the magnitudes of a run.
func raiseToSizes(f *simd.Func, peak simd.Vec, rest func(l int) simd.Vec) {
	for l := 0; l < codeRun; l += 4 {
		v := f.Abs(four(func(i int) simd.Vec { return rest(l + i) }))
		v = f.Higher(v[:2], v[2:])
		f.Set(peak, f.Higher(peak, f.Higher(v[:1], v[1:])))
	}
}

// raiseToSums raises the variable peak to the sums of one sign in each half of a run's words.
// The greater of the two is half of Σ|v| + |Σv|.
func raiseToSums(f *simd.Func, peak simd.Vec, rest func(l int) simd.Vec) {
	for half := range 2 {
		sum, sizes := f.Zeros(1), f.Zeros(1)
		for i := range codeRun / 2 {
			v := rest(i/2*4 + 2*half + i%2)
			sum, sizes = f.Add(sum, v), f.Add(sizes, f.Abs(v))
		}
		f.Set(peak, f.Higher(peak, f.Mul(f.Add(sizes, f.Abs(sum)), f.Const(0.5))))
	}
}

// roundToWords writes the codes, and returns the sums of the squares of the errors and of the numbers.
func roundToWords(f *simd.Func, dst, src simd.Int, step, inverse simd.Vec, ahead prefetcher) (err, length simd.Vec) {
	// Adding this rounds to a whole number, and leaves that plus 128 in the lowest byte.
	const whole, carried = 0x1.8p23, 1 + 1<<8 + 1<<16 + 1<<24
	shifter, flip := f.Const(whole+128), f.Zeros(1)
	f.If(f.Arg("signed").IsSet(), func() { f.Set(flip, f.ConstBits(0x80808080)) })
	err, length = f.Zeros(1), f.Zeros(1)
	end := f.Plus(dst, f.Shifted(f.Arg("words").Load(), simd.Log2(panelRowBytes)))
	f.While(dst.Less(end), func() {
		v := four(func(i int) simd.Vec { return f.Load(simd.At(src).Plus(i*panelRowBytes), 1, nil) })
		addSquares(f, length, v)
		ahead.steps(4)
		word := f.ConstBits(uint64(-uint32(f.BitsOf(whole) * carried)))
		e := four(func(i int) simd.Vec {
			shifted := f.MulAdd(v[i:i+1], inverse, shifter)
			word = f.AddBits(word, f.ShiftBits(shifted, 8*i))
			return f.MulSub(f.Sub(shifted, shifter), step, v[i:i+1])
		})
		addSquares(f, err, e)
		f.Store(simd.At(dst), f.Xor(word, flip), nil)
		f.Advance(src, simd.Imm(4*panelRowBytes))
		f.Advance(dst, simd.Imm(panelRowBytes))
	})
	return err, length
}
