// Command gen writes package asm, the CPUID routine of internal/cpu, and package f32.
// Run it with "go generate ./..." at the root of the repository.
//
// Each routine is described once, in the language of package simd. What it
// computes is documented on its twin in package purego.
package main

import (
	"bytes"
	"go/format"
	"log"
	"os"
	"path"
	"path/filepath"

	"github.com/simdkern/simdkern/gen/simd"
)

const root = ".."

var groups = []simd.Group{
	vectorRoutines,
	probeRoutines,
	tileRoutines,
	scanRoutines,
	moveRoutines,
	mapRoutines,
	functionRoutines,
	lineRoutines,
	rowRoutines,
	meanRoutines,
	filterRoutines,
	listRoutines,
	biasRoutines,
	boxRoutines,
	codeRoutines,
	pairedRoutines,
	gradientRoutines,
	algebraRoutines,
	factorRoutines,
	poleRoutines,
}

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		name = filepath.Join(root, name)
		if old, err := os.ReadFile(name); err == nil && bytes.Equal(old, text) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(name, text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns every generated file by its path from the root.
func generate() (map[string][]byte, error) {
	files, err := cpuidFiles()
	if err != nil {
		return nil, err
	}
	files["asm/shapes.go"], files["purego/powers.go"] = shapesFile(), powersFile()
	if err := addF32(files); err != nil {
		return nil, err
	}
	if err := addSingleBLAS(files); err != nil {
		return nil, err
	}
	for _, g := range groups {
		group, err := g.Files()
		if err != nil {
			return nil, err
		}
		for name, text := range group {
			files["asm/"+name] = text
		}
	}
	for name, text := range files {
		if path.Ext(name) != ".go" {
			continue
		}
		if files[name], err = format.Source(text); err != nil {
			return nil, err
		}
	}
	return files, nil
}
