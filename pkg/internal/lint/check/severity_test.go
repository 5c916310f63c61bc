package check

import (
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

func TestMoreEvidenceOrCertaintyNeverLowersSeverity(t *testing.T) {
	for _, doubt := range []diag.Doubt{{}, diag.Optional.Because("it is meant")} {
		for certainty := diag.Possible; certainty <= diag.Certain; certainty++ {
			for evidence := diag.Inactive; evidence <= diag.Named; evidence++ {
				got := severityOf(diag.Grounds{Certainty: certainty, Evidence: evidence, Doubt: doubt})
				moreCertain, moreEvidence := min(certainty+1, diag.Certain), min(evidence+1, diag.Named)
				surer := severityOf(diag.Grounds{Certainty: moreCertain, Evidence: evidence, Doubt: doubt})
				stronger := severityOf(diag.Grounds{Certainty: certainty, Evidence: moreEvidence, Doubt: doubt})
				if surer < got || stronger < got || got == diag.Error && (evidence == diag.Inactive || doubt.Exists()) {
					t.Errorf("certainty %d, %s, doubt %q: got %s, then %s and %s",
						certainty, evidence, doubt, got, surer, stronger)
				}
			}
		}
	}
}
