package convention

import (
	"slices"
	"strings"
)

// IsFactName reports whether a variable is named as a gathered fact, and not as a common connection variable.
func IsFactName(name string) bool {
	return strings.HasPrefix(name, "ansible_") && !slices.Contains(connectionVars, name)
}
