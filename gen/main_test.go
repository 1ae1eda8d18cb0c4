package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join(root, name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run go generate ./...", name)
		}
	}
	assembly, err := filepath.Glob(filepath.Join(root, "asm", "*.s"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range assembly {
		if files["asm/"+filepath.Base(name)] == nil {
			t.Errorf("%s does not come from the generator", name)
		}
	}
}
