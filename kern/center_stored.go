package kern

import (
	"errors"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/stored"
)

const centererForm, centererVersion = "Centerer", 1

var errNilReceiver = errors.New("the receiver is nil")

// MarshalBinary returns a form that opens on any CPU and in every later release.
func (c Centerer[T]) MarshalBinary() ([]byte, error) {
	data := stored.AppendCounts(stored.Begin[T](centererForm, centererVersion), len(c.offsets))
	return stored.Seal(stored.AppendNumbers(data, c.offsets)), nil
}

// UnmarshalBinary reads what [Centerer.MarshalBinary] wrote in the same
// precision. It does not keep data, and after an error c is as it was.
func (c *Centerer[T]) UnmarshalBinary(data []byte) error {
	return check.In("kern.Centerer.UnmarshalBinary", c.unmarshal(data))
}

// MarshalText returns the binary form in base64, so that a Centerer works in JSON.
func (c Centerer[T]) MarshalText() ([]byte, error) { return stored.AsText(c.MarshalBinary()) }

// UnmarshalText reads what [Centerer.MarshalText] wrote.
func (c *Centerer[T]) UnmarshalText(text []byte) error {
	return check.In("kern.Centerer.UnmarshalText", stored.FromText(text, c.unmarshal))
}

func (c *Centerer[T]) unmarshal(data []byte) error {
	if c == nil {
		return errNilReceiver
	}
	body, err := stored.Open[T](centererForm, centererVersion, data)
	if err != nil {
		return err
	}
	offsets := stored.Numbers[T](body, body.Count(), 1)
	if err := body.End(); err != nil {
		return err
	}
	c.offsets = offsets
	return nil
}
