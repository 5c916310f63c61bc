package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// readSnapshot returns nil without --snapshot.
func (f *inventoryFlags) readSnapshot(a *app) (*source.File, error) {
	switch f.snapshot {
	case "":
		return nil, nil
	case standardStream:
		return readStream("<stdin>", a.stdin)
	}
	if pipe := source.Abs(a.dir, f.snapshot); isPipe(pipe) {
		stream, err := os.Open(pipe)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", f.snapshot, source.Reason(err))
		}
		defer stream.Close() //nolint:errcheck // Nothing was written.
		return readStream("<pipe>", stream)
	}
	path, err := project.Locate(a.tree, a.dir, f.snapshot)
	if err != nil {
		return nil, err
	}
	file, err := a.tree.Read(path)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", f.snapshot, err)
	}
	return file, nil
}

// isPipe holds for what a shell's <(command) stands for. A Tree refuses to read it, since a search must not wait on one.
func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func readStream(name string, stream io.Reader) (*source.File, error) {
	data, err := io.ReadAll(io.LimitReader(stream, int64(source.FileSize.Max())+1))
	if !source.FileSize.Allows(len(data)) {
		err = fmt.Errorf("the snapshot is larger than %v", source.FileSize)
	}
	return source.NewFile(name, string(data)), err
}
