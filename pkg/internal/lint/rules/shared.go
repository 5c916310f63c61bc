package rules

import (
	"context"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// shared caches what several rules need to know about a project. Each part is computed on first use.
type shared struct {
	// ctx cancels the slow searches.
	ctx context.Context
	valueCache

	playDirs        memo.Map[*project.Inventory, []string]
	settings        memo.Map[settingsKey, *groupSettings]
	scans           memo.Map[*project.Inventory, *hostScan]
	usages          memo.Map[*project.Inventory, *usage]
	asked           memo.Map[variableIn, bool]
	lacking         memo.Map[string, []string]
	othersLackCode  memo.Map[struct{}, bool]
	hostsByVariable memo.Map[*project.Inventory, map[string]flow.Hosts]
}
