// Package invcheck checks Ansible projects, reads their inventories and matches host patterns, as the command does.
//
// It reads the disk and the ANSIBLE_* variables of the process. It writes nothing, runs no inventory script and
// opens no connection. The paths that it returns are relative to the folder that it was given, with forward slashes.
// Later versions may add fields to its structs, so name the fields in a literal.
package invcheck

import (
	"os"
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// Unchecked is something that was skipped, such as a script or an encrypted file.
type Unchecked struct {
	Path, Reason string
}

// newRequest returns a request that reads the disk with an empty cache.
func newRequest(dir string) (discover.Request, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return discover.Request{}, err
	}
	r := discover.Request{Tree: source.NewTree(source.Disk{}), Dir: abs, Getenv: os.Getenv}
	_, err = r.Tree.List(abs)
	if err != nil {
		err = &os.PathError{Op: "read", Path: dir, Err: err}
	}
	return r, err
}

// relative returns path relative to dir, or "." for an empty path.
func relative(dir, path string) string {
	if path == "" {
		return "."
	}
	return source.Rel(dir, path)
}

func uncheckedOf(dir string, items []diag.Unchecked) []Unchecked {
	var unchecked []Unchecked
	for _, item := range items {
		reason := diag.MaskMessage(item.Reason)
		unchecked = append(unchecked, Unchecked{Path: relative(dir, item.Path), Reason: reason})
	}
	return unchecked
}
