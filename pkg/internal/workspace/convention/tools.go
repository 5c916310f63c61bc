package convention

import (
	"slices"
	"strings"
)

var (
	cacheFolders = strings.Fields(`.terraform .terragrunt-cache .pulumi .vagrant .kitchen .ansible .cache .direnv
		.tox .nox .mypy_cache .pytest_cache .ruff_cache .gradle .idea .hg .svn .jj`)
	handWrittenFolders = strings.Fields(`.github .gitlab .gitlab-ci .gitea .forgejo .circleci .buildkite
		.woodpecker .semaphore .azure-pipelines .zuul.d .ci .config .devcontainer .taskfiles .just .scripts`)
)

// IsCacheFolder reports whether name is that of a folder which another tool fills. That tool would undo any edit, or be
// misled by it.
func IsCacheFolder(name string) bool { return slices.Contains(cacheFolders, name) }

// MayBeCacheFolder reports whether a folder is hidden, and is not a known hand-written one such as .github.
func MayBeCacheFolder(name string) bool {
	return len(name) > 1 && name[0] == '.' && !slices.Contains(handWrittenFolders, name)
}
