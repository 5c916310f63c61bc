package check

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// TestTheDocsShowTheTable makes the table in docs/checking.md. With -update it rewrites it.
func TestTheDocsShowTheTable(t *testing.T) {
	const path = "../../../../docs/checking.md"
	words := map[diag.Certainty]string{diag.Possible: "possible", diag.Likely: "likely", diag.CertainIfRun: "certain for the run", diag.Certain: "certain"}
	cell := func(items []string) string {
		if len(items) == 0 {
			return "any"
		}
		return strings.Join(items, ", ")
	}
	var table strings.Builder
	table.WriteString("<!-- severities -->\n| Certainty | Evidence | Excused | Severity | For example |\n|---|---|---|---|---|\n")
	for _, r := range severities {
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %s |\n", cell(lists.Map(r.certainties, func(c diag.Certainty) string { return words[c] })),
			cell(lists.Map(r.evidence, diag.Evidence.String)), map[bool]string{true: "yes", false: "no"}[r.excused], r.severity, r.example)
	}
	page, err := os.ReadFile(path)
	block := regexp.MustCompile(`(?s)<!-- severities -->\n.*<!-- end -->`)
	if err != nil || !block.Match(page) {
		t.Fatalf("the page has no table: %v", err)
	}
	want := block.ReplaceAllLiteral(page, []byte(table.String()+"<!-- end -->"))
	if *update {
		if err := os.WriteFile(path, want, 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(page), string(want)); diff != "" {
		t.Errorf("run go test ./pkg/internal/lint/check -update (-page +table):\n%s", diff)
	}
}

func TestMoreEvidenceOrCertaintyIsNeverMilder(t *testing.T) {
	for _, excuse := range []string{"", "meant"} {
		for certainty := diag.Possible; certainty <= diag.Certain; certainty++ {
			for evidence := diag.Aside; evidence <= diag.Named; evidence++ {
				got := severityOf(diag.Grounds{Certainty: certainty, Evidence: evidence, Excuse: excuse})
				surer := severityOf(diag.Grounds{Certainty: min(certainty+1, diag.Certain), Evidence: evidence, Excuse: excuse})
				stronger := severityOf(diag.Grounds{Certainty: certainty, Evidence: min(evidence+1, diag.Named), Excuse: excuse})
				if surer < got || stronger < got || got == diag.Error && (evidence == diag.Aside || excuse != "") {
					t.Errorf("certainty %d, %s, excuse %q: got %s, then %s and %s", certainty, evidence, excuse, got, surer, stronger)
				}
			}
		}
	}
}
