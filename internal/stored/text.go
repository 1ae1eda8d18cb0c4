package stored

import (
	"bytes"
	"encoding/base64"
	"fmt"
)

// AsText returns a binary form in base64, for package json, which would otherwise write an empty object.
func AsText(data []byte, err error) ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, data), err
}

// FromText undoes [AsText], and passes the binary form to its reader.
func FromText(text []byte, read func(data []byte) error) error {
	data, err := base64.StdEncoding.AppendDecode(nil, bytes.TrimSpace(text))
	if err != nil {
		return fmt.Errorf("the text is damaged or cut short: %w", err)
	}
	return read(data)
}
