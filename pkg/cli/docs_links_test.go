package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedCode   = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	inlineCode   = regexp.MustCompile("`[^`]*`")
	linkTarget   = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

// TestDocsLinks checks that each relative link leads to a file and a heading, and that the README links to each page.
func TestDocsLinks(t *testing.T) {
	readme := filepath.Join(repository, "README.md")
	manual, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	topLevel, _ := filepath.Glob(filepath.Join(repository, "*.md"))
	fromReadme := map[string]bool{}
	for _, page := range slices.Concat(topLevel, manual) {
		for _, link := range linkTarget.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(t, page), ""), -1) {
			if strings.Contains(link[1], "://") {
				continue
			}
			path, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if path != "" {
				target = filepath.Join(filepath.Dir(page), path)
			}
			if page == readme {
				fromReadme[target] = true
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: no such file", page, link[1])
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s links to %s: no such heading", page, link[1])
			}
		}
	}
	for _, page := range manual {
		if !fromReadme[page] {
			t.Errorf("the README does not link to %s", page)
		}
	}
}

// prose returns a page without its fenced code.
func prose(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(strings.ReplaceAll(string(text), "\r\n", "\n"), "")
}

// anchors returns the anchors that GitHub gives to a page's headings.
func anchors(t *testing.T, page string) []string {
	t.Helper()
	var found []string
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		words := notInAnchors.ReplaceAllString(strings.ToLower(match[1]), "")
		found = append(found, strings.ReplaceAll(words, " ", "-"))
	}
	return found
}
