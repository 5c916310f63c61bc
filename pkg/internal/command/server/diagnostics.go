package server

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// maxRelated keeps a diagnostic to what an editor can list.
const maxRelated = 100

var severities = [...]int{diag.Note: severityInformation, diag.Warning: severityWarning, diag.Error: severityError}

// publisher remembers what the editor shows, so that it is sent only what differs.
type publisher struct {
	sync.Mutex
	documents map[string]publishDiagnosticsParams
	failures  []string
}

// publish updates the editor's diagnostics from the newest analyses.
func (s *server) publish() {
	s.publisher.Lock()
	defer s.publisher.Unlock()
	analyses := s.session.analyses()
	s.showFailures(analyses)
	now, err := catchPanic(s.log, func() (map[string]publishDiagnosticsParams, error) {
		return diagnosticsOf(analyses), nil
	})
	if err != nil {
		s.tell(severityError, err.Error())
		return
	}
	before := s.publisher.documents
	s.publisher.documents = now
	// Clearing comes first, since an editor may spell the URI of a file that it opens in another way.
	for _, uri := range slices.Sorted(maps.Keys(before)) {
		if _, stays := now[uri]; !stays && len(before[uri].Diagnostics) > 0 {
			s.notify("textDocument/publishDiagnostics", publishDiagnosticsParams{URI: uri, Diagnostics: []diagnostic{}})
		}
	}
	for _, uri := range slices.Sorted(maps.Keys(now)) {
		if !reflect.DeepEqual(before[uri], now[uri]) {
			s.notify("textDocument/publishDiagnostics", now[uri])
		}
	}
}

func (s *server) showFailures(analyses []*analysis) {
	var failures []string
	for _, a := range analyses {
		if a.failure != nil {
			failures = append(failures, shown("cannot check "+a.root+": "+a.failure.Error()))
		}
	}
	for _, failure := range failures {
		if !slices.Contains(s.publisher.failures, failure) {
			s.tell(severityError, failure)
		}
	}
	s.publisher.failures = failures
}

// diagnosticsOf returns the diagnostics by URI. Each open file that was checked has an entry, even with none.
// Where folders nest, a file gets the diagnostics of the innermost.
func diagnosticsOf(analyses []*analysis) map[string]publishDiagnosticsParams {
	slices.SortStableFunc(analyses, func(a, b *analysis) int { return cmp.Compare(len(b.root), len(a.root)) })
	all := map[string]publishDiagnosticsParams{}
	for i, a := range analyses {
		own := map[string]publishDiagnosticsParams{}
		add := func(path string, found ...diagnostic) {
			if slices.ContainsFunc(analyses[:i],
				func(inner *analysis) bool { return !inner.isEmpty() && source.Within(inner.root, path) }) {
				return
			}
			document := a.document(path)
			entry, isKnown := own[document.URI]
			if !isKnown {
				entry = publishDiagnosticsParams{document.URI, document.Version, []diagnostic{}}
			}
			entry.Diagnostics = append(entry.Diagnostics, found...)
			own[document.URI] = entry
		}
		for path := range a.buffers {
			if a.isInput(path) {
				add(path)
			}
		}
		for _, f := range a.findings {
			add(cmp.Or(a.shownPath(f.Span), a.root), a.diagnostic(f))
		}
		maps.Copy(own, all)
		all = own
	}
	return all
}

func (a *analysis) diagnostic(f diag.Finding) diagnostic {
	d := diagnostic{
		Range: a.rangeOf(f.Span), Severity: severities[f.Severity], Code: f.Rule, Source: serverName,
		Message: report.Statement(f),
	}
	for _, related := range f.Related[:min(len(f.Related), maxRelated)] {
		if related.Span.File != nil {
			d.RelatedInformation = append(d.RelatedInformation,
				relatedInformation{a.locationOf(related.Span), cmp.Or(shown(related.Message), "also here")})
		}
	}
	return d
}

// shown masks the secrets in a line and escapes its control characters, as the commands do.
func shown(line string) string { return report.Safe(diag.MaskMessage(line)) }
