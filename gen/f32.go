package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/simdkern/simdkern/gen/simd"
)

var toFloat32 = strings.NewReplacer("float64", "float32", "Float64", "Float32", "f64", "f32", "Dgem", "Sgem")

// addF32 derives package f32, tests included, from the source of package f64.
func addF32(files map[string][]byte) error {
	sources, err := filepath.Glob(filepath.Join(root, "f64", "*.go"))
	if err != nil {
		return err
	}
	for _, name := range sources {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		files["f32/"+filepath.Base(name)] = []byte(simd.Header + toFloat32.Replace(string(text)))
	}
	return nil
}
