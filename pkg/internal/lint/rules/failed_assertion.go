package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

var failedAssertion = &Rule{
	Name: "failed-assertion",
	Doc: Doc{
		Summary: "A value from the inventory or `-e` fails one of the project's own checks.",
		Why: "A false `assert`, or a `fail` that is reached, stops the run. A value is reported if the check passes " +
			"without it. The finding quotes the check's message as it is written, with no values filled in.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1 workers=0
-- site.yml --
- hosts: web
  tasks:
    - assert: {that: workers > 0, fail_msg: Run at least one worker}
`,
		Right: `-- inventory/hosts.ini --
[web]
web1 workers=4
-- site.yml --
- hosts: web
  tasks:
    - assert: {that: workers > 0, fail_msg: Run at least one worker}
`,
		Limits: valueLimits + " A check that expects `-e` is not reported, such as one on an unset variable, an " +
			"empty placeholder or a confirmation. A check that blocks one playbook for an inventory is a note.",
	},
	run: func(p *pass) {
		for _, failure := range p.failuresOf(flow.FailedCheck) {
			if !p.waitsForOperator(failure) {
				p.report(p.failedCheck(failure))
			}
		}
	},
}

func (p *pass) failedCheck(failure *flow.ValueFailure) diag.Finding {
	f := p.blameFinding(failure, weightFailedCheck)
	f.Message = fmt.Sprintf("the value of %s fails an assert", f.Name)
	if failure.Step.Task.Module == "fail" {
		f.Message = fmt.Sprintf("the value of %s leads to a fail task", f.Name)
	}
	if message := quotedMessage(failure); message != "" {
		f.Details = lines("the project says: %s", message)
	}
	suggestNearest(&f, failure)
	f.Details = append(f.Details, p.stopsAt(failure))
	isOnePlaybook := len(p.valueFailures().failing[blamedIn(failure)]) == 1 && !p.breaksIntendedRun(failure)
	if f.Certainty > diag.Possible && isOnePlaybook && mayBeGuard(failure) {
		doubt(&f, diag.GuessedRun.Because("the check may be there to keep this playbook away from this inventory"))
	}
	return f
}

// longestMessage is the maximum length of a quoted message, in characters.
const longestMessage = 300

// quotedMessage returns a check's message, or else its name, on one line. It returns "" if that may hold a secret.
func quotedMessage(failure *flow.ValueFailure) string {
	message := strings.Join(strings.Fields(failure.Message()), " ")
	if message == "" {
		message = strings.Join(strings.Fields(failure.Step.Task.Name), " ")
	}
	if message != diag.MaskMessage(message) {
		return ""
	}
	if runes := []rune(message); len(runes) > longestMessage {
		return string(runes[:longestMessage]) + "..."
	}
	return message
}

// mayBeGuard reports whether a check may reject a valid setting on purpose, such as a switch or an environment name.
func mayBeGuard(failure *flow.ValueFailure) bool {
	switch written, _ := failure.Blamed[0].Written(); written := written.(type) {
	case bool:
		return true
	case string:
		return failure.NearestKey == "" && (!failure.ReplacesDefault || strings.Contains(failure.At.Text(), written))
	}
	return false
}

var (
	extraVarsOption = memo.Regexp(`(^|[\s"'(` + "`" + `])(-e|--extra-vars?)\b|(?i)extra[ _-]?var`)
	// confirmationWords appear in the names of variables that an operator passes to allow one run.
	confirmationWords = strings.Fields("confirm confirmed confirmation force really sure approve approved acknowledge")
)

// waitsForOperator reports whether a check is meant to fail until someone passes a variable with -e.
func (p *pass) waitsForOperator(failure *flow.ValueFailure) bool {
	if failure.Blamed[0].Origin == flow.ExtraVars && failure.Defaults == nil {
		return false
	}
	isAwaited := func(d flow.Definition) bool {
		if d.Origin == flow.ExtraVars {
			return false
		}
		written, _ := d.Written()
		isBlank := written == nil || written == any("")
		isOff := isBlank || written == any(false) || written == any("no") || written == any("false")
		isConfirmation := slices.ContainsFunc(similar.Words(d.Name), func(word string) bool {
			return slices.Contains(confirmationWords, word)
		})
		showsOption := extraVarsOption().MatchString(failure.Message())
		return showsOption && strings.Contains(failure.Message(), d.Name+"=") ||
			isOff && (isConfirmation || showsOption || p.isPassedTo(failure.Play.Run().Program, d.Name)) ||
			isBlank && (diag.IsSecretKey(d.Name) || !failure.ReplacesDefault)
	}
	return slices.ContainsFunc(failure.Blamed, isAwaited) || slices.ContainsFunc(failure.Defaults, isAwaited)
}
