package settings

import (
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const starterHead = `# Settings for invcheck. Paths start from this file's folder.
version: ` + version + `

# Each entry is one inventory, as -i takes it. A list of sources forms one, too.
inventories:
`

const starterTail = `
# The playbooks that you run on an inventory. They are checked more strictly.
# runs:
#   - inventory: inventory/prod
#     playbooks: [site.yml]

# Groups that an inventory may lack.
# optional_groups: [canary]

# Files and folders to leave alone.
# exclude: [contrib]
`

// plainPath matches the paths that are safe without quotes in a YAML list.
var plainPath = memo.Regexp(`^[A-Za-z_][\w./-]*$`)

// Starter returns a short settings file for root that lists inventories, each given by its sources' absolute paths.
func Starter(root string, inventories [][]string) string {
	var text strings.Builder
	text.WriteString(starterHead)
	for _, sources := range inventories {
		paths := make([]string, len(sources))
		for i, absolute := range sources {
			if paths[i] = source.Rel(root, absolute); !plainPath().MatchString(paths[i]) || strings.EqualFold(paths[i], "null") {
				paths[i] = strconv.Quote(paths[i])
			}
		}
		entry := strings.Join(paths, ", ")
		if len(paths) > 1 {
			entry = "[" + entry + "]"
		}
		text.WriteString("  - " + entry + "\n")
	}
	return text.String() + starterTail
}
