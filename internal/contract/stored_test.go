package contract_test

import (
	"encoding"

	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

// storedCalls has the calls that write and read stored forms, and those of a Basis that has been read.
func storedCalls[T kern.Float]() []call[T] {
	const landmarks = 5
	bytesOf := func(value encoding.BinaryMarshaler) []byte {
		data, err := value.MarshalBinary()
		if err != nil {
			panic(err)
		}
		return data
	}
	centerer := func(s *scene[T]) (c kern.Centerer[T], test kern.Matrix[T]) {
		n := min(s.n, maxSquare)
		return kern.NewCenterer(newScene[T](s.shape).in(n, n)), kern.New[T](1, n)
	}
	factor := func(s *scene[T]) *nystrom.Factor[T] {
		s.n = min(s.n, maxSquare)
		training := newScene[T](s.shape)
		f, err := nystrom.New(training.ctx, training.kernel, training.x(), nystrom.Options{Size: min(s.n, landmarks)})
		if err != nil {
			panic(err)
		}
		return f
	}
	loaded := func(s *scene[T]) *nystrom.Basis[T] {
		b := new(nystrom.Basis[T])
		if err := b.UnmarshalBinary(bytesOf(factor(s).Basis())); err != nil {
			panic(err)
		}
		return b
	}
	written := func(s *scene[T], value encoding.BinaryMarshaler) func() error {
		return func() error { data, err := value.MarshalBinary(); s.numbers[0] = T(len(data)); return err }
	}
	return []call[T]{
		{"kern.Centerer.MarshalBinary", allocates | returnsError, func(s *scene[T]) func() error {
			c, _ := centerer(s)
			return written(s, c)
		}},
		{"kern.Centerer.UnmarshalBinary", allocates | returnsError, func(s *scene[T]) func() error {
			c, test := centerer(s)
			data := bytesOf(c)
			return func() error { err := c.UnmarshalBinary(data); s.matrix = c.Apply(nil, test); return err }
		}},
		{"nystrom.Basis.MarshalBinary", allocates | returnsError, func(s *scene[T]) func() error { return written(s, loaded(s)) }},
		{"nystrom.Basis.UnmarshalBinary", allocates | returnsError, func(s *scene[T]) func() error {
			b, data := new(nystrom.Basis[T]), bytesOf(factor(s).Basis())
			return func() error { err := b.UnmarshalBinary(data); s.numbers[0] = T(b.Rank()); return err }
		}},
		{"nystrom.Basis.Features", allocates | returnsError, func(s *scene[T]) func() error {
			b, y := loaded(s), s.y(s.k)
			return func() (err error) { s.matrix, err = b.Features(y); return err }
		}},
		{"nystrom.Basis.FeaturesInto", into, func(s *scene[T]) func() error {
			b := loaded(s)
			y, dst := s.y(s.k), s.out(s.k, b.Rank())
			return func() error { return b.FeaturesInto(s.ctx, dst, y) }
		}},
	}
}
