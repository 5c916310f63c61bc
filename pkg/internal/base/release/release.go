// Package release names the releases of ansible-core that can be followed, and every way in which they differ.
// Code elsewhere asks for a difference by its name, and never compares releases.
package release

import (
	"fmt"
	"strconv"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Release is a minor release of ansible-core. The zero value is the newest.
type Release uint8

// The releases, newest first.
const (
	V220 Release = iota
	V219
	V218
	V217
	V216

	Newest = V220
	Oldest = V216
)

const newestMinor = 20

func (r Release) String() string { return fmt.Sprintf("2.%d", newestMinor-int(r)) }

var versionText = memo.Regexp(`^2\.(\d\d)(\.\d+)?$`)

// Parse takes a version such as 2.17 or 2.17.6.
func Parse(version string) (Release, error) {
	if m := versionText().FindStringSubmatch(version); m != nil {
		minor, _ := strconv.Atoi(m[1])
		if r := nearest(minor); r.String() == "2."+m[1] {
			return r, nil
		}
	}
	return Newest, fmt.Errorf("%q is not a release of ansible-core from %s to %s", version, Oldest, Newest)
}

// nearest returns the release that stands for 2.minor.
func nearest(minor int) Release { return Release(min(max(newestMinor-minor, 0), int(Oldest))) }
