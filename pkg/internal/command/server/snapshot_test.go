//go:build linux || darwin

package server

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func TestASnapshotReadsAgainWhatMayHaveChanged(t *testing.T) {
	path, reads := filepath.Join(testtree.Write(t, "-- hosts --\n[web]\n"), "hosts"), 0
	var last *snapshot
	expect := func(after time.Duration, text string, wantReads int) {
		t.Helper()
		last = newSnapshot(spyDisk{before: func(string) { reads++ }}, last)
		last.started = last.started.Add(after)
		got, _ := last.ReadFile(path)
		same(t, []any{string(got), reads}, []any{text, wantReads})
	}
	expect(-time.Hour, "[web]\n", 1)
	expect(time.Hour, "[web]\n", 2) // It was too new to be kept.
	expect(time.Hour, "[web]\n", 2)

	// As cp -p or rsync would: the size and the time of modification stay.
	was := last.stateOf(path).info
	for now := was; stampOf(now) == stampOf(was); now, _ = os.Stat(path) {
		if err := errors.Join(os.WriteFile(path, []byte("[wbe]\n"), 0o600),
			os.Chtimes(path, was.ModTime(), was.ModTime())); err != nil {
			t.Fatal(err)
		}
	}
	same(t, last.isOutdated(filepath.Dir(path)), true)
	expect(time.Hour, "[wbe]\n", 3)
}
