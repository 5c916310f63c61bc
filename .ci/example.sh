# shellcheck shell=bash
# Shared by the tests of the hooks, the action and the wheel. Sets $repo, and enters a small project that has one warning.

repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export repo
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

mkdir -p "$work/project/inventory/my site"
cd "$work/project" || exit
printf -- '- hosts: web_servers\n- hosts: mail\n' >site.yml

# name_group NAME writes the inventory. Any spelling but web_servers is an error.
name_group() { printf '[%s]\nweb1\n' "$1" >'inventory/my site/hosts.ini'; }
name_group web_servers

# start_repository makes the current folder a git repository, with no commits.
start_repository() {
  git init --quiet --initial-branch=main
  git config user.name test
  git config user.email test@example.com
  git config commit.gpgsign false
}

# expect CODE PATTERN COMMAND... fails unless the command exits with CODE and prints PATTERN.
expect() {
  local want=$1 pattern=$2 got=0 output
  shift 2
  output=$("$@" 2>&1) || got=$?
  if [[ $got != "$want" ]] || ! grep -Eq -- "$pattern" <<<"$output"; then
    printf '%s\nFAIL: "%s" exits %s; want %s and /%s/\n' "$output" "$*" "$got" "$want" "$pattern" >&2
    exit 1
  fi
}
