package picture

import (
	"bytes"
	"errors"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/plot"
)

func TestSaveWritesOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plot.png")
	if err := Save(plot.New(), path); err != nil {
		t.Fatal(err)
	}
	if err := Save(plot.New(), path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("saving again returned %v", err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := png.Decode(bytes.NewReader(data)); err != nil {
		t.Error(err)
	}
}
