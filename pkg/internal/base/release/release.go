// Package release names the supported releases of ansible-core, and every way in which they differ.
// Other packages ask about a difference by name, and never compare releases.
package release

import (
	"fmt"
	"strconv"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Release is a minor release of ansible-core, counted back from the newest known one, which is the zero value.
// A negative value is a later release. It behaves like the newest.
type Release int

// The known releases, newest first.
const (
	V222 Release = iota
	V221
	V220
	V219
	V218
	V217
	V216

	Newest = V222
	Oldest = V216
)

const newestMinor = 22

func (r Release) String() string { return fmt.Sprintf("2.%d", newestMinor-int(r)) }

// Known returns the known release whose behaviour is used for r.
func (r Release) Known() Release { return max(r, Newest) }

var versionText = memo.Regexp(`^2\.(\d\d)(\.\d+)?$`)

// Parse reads a version such as 2.17 or 2.17.6. It rejects one that is older than Oldest.
func Parse(version string) (Release, error) {
	if m := versionText().FindStringSubmatch(version); m != nil {
		minor, _ := strconv.Atoi(m[1]) // It is two digits.
		if r := fromMinor(minor); r.String() == "2."+m[1] {
			return r, nil
		}
	}
	return Newest, fmt.Errorf("%q is not a release of ansible-core from %s on, such as %s", version, Oldest, Newest)
}

// fromMinor returns release 2.minor, or Oldest if that is older.
func fromMinor(minor int) Release { return min(Release(newestMinor-minor), Oldest) }
