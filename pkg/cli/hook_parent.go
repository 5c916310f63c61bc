package cli

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// maxWrappers is how many processes may stand between pre-commit and its hook, as uvx or a shell does.
const maxWrappers = 8

var (
	// preCommitLine matches a command line that runs pre-commit's hooks, and captures its arguments.
	preCommitLine = memo.Regexp(
		`(?:^|[/\s])(?:pre[-_]commit|prek)(?:\.exe|[-\d.]*\.pyz)?(\s+(?:run|try-repo|-).*|\s*)$`)
	// ownFilesFlag matches pre-commit's -a, --all-files and --files, and the abbreviations that argparse accepts.
	ownFilesFlag = memo.Regexp(`\s(-v*av*|--a[a-z-]*|--fi(?:l|le|les)?(?:=\S*)?)(?:\s|$)`)
	parentField  = memo.Regexp(`(?m)^PPid:\s*(\d+)`)
)

// checksAllFiles reports whether pre-commit was told to check files and not a commit. Only its command line says so:
// the hook's arguments and environment are the same. If that line cannot be found, checking everything is the safe
// choice.
func (l *linter) checksAllFiles(ctx context.Context) bool {
	if l.getenv("PRE_COMMIT") == "" || l.getenv("GIT_INDEX_FILE") != "" { // git names the index for a commit.
		return false
	}
	pid := strconv.Itoa(os.Getppid())
	for i := 0; i <= maxWrappers && pid != "" && pid != "0"; i++ {
		var line string
		line, pid = describeProcess(ctx, pid)
		if match := preCommitLine().FindStringSubmatch(line); match != nil {
			return ownFilesFlag().MatchString(match[1])
		}
	}
	return true
}

// describeProcess returns the command line of a process and the ID of its parent. Both are empty if it cannot tell.
func describeProcess(ctx context.Context, pid string) (line, parent string) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	if match := parentField().FindSubmatch(status); match != nil {
		words, _ := os.ReadFile("/proc/" + pid + "/cmdline")
		return strings.ReplaceAll(string(words), "\x00", " "), string(match[1])
	}
	out, _ := exec.CommandContext(ctx, "ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", pid).Output()
	parent, line, _ = strings.Cut(strings.TrimSpace(string(out)), " ")
	return line, parent
}
