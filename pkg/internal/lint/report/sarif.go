package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// sarifEscaper keeps text from being read as a placeholder, {0}, or a link, [text](target).
var sarifEscaper = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

// sarifLinkEscaper is for the text of a link.
var sarifLinkEscaper = strings.NewReplacer("{", "{{", "}", "}}", `\`, `\\`, "[", `\[`, "]", `\]`)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string       `json:"id"`
	ShortDescription sarifMessage `json:"shortDescription"`
	FullDescription  sarifMessage `json:"fullDescription"`
	Help             sarifMessage `json:"help"`
}

type sarifMessage struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifInvocation struct {
	Successful    bool          `json:"executionSuccessful"`
	Notifications []sarifNotice `json:"toolExecutionNotifications"`
}

type sarifNotice struct {
	Level     string          `json:"level"`
	Message   sarifMessage    `json:"message"`
	Locations []sarifLocation `json:"locations"`
}

type sarifResult struct {
	RuleID string `json:"ruleId"`
	sarifNotice
	Related      []sarifLocation   `json:"relatedLocations,omitempty"`
	Fingerprints map[string]string `json:"partialFingerprints"`
	Fixes        []sarifFix        `json:"fixes,omitempty"`
}

type sarifLocation struct {
	ID       int           `json:"id,omitempty"`
	Physical sarifPhysical `json:"physicalLocation"`
	Message  sarifMessage  `json:"message,omitzero"`
}

type sarifPhysical struct {
	Artifact sarifArtifact `json:"artifactLocation"`
	Region   sarifRegion   `json:"region"`
}

type sarifArtifact struct {
	URI string `json:"uri"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn,omitempty"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

type sarifFix struct {
	Description sarifMessage  `json:"description"`
	Changes     []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	Artifact     sarifArtifact      `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	Deleted  sarifRegion  `json:"deletedRegion"`
	Inserted sarifMessage `json:"insertedContent"`
}

func sarifLogOf(r *diag.Result, o Options) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: lists.Map(r.Findings, o.sarifResult)}
	for i, fingerprint := range diag.Fingerprints(o.Dir, r.Findings) {
		run.Results[i].Fingerprints = map[string]string{toolName + "/v1": fingerprint}
	}
	rules := lists.Map(o.Rules, func(rule RuleHelp) sarifRule {
		summary := sarifMessage{Text: rule.Summary}
		return sarifRule{rule.Name, summary, summary, sarifMessage{rule.Markdown, rule.Markdown}}
	})
	run.Tool.Driver = sarifDriver{Name: toolName, Version: o.Version, Rules: rules}
	notices := lists.Map(r.Unchecked, func(u diag.Unchecked) sarifNotice {
		return o.sarifNotice(diag.Note, "not checked: "+sentence(u.Reason), source.NameOf(u.Path))
	})
	run.Invocations = []sarifInvocation{{Successful: true, Notifications: notices}}
	return sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}}
}

func (o Options) sarifResult(f diag.Finding) sarifResult {
	text := Statement(f)
	result := sarifResult{
		RuleID: f.Rule, sarifNotice: o.sarifNotice(f.Severity, text, f.Span), Fixes: o.sarifFixes(publicFix(f)),
	}
	places := f.Related[:min(len(f.Related), maxListedPlaces)]
	for i, related := range places {
		message := sarifMessage{Text: sarifEscaper.Replace(sentence(related.Message))}
		location := sarifLocation{ID: i + 1, Physical: o.sarifPhysical(related.Span), Message: message}
		result.Related = append(result.Related, location)
		// GitHub shows a related location only where the message links to it.
		label := sarifLinkEscaper.Replace(o.place(related.Span))
		line := fmt.Sprintf("%s [%s](%d) %s", leadOf(related, len(places)), label, i+1, message.Text)
		result.Message.Text += "\n" + strings.TrimSpace(line)
	}
	return result
}

// sarifNotice relies on SARIF's levels having the names of our severities.
func (o Options) sarifNotice(severity diag.Severity, text string, span source.Span) sarifNotice {
	message := sarifMessage{Text: sarifEscaper.Replace(text)}
	return sarifNotice{severity.String(), message, []sarifLocation{{Physical: o.sarifPhysical(span)}}}
}

// sarifPhysical puts a file's name on line 1, since GitHub requires a region.
func (o Options) sarifPhysical(span source.Span) sarifPhysical {
	from, to := span.From(), span.To()
	uri := url.URL{Path: o.rel(span.Path())}
	return sarifPhysical{sarifArtifact{uri.String()}, sarifRegion{max(from.Line, 1), from.Column, to.Line, to.Column}}
}

// sarifFixes omits a fix that moves a file, because SARIF cannot express a move and a partial fix is harmful.
func (o Options) sarifFixes(fix *diag.Fix) []sarifFix {
	if fix == nil || len(fix.Moves) > 0 || len(fix.Edits) == 0 {
		return nil
	}
	out := sarifFix{Description: sarifMessage{Text: "Unsafe fix: review it first"}}
	if fix.Safe {
		out.Description.Text = "Safe fix"
	}
	byPlace := func(a, b diag.Edit) int { return a.Span.Compare(b.Span) }
	for _, edit := range slices.SortedFunc(slices.Values(fix.Edits), byPlace) {
		at := o.sarifPhysical(edit.Span)
		if n := len(out.Changes); n == 0 || out.Changes[n-1].Artifact != at.Artifact {
			out.Changes = append(out.Changes, sarifChange{Artifact: at.Artifact})
		}
		change := &out.Changes[len(out.Changes)-1]
		change.Replacements = append(change.Replacements, sarifReplacement{at.Region, sarifMessage{Text: edit.Text}})
	}
	return []sarifFix{out}
}
