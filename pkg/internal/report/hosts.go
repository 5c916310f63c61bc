package report

import (
	"encoding/json"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
)

// Hosts are names that go into JSON with their secrets masked, and never as null.
type Hosts []string

func (h Hosts) MarshalJSON() ([]byte, error) { return json.Marshal(mapped(h, MaskHost)) }

// MaskHost masks the secret in an assignment that Ansible took for a host's name. A real name stays, whatever it looks like.
func MaskHost(name string) string {
	if strings.ContainsAny(name, "= ") {
		return diag.Mask(name)
	}
	return name
}
