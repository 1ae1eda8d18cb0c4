package nystrom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/stored"
	"github.com/simdkern/simdkern/kern"
)

const basisForm, basisVersion = "Basis", 1

// The kinds of stored transform.
const (
	multiplier = iota // all of a matrix
	divisor           // the upper triangle of one
)

var errStoreTheBasis = errors.New("a Factor holds all of x and has no stored form; store its Basis, which gives the same features")

// MarshalBinary fails, with an error that points to [Factor.Basis].
func (*Factor[T]) MarshalBinary() ([]byte, error) {
	return nil, check.In("nystrom.Factor.MarshalBinary", errStoreTheBasis)
}

// MarshalText fails likewise, so that package json does not write an empty object.
func (Factor[T]) MarshalText() ([]byte, error) {
	return nil, check.In("nystrom.Factor.MarshalText", errStoreTheBasis)
}

// MarshalBinary returns a form that opens on any CPU and in every later release,
// and then gives the same features, to rounding. Package gob uses it. Package
// json does not: give that the bytes.
//
// It refuses a kernel that [kern.Kernel.MarshalText] refuses, and one that is
// indefinite on the landmarks, since that has no features.
func (b *Basis[T]) MarshalBinary() ([]byte, error) {
	data, err := b.marshal()
	return data, check.In("nystrom.Basis.MarshalBinary", err)
}

// UnmarshalBinary reads what [Basis.MarshalBinary] wrote in the same precision.
// It does not keep data, and after an error b is as it was.
func (b *Basis[T]) UnmarshalBinary(data []byte) error {
	return check.In("nystrom.Basis.UnmarshalBinary", b.unmarshal(data))
}

// MarshalText returns the binary form in base64, so that a Basis works in JSON.
// Its receiver is a value, since package json passes over a pointer's methods in a field that it cannot address.
func (b Basis[T]) MarshalText() ([]byte, error) {
	text, err := stored.AsText(b.marshal())
	return text, check.In("nystrom.Basis.MarshalText", err)
}

// UnmarshalText reads what [Basis.MarshalText] wrote.
func (b *Basis[T]) UnmarshalText(text []byte) error {
	return check.In("nystrom.Basis.UnmarshalText", stored.FromText(text, b.unmarshal))
}

func (b *Basis[T]) marshal() ([]byte, error) {
	if err := b.usable(); err != nil {
		return nil, err
	}
	if b.wide != nil {
		return encode(b.active, b.wide)
	}
	return encode(b.active, b.native)
}

func encode[T, Work kern.Float](landmarks kern.Matrix[T], p *projection[Work]) ([]byte, error) {
	text, err := p.kernel.MarshalText()
	if err = cmp.Or(err, sound(landmarks, p)); err != nil {
		return nil, err
	}
	kind := multiplier
	if p.triangular {
		kind = divisor
	}
	data := stored.AppendCounts(stored.Begin[T](basisForm, basisVersion), landmarks.Rows, landmarks.Cols, p.transform.Cols, kind, asm.SizeOf[Work](), len(text))
	for i := range landmarks.Rows {
		data = stored.AppendNumbers(data, landmarks.Row(i))
	}
	for i := range p.transform.Rows {
		data = stored.AppendNumbers(data, usedPart(p.transform, i, p.triangular))
	}
	return stored.Seal(append(data, text...)), nil
}

// usedPart returns the part of a transform's row i that a projection reads.
func usedPart[T kern.Float](transform kern.Matrix[T], i int, triangular bool) []T {
	if triangular {
		return transform.Row(i)[i:]
	}
	return transform.Row(i)
}

// A layout is the counts at the start of a stored Basis.
type layout struct{ landmarks, features, rank, kind, workSize, textSize int }

// possible reports whether a fit in the precision of so many bytes can have the layout.
func (l layout) possible(size int) bool {
	shaped := l.kind == multiplier && l.rank <= l.landmarks || l.kind == divisor && l.rank == l.landmarks
	different := l.features > 0 || l.landmarks <= 1
	return shaped && different && (l.workSize == size || l.workSize == asm.SizeOf[float64]())
}

func (b *Basis[T]) unmarshal(data []byte) error {
	if b == nil {
		return errors.New("the receiver is nil")
	}
	body, err := stored.Open[T](basisForm, basisVersion, data)
	if err != nil {
		return err
	}
	l := layout{body.Count(), body.Count(), body.Count(), body.Count(), body.Count(), body.Count()}
	if !l.possible(asm.SizeOf[T]()) {
		return stored.Damaged(fmt.Errorf("no Basis has the layout %+v", l))
	}
	loaded := Basis[T]{rank: l.rank}
	if l.workSize == asm.SizeOf[T]() {
		loaded.native, err = decode[T](&loaded, l, body)
	} else {
		loaded.wide, err = decode[float64](&loaded, l, body)
	}
	if err == nil {
		*b = loaded
	}
	return err
}

// decode reads the kernel and the landmarks into b, and returns the projection.
func decode[Work, T kern.Float](b *Basis[T], l layout, body *stored.Body) (*projection[Work], error) {
	landmarks := stored.Numbers[T](body, l.landmarks, l.features)
	rows, cols := l.landmarks, l.rank
	if l.kind == divisor { // a triangle has as many numbers as this rectangle
		rows, cols = (l.rank+1)/2, l.rank|1
	}
	numbers, text := stored.Numbers[Work](body, rows, cols), body.Bytes(l.textSize, 1)
	if err := body.End(); err != nil {
		return nil, err
	}
	if err := b.kernel.UnmarshalText(text); err != nil {
		return nil, fmt.Errorf("a newer release wrote the data, or it is damaged: %w", err)
	}
	b.active = kern.View(l.landmarks, l.features, landmarks)
	transform, err := allocate[Work](l.landmarks, l.rank)
	if err != nil {
		return nil, err
	}
	for i := range transform.Rows {
		numbers = numbers[copy(usedPart(transform, i, l.kind == divisor), numbers):]
	}
	p, err := projectionOf[Work](context.Background(), b, transform, l.kind == divisor)
	if err != nil {
		return nil, err
	}
	if err := sound(b.active, p); err != nil {
		return nil, stored.Damaged(err)
	}
	return p, nil
}

// sound returns an error if the parts of a Basis could give no point finite features.
func sound[T, Work kern.Float](landmarks kern.Matrix[T], p *projection[Work]) error {
	const name = "the landmarks"
	ctx, set := context.Background(), setOf(landmarks)
	if err := cmp.Or(validPairs(ctx, p.kernel, name, landmarks, landmarks), set.Finite(ctx, name)); err != nil {
		return err
	}
	notFinite := func(v Work) bool { return !(math.Abs(float64(v)) <= math.MaxFloat64) }
	for i := range p.transform.Rows {
		if row := usedPart(p.transform, i, p.triangular); slices.ContainsFunc(row, notFinite) || p.triangular && row[0] == 0 {
			return fmt.Errorf("row %d of the transform is not finite, or divides by 0", i)
		}
	}
	return nil
}
