package simdkern_test

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern"
	"github.com/simdkern/simdkern/internal/backends"
)

func TestBackend(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		if want := filepath.Base(t.Name()); simdkern.Backend() != want || !slices.Contains([]string{"avx512", "avx2", "neon", "purego"}, want) {
			t.Errorf("Backend() = %q", simdkern.Backend())
		}
	})
}

func TestSetWorkers(t *testing.T) {
	if first, second := simdkern.SetWorkers(3), simdkern.SetWorkers(0); first != 0 || second != 3 {
		t.Errorf("the previous caps were %d and %d, want 0 and 3", first, second)
	}
}

// TestImports holds the layers apart, and keeps other modules out of what kern, f64 and f32 link.
func TestImports(t *testing.T) {
	const module = "github.com/simdkern/simdkern/"
	allowed := func(dir, imported string) bool {
		own, inModule := strings.CutPrefix(imported, module)
		usesGonum := dir == "nystrom" || dir == "gonumx"
		switch {
		case !strings.Contains(imported, "."):
			return true
		case dir == "purego":
			return false
		case dir == "asm":
			return own == "purego" || own == "internal/cpu"
		case inModule:
			return own == "asm" || strings.HasPrefix(own, "internal/") || own == "kern" && usesGonum
		}
		return imported == "golang.org/x/sys/cpu" && dir == "internal/cpu" || strings.HasPrefix(imported, "gonum.org/v1/gonum/") && usesGonum
	}
	everyFile := build.Default
	everyFile.UseAllFiles = true
	checked := 0
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if slices.Contains([]string{".git", "bench", "examples", "gen"}, dir) || strings.HasPrefix(dir, "_") {
			return fs.SkipDir
		}
		pkg, _ := everyFile.ImportDir(dir, 0) // a folder without Go files has no imports
		for _, imported := range pkg.Imports {
			if checked++; !allowed(filepath.ToSlash(dir), imported) {
				t.Errorf("%s imports %s", dir, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Errorf("checked %d imports: %v", checked, err)
	}
}
