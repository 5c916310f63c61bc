# Both hooks report what the commit or the push breaks. They read the whole project every time: one
# edit to an inventory can break any file, and a filtered hook misses deleted files and submodule bumps.
# `verbose` shows warnings, which pre-commit would hide when a hook passes.
- id: invcheck
  name: invcheck
  description: Check Ansible inventories and everything that names a group
  language: golang
  # Without this, pre-commit builds with whatever Go is on PATH, and a distribution's is often too old for go.mod.
  language_version: 1.26.8
  entry: invcheck lint --hook
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: invcheck-system
  name: invcheck
  description: Check Ansible inventories with the invcheck that is on PATH
  language: system
  entry: invcheck lint --hook
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
