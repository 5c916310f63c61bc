package settings

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Version is a release of the project that a profile describes. Patch releases count as one.
type Version struct{ Major, Minor int }

// lastMinor stands for the last release of a major version.
const lastMinor = math.MaxInt32

// noEnd is later than every release.
var noEnd = Version{math.MaxInt32, lastMinor}

var versionText = memo.Regexp(`^v?(\d{1,9})(?:\.(\d{1,9})(?:\.\d+)?)?$`)

// ParseVersion reads 2.26, 2.26.1 or v2.26.1. A major version alone means its last release.
func ParseVersion(text string) (Version, bool) {
	parts := versionText().FindStringSubmatch(text)
	if parts == nil {
		return Version{}, false
	}
	v := Version{Minor: lastMinor}
	v.Major, _ = strconv.Atoi(parts[1]) // The pattern admits only numbers that fit.
	if parts[2] != "" {
		v.Minor, _ = strconv.Atoi(parts[2])
	}
	return v, true
}

// Compare orders versions from oldest to newest.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor))
}

// Previous returns the last release before v.
func (v Version) Previous() Version {
	if v.Minor == 0 || v.Minor == lastMinor {
		return Version{v.Major - 1, lastMinor}
	}
	return Version{v.Major, v.Minor - 1}
}

func (v Version) String() string {
	if v.Minor == lastMinor {
		return fmt.Sprintf("v%d.x", v.Major)
	}
	return fmt.Sprintf("v%d.%d", v.Major, v.Minor)
}
