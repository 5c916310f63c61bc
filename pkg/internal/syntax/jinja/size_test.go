package jinja

import (
	"errors"
	"strings"
	"testing"
)

func TestATemplatePastTheSizeLimitIsRefused(t *testing.T) {
	text := "{{ a }}" + strings.Repeat("x", textSize.Max()-len("{{ a }}"))
	if _, err := ParseFile(text, Syntax{}); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	_, err := ParseFile(text+"x", Syntax{})
	if refusal, ok := errors.AsType[*Error](err); !ok || !refusal.Limit {
		t.Errorf("past the limit: %v", err)
	}
}
