package cli

import (
	"go/build"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestImportOrder holds the packages to the table in docs/architecture.md.
func TestImportOrder(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(repository, "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]int{}
	for i, row := range regexp.MustCompile("(?m)^\\| (`\\w+`(?:, `\\w+`)*) \\|").FindAllStringSubmatch(string(page), -1) {
		for name := range strings.SplitSeq(row[1], ", ") {
			rows[strings.Trim(name, "`")] = i + 1
		}
	}
	dirs, _ := filepath.Glob("../internal/*")
	for _, dir := range append(dirs, "../cli", "../invcheck") {
		pkg, err := build.ImportDir(dir, 0)
		if err != nil {
			t.Fatal(err)
		}
		if rows[pkg.Name] == 0 {
			t.Errorf("the table lacks %s", pkg.Name)
		}
		for _, imported := range pkg.Imports {
			if strings.HasPrefix(imported, "github.com/invcheck/") && rows[path.Base(imported)] >= rows[pkg.Name] {
				t.Errorf("%s imports %s, which is not in a row above it", pkg.Name, path.Base(imported))
			}
			if imported == "gopkg.in/yaml.v3" && pkg.Name != "yamlsrc" {
				t.Errorf("%s imports the YAML library, which is for yamlsrc alone", pkg.Name)
			}
		}
	}
}
