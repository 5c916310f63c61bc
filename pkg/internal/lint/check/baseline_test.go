package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

const baselineV1 = "../../../../fixtures/formats/baseline-v1.json"

func acceptedFindings() []diag.Finding {
	hosts, site := source.NewFile("/p/inventory/hosts.ini", "\n\n\n"), source.NewFile("/p/site.yml", "\n\n\n")
	return []diag.Finding{
		{Rule: "unused-suppression", Severity: diag.Warning, Span: site.Line(1), Message: "second, with token=hunter2"},
		{Rule: "unused-suppression", Severity: diag.Warning, Span: site.Line(2), Message: "first <of two>"},
		{
			Rule: "group-mismatch", Severity: diag.Error, Span: hosts.Line(1), Name: "web-servers",
			Message: `group "web-servers" should be "web_servers"`,
		},
	}
}

func TestBaselineIsWrittenSortedAndMasked(t *testing.T) {
	var got strings.Builder
	if err := NewBaseline("/p", acceptedFindings()).Write(&got); err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile(baselineV1)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("(-want +got): %v\n%s", err, diff)
	}
}

func TestBaselineFilter(t *testing.T) {
	path, _ := filepath.Abs(baselineV1)
	baseline, err := readBaseline(source.NewTree(source.Disk{}), "/p", path)
	if err != nil {
		t.Fatal(err)
	}
	const mismatch = `group "web-servers" should be "web_servers"`
	for name, c := range map[string]struct {
		change    func(f []diag.Finding)
		isChecked func(string) bool
		want      []string
	}{
		"moved":       {change: func(f []diag.Finding) { f[2].Span = f[2].Span.File.Line(3) }},
		"reworded":    {change: func(f []diag.Finding) { f[2].Message = "other words" }},
		"less severe": {change: func(f []diag.Finding) { f[2].Severity = diag.Note }},
		"more severe": {
			change: func(f []diag.Finding) { f[1].Severity = diag.Error },
			want:   []string{"new first <of two>", "stale second, with token=***"},
		},
		"more evidence": {change: func(f []diag.Finding) { f[1].Severity, f[1].Certainty = diag.Error, diag.Certain }},
		"renamed": {
			change: func(f []diag.Finding) { f[2].Name = "db" },
			want:   []string{"new " + mismatch, "stale " + mismatch},
		},
		"one more": {
			change: func(f []diag.Finding) { f[2] = f[0]; f[2].Message = "third" },
			want:   []string{"new third", "stale " + mismatch},
		},
		"partial check": {
			change:    func(f []diag.Finding) { f[2] = f[1] },
			isChecked: func(path string) bool { return path == "/p/site.yml" },
			want:      []string{"new first <of two>"},
		},
	} {
		findings := acceptedFindings()
		c.change(findings)
		fresh, stale := baseline.Filter(findings, c.isChecked)
		var got []string
		for _, f := range fresh {
			got = append(got, "new "+f.Message)
		}
		for _, entry := range stale {
			got = append(got, "stale "+entry.Message)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestReadBaseline(t *testing.T) {
	var empty strings.Builder
	if err := NewBaseline("/p", nil).Write(&empty); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		source.BOM + empty.String(): "",
		"{\n<<<<<<< HEAD\n": "baseline b.json: line 2: " +
			"invalid character '<' looking for beginning of object key string",
		`{"version": 2, "accepted": {}}`:  "baseline b.json: version 2 is not supported: this invcheck reads version 1",
		`{"version": 1, "findings": []}`:  "baseline b.json: not a file that --write-baseline made",
		`{"version":1,"accepted":[{}]}  `: `baseline b.json: entry 1: "" is not error, warning or note`,
	} {
		root, got := testtree.Write(t, "-- b.json --\n"+text), ""
		if _, err := readBaseline(source.NewTree(source.Disk{}), root, filepath.Join(root, "b.json")); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
