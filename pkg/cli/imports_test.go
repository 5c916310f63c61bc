package cli

import (
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestImportOrder checks that each folder imports only from those above it in docs/architecture.md.
func TestImportOrder(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(repository, "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	var folders []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)/` \\|").FindAllStringSubmatch(string(page), -1) {
		folders = append(folders, row[1])
	}
	dirs, _ := filepath.Glob("../internal/*/*")
	if len(dirs) == 0 {
		t.Fatal("found no packages")
	}
	for _, dir := range dirs {
		pkg, err := build.ImportDir(dir, 0)
		if err != nil {
			t.Fatal(err)
		}
		own := slices.Index(folders, filepath.Base(filepath.Dir(dir)))
		if own < 0 {
			t.Errorf("the table lacks the folder of %s", dir)
		}
		for _, imported := range pkg.Imports {
			_, inside, isOurs := strings.Cut(imported, "/invcheck/pkg/internal/")
			if folder, _, _ := strings.Cut(inside, "/"); isOurs && slices.Index(folders, folder) > own {
				t.Errorf("%s imports %s, which is in a later folder", dir, inside)
			}
			if imported == "gopkg.in/yaml.v3" && pkg.Name != "yamlsrc" {
				t.Errorf("%s imports the YAML library, which only yamlsrc may do", dir)
			}
		}
	}
}
