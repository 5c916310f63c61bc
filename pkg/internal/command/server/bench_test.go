package server

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

var editedPlaybook = flag.String("playbook", "", "the absolute `path` of the playbook that BenchmarkEdit edits")

// BenchmarkEdit measures the time from an edit to its diagnostics.
func BenchmarkEdit(b *testing.B) {
	path := *editedPlaybook
	if path == "" {
		path = filepath.Join(testtree.Write(b, shop), "site.yml")
	}
	e, file := connect(b, filepath.Dir(path), source.Disk{}).initialize(nil), filepath.Base(path)
	text, edits := e.text(file), 0
	edit := func() {
		edits++
		name := fmt.Sprintf("absent_%d_group", edits)
		for e.put(file, text+"\n- hosts: "+name+"\n"); !strings.Contains(fmt.Sprint(e.shown[file]), name); {
			e.next()
		}
	}
	edit()
	for b.Loop() {
		edit()
	}
}
