package cli

import (
	"context"
	"os"
	"os/exec"
	"strconv"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// ownFilesFlag matches pre-commit's -a, --all-files and --files, and the abbreviations that argparse accepts.
var ownFilesFlag = memo.Regexp(`[\x00 ](-v*av*|--a[a-z-]*|--fi(?:l|le|les)?(?:=[^\x00 ]*)?)(?:[\x00\s]|$)`)

// parentChoseFiles reports whether the parent process is a pre-commit that was told to check files and not a commit.
// Only its command line says so: the hook's arguments and environment are the same.
func parentChoseFiles(ctx context.Context) bool {
	parent := strconv.Itoa(os.Getppid())
	line, err := os.ReadFile("/proc/" + parent + "/cmdline")
	if err != nil { // Without ps either, the line is empty.
		line, _ = exec.CommandContext(ctx, "ps", "-ww", "-o", "args=", "-p", parent).Output()
	}
	return ownFilesFlag().Match(line)
}
