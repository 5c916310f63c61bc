package yamlsrc

import (
	"io"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// commentStub takes the place of a comment in column 1, which only a quoted scalar can hold as text.
const commentStub = "#~"

// tryStubbed is try, but spares yaml.v3 the lines of comments, which are a fifth of Kubespray's YAML.
// Where they may have been part of the result, or of an error's place, the whole text decides.
func tryStubbed(text string) attempt {
	stubbed := stubComments(text)
	a := tryFrom(io.MultiReader(strings.NewReader(lineZero), strings.NewReader(stubbed)))
	if a.err == nil && a.second == nil && (a.root == nil || len(stubbed) == len(text) || !quotesStub(a.root)) {
		return a
	}
	return try(text)
}

// stubComments keeps every line in its place.
func stubComments(text string) string {
	var stubbed strings.Builder
	at, copied := 0, 0
	for line := range strings.Lines(text) {
		if line[0] == '#' {
			if comment := strings.TrimRight(line, "\r\n"); len(comment) > len(commentStub) && isPrintableASCII(comment) {
				stubbed.WriteString(text[copied:at])
				stubbed.WriteString(commentStub)
				copied = at + len(comment)
			}
		}
		at += len(line)
	}
	if copied == 0 {
		return text
	}
	stubbed.WriteString(text[copied:])
	return stubbed.String()
}

// isPrintableASCII rules out the line breaks that would end a comment, and the characters that YAML refuses even there.
func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func quotesStub(y *yaml.Node) bool {
	if y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return strings.Contains(y.Value, commentStub)
	}
	return slices.ContainsFunc(y.Content, quotesStub)
}
