package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/simdkern/simdkern/gen/simd"
)

var toSingleBLAS = strings.NewReplacer("loat64", "loat32", "Idamax", "Isamax", "// D", "// S", ") D", ") S", "Implementation.D", "Implementation.S")

// addSingleBLAS derives the float32 methods of gonumx.BLAS from the float64 ones.
func addSingleBLAS(files map[string][]byte) error {
	text, err := os.ReadFile(filepath.Join(root, "gonumx", "float64.go"))
	files["gonumx/float32.go"] = []byte(simd.Header + toSingleBLAS.Replace(string(text)))
	return err
}
