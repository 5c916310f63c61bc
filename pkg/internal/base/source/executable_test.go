package source

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAScriptIsExecutableWhereFilesHaveNoRunBit(t *testing.T) {
	defer func(was bool) { hasExecutableBit = was }(hasExecutableBit)
	dir := t.TempDir()
	for name, text := range map[string]string{"cloud.py": "#!/usr/bin/env python3\r\n", "hosts": "# !\n[web]\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, hasExecutableBit = range []bool{true, false} {
		for name, want := range map[string]bool{"cloud.py": !hasExecutableBit, "hosts": false, "absent": false} {
			if got := NewTree(Disk{}).IsExecutable(filepath.Join(dir, name)); got != want {
				t.Errorf("with a run bit: %v: %s is executable: %v, want %v", hasExecutableBit, name, got, want)
			}
		}
	}
}
