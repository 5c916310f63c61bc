// The groups, and questions about them. Nothing here recurses, since groups may nest very deeply.

const { groups, hosts } = JSON.parse(document.getElementById("data").textContent);
for (const group of groups) group.parents = [];
for (const group of groups) {
  group.children = group.children.map((number) => groups[number]);
  group.severity = ["error", "warning"].find((severity) => group.findings.some((f) => f.severity === severity));
  for (const child of group.children) child.parents.push(group);
}
const roots = groups.filter((group) => group.parents.length === 0);

// reach returns start and all that its "parents" or "children" lead to, nearest first.
function reach(start, direction) {
  const found = new Set(start);
  for (const group of found) for (const next of group[direction]) found.add(next);
  return found;
}

function lineage(group) {
  return new Set([group, ...group.parents, ...reach([group], "children"), ...reach([group], "parents")]);
}

function hostsOf(group) {
  const found = new Set();
  for (const each of reach([group], "children")) for (const host of each.hosts) found.add(host);
  return Array.from(found, (host) => hosts[host]);
}

// Case and separators are ignored, so that a search finds a mismatched group under either name.
const searchKey = (text) => text.toLowerCase().replace(/[-_]/g, "_");
let hostKeys;

// findGroups returns the groups that have text in their name, an exact one first, and then those that list such a host.
function findGroups(text) {
  const key = searchKey(text);
  hostKeys ??= hosts.map(searchKey);
  const isHit = hostKeys.map((host) => host.includes(key));
  return new Set([
    ...groups.filter((group) => group.name === text),
    ...groups.filter((group) => searchKey(group.name).includes(key)),
    ...groups.filter((group) => group.hosts.some((host) => isHit[host])),
  ]);
}

const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

// element takes strings as text, never as markup.
function element(tag, className, ...content) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content);
  return made;
}

