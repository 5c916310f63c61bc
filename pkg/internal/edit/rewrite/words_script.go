package rewrite

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

var (
	tagsBefore     = memo.Regexp(`\s(--tags|--skip-tags|-t)[\s=]+['"]?[\w,-]*$`)
	extraVarBefore = memo.Regexp(`\s(?:-e|--extra-vars)[\s=]+['"]?(?:\w+=\S*\s+)*(\w+)=$`)
	sentenceBefore = memo.Regexp(`^[\s@-]*((echo|printf)\s[^;|&>` + "`" + `]*|(name|description):.*)\w:? $`)
	targetBefore   = memo.Regexp(`^(\.PHONY:)?[\w. -]*$`)
	targetAfter    = memo.Regexp(`^[\w. -]*:([^=]|$)`)
	makefileName   = memo.Regexp(`(?i)makefile$|\.mk$`)
)

func (j wordJudge) inScript(at source.Span) judgement {
	before, after := lineBefore(at), lineAfter(at)
	isTarget := makefileName().MatchString(at.Path()) && targetBefore().MatchString(before) &&
		(targetAfter().MatchString(after) || strings.HasPrefix(before, ".PHONY"))
	switch extra := extraVarBefore().FindStringSubmatch(before); {
	case commentBefore().MatchString(before), sentenceBefore().MatchString(before) && !strings.ContainsAny(after, "|>"):
		return inProse
	case isInPath(at), tagsBefore().MatchString(before), isJobName(at):
		return otherThing
	case isTarget && !strings.Contains(at.File.Text, "$@") && !strings.Contains(at.File.Text, "$(@"):
		return otherThing
	case extra != nil:
		return j.inValue(slot{key: extra[1]}.of(variable{name: extra[1]}), at)
	}
	return j.unknown("in a file that may start Ansible or give it input")
}

var (
	jobBefore = memo.Regexp(`^ {0,2}$|^\s*needs:[\s\w,\[-]*$`)
	// readsJobName is how a job of GitHub or GitLab gets its own name.
	readsJobName = memo.Regexp(`github\.job\b|GITHUB_JOB|CI_JOB_NAME`)
)

// isJobName reports whether a word is the name of a CI job that does not read its own name.
func isJobName(at source.Span) bool {
	before := lineBefore(at)
	isKey := strings.TrimSpace(lineAfter(at)) == ":" || strings.Contains(before, "needs:")
	return isKey && jobBefore().MatchString(before) && cmdline.MayHold(at.Path()) &&
		convention.HasYAMLExtension(at.Path()) && !readsJobName().MatchString(at.File.Text)
}

var keyBefore = memo.Regexp(`(\w+)\s*=[^=]*$`)

// inINI judges a word in an INI or TOML file that is not one of an inventory's names.
func (j wordJudge) inINI(at source.Span) judgement {
	before := lineBefore(at)
	key := keyBefore().FindStringSubmatch(before)
	switch isSource := j.sources()[j.w.Tree.Real(at.Path())] != nil; {
	case !isSource:
		return j.inScript(at)
	case strings.HasPrefix(strings.TrimSpace(lineAfter(at)), "=") && (key != nil || !j.IsHost):
		return otherThing
	case key == nil || strings.Count(before, "{") > strings.Count(before, "}"):
		return j.unknown("")
	}
	return j.inValue(slot{key: key[1]}.of(variable{name: key[1]}), at)
}
