package stored_test

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

func TestCenterersComeBack(t *testing.T) {
	backends.Both(t, testCenterersComeBack[float64], testCenterersComeBack[float32])
}

func testCenterersComeBack[T kern.Float](t *testing.T) {
	for _, n := range []int{0, 1, 37} {
		var loaded kern.Centerer[T]
		c, test := kern.NewCenterer(normal[T](1, n, n)), normal[T](2, 3, n)
		data := marshalled(t, c)
		must(t, loaded.UnmarshalBinary(data))
		clear(data)
		if got, want := loaded.Apply(nil, test), c.Apply(nil, test); !oracle.SameBits(got.Data, want.Data) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestBinaryFormsComeBackFromJSON(t *testing.T) {
	type model struct {
		Centerer kern.Centerer[float32]
		Basis    nystrom.Basis[float32]
	}
	x := normal[float32](1, 9, 9)
	saved, loaded := model{kern.NewCenterer(x), *factorOf(t, kern.RBF(0.1), x).Basis()}, model{}
	text, err := json.Marshal(saved)
	must(t, err)
	must(t, json.Unmarshal(text, &loaded))
	if !bytes.Equal(marshalled(t, loaded.Centerer), marshalled(t, saved.Centerer)) || !bytes.Equal(marshalled(t, &loaded.Basis), marshalled(t, &saved.Basis)) {
		t.Errorf("%s gives another model", text)
	}
	text, _ = saved.Centerer.MarshalText()
	must(t, loaded.Centerer.UnmarshalText(fmt.Appendf(nil, " %s \n", text)))
	checkRefusal(t, "kern.Centerer.UnmarshalText", "cut short", func() error { return loaded.Centerer.UnmarshalText(text[:13]) })
	checkRefusal(t, "nystrom.Basis.UnmarshalText", "Centerer", func() error { return loaded.Basis.UnmarshalText(text) })
}

func TestBasesComeBack(t *testing.T) {
	backends.Both(t, testBasesComeBack[float64], testBasesComeBack[float32])
}

func testBasesComeBack[T kern.Float](t *testing.T) {
	for _, c := range []struct {
		kernel kern.Kernel
		s, p   int
	}{
		{kern.RBF(1), 20, 3}, {kern.RBF(1), 7, 3}, {kern.RBF(0.001), 20, 2}, {kern.Linear(), 9, 4}, {unlabelled, 9, 4},
		{kern.Matern(1.5, 2).WithLengthScales([]float64{1, 3}), 8, 2},
		{kern.RBF(1), 0, 3}, {kern.RBF(1), 4, 0}, {kern.Constant(0), 3, 2}, {unlabelled, 3, 0},
	} {
		var loaded nystrom.Basis[T]
		f, y := factorOf(t, c.kernel, normal[T](1, c.s, c.p)), normal[T](2, 5, c.p)
		data := marshalled(t, f.Basis())
		must(t, loaded.UnmarshalBinary(data))
		clear(data)
		want, err := f.Features(y)
		must(t, err)
		got := kern.New[T](y.Rows, loaded.Rank())
		if must(t, loaded.FeaturesInto(t.Context(), got, y)); got.Cols != want.Cols || !oracle.SameBits(got.Data, want.Data) {
			t.Errorf("%+v: got\n%v\nwant\n%v", c, got, want)
		}
	}
}

func TestLoadingIntoABasisLeavesItsFactorAlone(t *testing.T) {
	f := factorOf(t, kern.Linear(), normal[float64](1, 5, 3))
	before := marshalled(t, f.Basis())
	must(t, f.Basis().UnmarshalBinary(file(t, "basis-1-float64-triangle.bin")))
	if !bytes.Equal(marshalled(t, f.Basis()), before) {
		t.Error("the Factor changed")
	}
}

func TestABasisLetsItsFactorGo(t *testing.T) {
	f := factorOf(t, kern.Linear(), normal[float64](1, 5, 3))
	basis, factor := f.Basis(), weak.Make(f)
	if runtime.GC(); factor.Value() != nil || basis.Rank() != 3 {
		t.Error("the Factor, and so x, is still alive")
	}
}

func TestWhatHasNoBinaryForm(t *testing.T) {
	x := normal[float64](1, 5, 2)
	for want, b := range map[string]*nystrom.Basis[float64]{
		"nil":        nil,
		"zero value": {},
		"a Map":      factorOf(t, kern.RBF(1).Map(func([]float64) {}, kern.Properties{}), x).Basis(),
		"indefinite": factorOf(t, kern.Dist(), x).Basis(),
	} {
		checkRefusal(t, "nystrom.Basis.MarshalBinary", want, func() error { _, err := b.MarshalBinary(); return err })
	}
	model := struct{ Factor *nystrom.Factor[float64] }{factorOf(t, kern.RBF(1), x)}
	for _, encode := range []func(any) error{json.NewEncoder(io.Discard).Encode, gob.NewEncoder(io.Discard).Encode} {
		if err := encode(model); err == nil || !strings.Contains(err.Error(), "store its Basis") {
			t.Errorf("encoding a Factor gives %v", err)
		}
	}
}

type form interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// checkDataRefused is checkRefusal for a reader, which must leave its receiver as it was.
func checkDataRefused(t *testing.T, receiver form, data []byte, cause string) {
	t.Helper()
	name, _, _ := strings.Cut(fmt.Sprintf("%T", receiver)[1:], "[")
	before := marshalled(t, receiver)
	checkRefusal(t, name+".UnmarshalBinary", cause, func() error { return receiver.UnmarshalBinary(data) })
	if !bytes.Equal(marshalled(t, receiver), before) {
		t.Errorf("%s changed, although %s", name, cause)
	}
}

// edited returns a well-sealed copy of data with a field replaced.
func edited[Field uint32 | uint64 | float64](data []byte, at int, value Field) []byte {
	data = slices.Clone(data)
	_, _ = binary.Encode(data[at:], binary.LittleEndian, value)
	return resealed(data)
}

func TestBadEnvelopesAreRefused(t *testing.T) {
	centerer, basis := file(t, "centerer-1-float64.bin"), file(t, "basis-1-float64-triangle.bin")
	for _, c := range []struct {
		receiver, none      form
		data, single, other []byte
	}{
		{new(kern.Centerer[float64]), (*kern.Centerer[float64])(nil), centerer, file(t, "centerer-1-float32.bin"), basis},
		{factorOf(t, kern.Linear(), normal[float64](1, 2, 2)).Basis(), (*nystrom.Basis[float64])(nil), basis, file(t, "basis-1-float32-wide.bin"), centerer},
	} {
		for at := 0; at < len(c.data); at += sized(1, 13) {
			checkDataRefused(t, c.receiver, c.data[:at], "truncated")
			flipped := slices.Clone(c.data)
			flipped[at] ^= 1 << (at % 8)
			checkDataRefused(t, c.receiver, flipped, "damaged")
		}
		checkDataRefused(t, c.receiver, []byte(`{"json": true}`), "not a stored")
		checkDataRefused(t, c.receiver, slices.Concat(c.data, []byte("\n")), "trailing bytes")
		checkDataRefused(t, c.receiver, edited(c.data, 16, uint32(2)), "version 2, and this release reads up to 1: a newer release")
		checkDataRefused(t, c.receiver, edited(c.data, 16, uint32(0)), "no version 0")
		checkDataRefused(t, c.receiver, c.single, "[float32], not a")
		checkDataRefused(t, c.receiver, c.other, "the data is a stored")
		checkDataRefused(t, c.receiver, resealed(slices.Concat(c.data, []byte{0})), "left over")
		if c.none.UnmarshalBinary(c.data) == nil {
			t.Errorf("a nil %T accepts data", c.none)
		}
	}
}

// These have the right checksum, as from another program that writes the forms wrongly.
func TestBadBodiesAreRefused(t *testing.T) {
	const counts, landmarks = 32, 80
	centerer, basis := file(t, "centerer-1-float64.bin"), file(t, "basis-1-float64-triangle.bin")
	receiver := factorOf(t, kern.Linear(), normal[float64](1, 2, 2)).Basis()
	for _, count := range []uint64{9, 1 << 27, 1<<32 + 1, 1 << 59, math.MaxUint64} {
		checkDataRefused(t, new(kern.Centerer[float64]), edited(centerer, counts, count), "damaged")
		for field := range 6 {
			checkDataRefused(t, receiver, edited(basis, counts+8*field, count), "damaged")
		}
		checkDataRefused(t, receiver, edited(edited(basis, counts, count), counts+16, count), "damaged")
	}
	transform := landmarks + 8*2*int(basis[counts])
	checkDataRefused(t, receiver, edited(basis, landmarks, math.NaN()), "point 0 of the landmarks is not finite")
	checkDataRefused(t, receiver, edited(basis, transform, 0.0), "row 0 of the transform")
	checkDataRefused(t, receiver, edited(basis, transform+8, math.Inf(1)), "row 0 of the transform")
	checkDataRefused(t, receiver, resealed(bytes.Replace(basis, []byte("Matern"), []byte("Future"), 1)), `unexpected "Future"`)
	checkDataRefused(t, receiver, resealed(bytes.Replace(basis, []byte("{1, 2}"), []byte("{1234}"), 1)), "1 length scales")
}

// Whatever is read can be used, and written again.
func FuzzBinaryForms(f *testing.F) {
	names, err := filepath.Glob("testdata/*.bin")
	must(f, err)
	for _, name := range names {
		f.Add(file(f, filepath.Base(name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, data := range [][]byte{data, resealed(data)} {
			fuzzForms[float64](t, data)
			fuzzForms[float32](t, data)
		}
	})
}

func fuzzForms[T kern.Float](t *testing.T, data []byte) {
	var c kern.Centerer[T]
	if c.UnmarshalBinary(data) == nil && !bytes.Equal(marshalled(t, c), data) {
		t.Error("a Centerer does not come back")
	}
	var b nystrom.Basis[T]
	if b.UnmarshalBinary(data) != nil {
		return
	}
	must(t, new(nystrom.Basis[T]).UnmarshalBinary(marshalled(t, &b)))
	if p := int(binary.LittleEndian.Uint64(data[40:])); p < 1000 {
		_, err := b.Features(normal[T](1, 2, p))
		must(t, err)
	}
}
