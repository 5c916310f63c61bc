package convention

import (
	"slices"
	"strings"
)

var (
	cacheFolders = strings.Fields(`.terraform .terragrunt-cache .pulumi .vagrant .kitchen .ansible .cache .direnv .tox .nox
		.mypy_cache .pytest_cache .ruff_cache .gradle .idea .hg .svn .jj`)
	writtenFolders = strings.Fields(`.github .gitlab .gitlab-ci .gitea .forgejo .circleci .buildkite .woodpecker .semaphore
		.azure-pipelines .zuul.d .ci .config .devcontainer`)
)

// IsCacheFolder tells whether a folder is named as one that another tool fills, which would undo any change or be misled by it.
func IsCacheFolder(name string) bool { return slices.Contains(cacheFolders, name) }

// MayBeCacheFolder tells whether a folder is hidden, and is not one that people write themselves, as they do for CI.
func MayBeCacheFolder(name string) bool {
	return len(name) > 1 && name[0] == '.' && !slices.Contains(writtenFolders, name)
}
