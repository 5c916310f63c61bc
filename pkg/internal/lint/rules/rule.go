// Package rules holds the checks, one file for each rule with its documentation. A rule reports a finding with its
// message, its certainty and any doubt. Package names resolves names, and package check sets the severity.
package rules

import (
	"cmp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// Rule is one kind of mistake.
type Rule struct {
	// Name must not change once released: settings, baselines and suppression comments store it.
	Name string
	Doc  Doc
	// run reports the rule's findings in one project. It is nil for a rule that is checked while an inventory loads,
	// or by package check.
	run func(*pass)
}

// Doc explains a rule. The texts are Markdown that also reads well in a terminal.
type Doc struct {
	// Summary is one sentence on what the rule finds.
	Summary string
	// Why says what Ansible does with the mistake, and when it is an error, a warning or a note.
	Why string
	// Wrong and Right are small projects, as txtar archives. A bare `invcheck lint --severity note`
	// reports the rule on the first, and neither the rule nor any warning or error on the second.
	Wrong, Right string
	// Limits says what the rule misses or leaves alone.
	Limits string
	// Fix says what --fix does. It is empty if the rule has no fix.
	Fix string
}

// All lists the rules, sorted by name.
var All = slices.SortedFunc(slices.Values([]*Rule{
	accidentalHost,
	brokenImport,
	commentedVariable,
	conflictingAddress,
	duplicateKey,
	emptyGroup,
	emptyIntersection,
	evenGroup,
	expectedGroup,
	failedAssertion,
	groupAsHost,
	groupCycle,
	groupMismatch,
	groupOverlap,
	hostGroupClash,
	hostMismatch,
	hostsVariable,
	hyphenLookup,
	idleHost,
	idlePlaybook,
	ignoredPriority,
	ignoredSetting,
	ignoredSource,
	impossibleCondition,
	indentedMarker,
	invalidGroupName,
	invalidHostName,
	invalidPattern,
	invalidRange,
	inventorySyntax,
	listAsCondition,
	misplacedKey,
	missingBraces,
	missingFacts,
	missingInventory,
	missingKey,
	missingRole,
	missingVarsFile,
	misspeltChild,
	misspeltPath,
	misspeltVariable,
	mistakenMember,
	oldGroupName,
	outrankedVariable,
	overriddenVariable,
	repeatedMachine,
	sharedChild,
	staleSnapshot,
	textAsCondition,
	tiedVariable,
	undeclaredGroup,
	undefinedGroup,
	undefinedGroupVariable,
	undefinedVariable,
	unloadedVars,
	unmatchedArgument,
	unmatchedPattern,
	unparsedPlaybook,
	unparsedSource,
	unparsedVars,
	unreachedVars,
	unreadVariable,
	unusedGroup,
	unusedSuppression,
	wrongType,
}), func(a, b *Rule) int { return cmp.Compare(a.Name, b.Name) })

// Names returns the names of All.
func Names() []string {
	return lists.Map(All, func(rule *Rule) string { return rule.Name })
}
