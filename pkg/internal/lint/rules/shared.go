package rules

import (
	"context"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// shared is what several rules need of a project, each part worked out when it is first asked for.
type shared struct {
	// ctx ends the slow searches.
	ctx context.Context
	valueCache

	playDirs        memo.Map[*project.Inventory, []string]
	settings        memo.Map[settingsKey, *groupSettings]
	scans           memo.Map[*project.Inventory, *hostScan]
	usages          memo.Map[*project.Inventory, *usage]
	othersLackCode  memo.Map[struct{}, bool]
	hostsByVariable memo.Map[*project.Inventory, map[string]flow.Hosts]
}
