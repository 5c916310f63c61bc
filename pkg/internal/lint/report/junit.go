package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

type junitReport struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a failed test for each finding and a skipped test for each unchecked item.
func writeJUnit(w io.Writer, r *diag.Result, o Options) error {
	var cases []junitCase
	for _, f := range r.Findings {
		path, message := Safe(o.rel(f.Span.Path())), sentence(f.Message)
		text := fmt.Sprintf("%s: %s: %s", o.place(f.Span), f.Severity, o.paragraph(f))
		failure := &junitOutcome{message, f.Severity.String(), text}
		cases = append(cases, junitCase{
			Class: path, Name: f.Rule + ": " + message, File: path, Line: f.Span.From().Line, Failure: failure,
		})
	}
	for _, u := range r.Unchecked {
		skipped := &junitOutcome{Message: sentence(u.Reason)}
		cases = append(cases, junitCase{Class: Safe(o.rel(u.Path)), Name: "not checked", Skipped: skipped})
	}
	if len(r.Findings) == 0 { // Jenkins fails on a report with no test.
		cases = append(cases, junitCase{Class: toolName, Name: "lint"})
	}
	numberRepeats(cases)
	text, err := xml.MarshalIndent(junitReport{Suite: junitSuite{
		Name: toolName, Tests: len(cases), Failures: len(r.Findings), Skipped: len(r.Unchecked), Cases: cases,
	}}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

// numberRepeats makes names unique, since GitLab keeps only the first test of a name.
func numberRepeats(cases []junitCase) {
	seen := map[[2]string]int{}
	for i, c := range cases {
		key := [2]string{c.Class, c.Name}
		if seen[key]++; seen[key] > 1 {
			cases[i].Name = fmt.Sprintf("%s (%d)", c.Name, seen[key])
		}
	}
}
