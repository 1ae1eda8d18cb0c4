package simd

// An Errand is memory traffic that a routine runs a little of at each step, so
// that it overlaps with the arithmetic. See purego.Errand.
type Errand struct {
	f             *Func
	ahead         Array
	to, from, end Int
}

// Errand returns the parameter of that name. The routine ends with [Errand.Finish].
func (f *Func) Errand() Errand {
	delete(f.unused, "errand")
	ahead := Array{name: "ahead", elemBytes: f.ElemBytes()}
	e := Errand{f: f, ahead: f.matrix(ahead, "span(errand.Ahead.Data, 0)", "errand.Ahead.Stride")}
	e.to = f.arg("to", "*byte", "span(errand.To, 0)").Load()
	e.from = f.arg("from", "*byte", "span(errand.From, len(errand.To))").Load()
	e.end = f.Plus(e.to, f.DerivedInt("toLen", "len(errand.To)").Bytes())
	return e
}

// Step prefetches this stretch of the matrix ahead, and copies as many registers as the stretch spans.
func (e Errand) Step(at Step) {
	at.Prefetch(e.ahead, 0)
	f := e.f
	f.If(e.to.Less(e.end), func() {
		if at.Width == 1 {
			e.copy(1)
			return
		}
		f.IfElse(f.Plus(e.to, Imm(at.Width*f.VectorBytes)).Greater(e.end), e.Finish, func() { e.copy(at.Width) })
	})
}

// Finish copies all that is left.
func (e Errand) Finish() { e.f.While(e.to.Less(e.end), func() { e.copy(1) }) }

func (e Errand) copy(width int) {
	f := e.f
	for i := range width {
		f.Stream(At(e.to).Plus(i*f.VectorBytes), f.Load(At(e.from).Plus(i*f.VectorBytes), 1, nil))
	}
	f.Advance(e.to, Imm(width*f.VectorBytes))
	f.Advance(e.from, Imm(width*f.VectorBytes))
}
