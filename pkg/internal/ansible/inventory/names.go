package inventory

import (
	"path/filepath"
	"slices"
	"strings"
)

// IsNamedLikeInventory reports whether a file's name starts with "hosts" or has "inventory" in it.
func IsNamedLikeInventory(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.HasPrefix(name, "hosts") || strings.Contains(name, "inventory")
}

func hasInventoryExtension(path string) bool {
	return slices.Contains([]string{".ini", ".yml", ".yaml"}, strings.ToLower(extension(path)))
}

// HasBinaryExtension reports whether a file is named as an image, an archive or another format that is not text.
func HasBinaryExtension(path string) bool { return slices.Contains(binaryExtensions, extension(path)) }

// HasVars reports whether the inventory file itself gives the group a variable, as [web:vars] does. It ignores
// group_vars; Inventory.GroupLayers has both.
func (g *Group) HasVars() bool { return len(g.vars) > 0 }
