package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/simdkern/simdkern/gen/simd"
)

// singleBLAS lists the files of gonumx that have a twin in single precision.
var singleBLAS = []struct {
	double, single string
	translate      *strings.Replacer
}{
	{"float64.go", "float32.go", strings.NewReplacer("loat64", "loat32", "Idamax", "Isamax", "// D", "// S", ") D", ") S", "impl.D", "impl.S", "Implementation.D", "Implementation.S")},
	{"complex128.go", "complex64.go", strings.NewReplacer("complex128", "complex64", "float64", "float32", " Z", " C", ".Z", ".C")},
}

// addSingleBLAS derives the single-precision methods of gonumx.BLAS from the double-precision ones.
func addSingleBLAS(files map[string][]byte) error {
	for _, twin := range singleBLAS {
		text, err := os.ReadFile(filepath.Join(root, "gonumx", twin.double))
		if err != nil {
			return err
		}
		files["gonumx/"+twin.single] = []byte(simd.Header + twin.translate.Replace(string(text)))
	}
	return nil
}
