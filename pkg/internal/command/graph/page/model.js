// The groups, hosts and plays, and queries on them. Nothing here recurses, since groups may nest very deeply.

/**
 * The data that page.go writes.
 * @typedef {object} PageData
 * @property {GroupData[]} groups
 * @property {string[]} hosts
 * @property {FindingData[]} findings
 * @property {{path: string, plays: PlayData[], joins: Join[]}[]} playbooks
 * @property {string[]} hostSets in Base64, with a bit for each host
 * @property {string[]} unchecked
 *
 * @typedef {object} GroupData
 * @property {string} name
 * @property {string} summary
 * @property {"present" | "empty" | "made" | "optional" | "unread" | "misspelt" | "elsewhere" | "nowhere"} status
 * @property {string} [why] the reason for the status
 * @property {string} [place]
 * @property {number[]} children
 * @property {number[]} hosts its own
 * @property {number} listedHosts how many of hosts the inventory lists; a run adds the rest
 * @property {number} listedChildren the same for children
 * @property {string} folded its own hosts in one line
 * @property {number} hostCount
 * @property {boolean} [empty]
 * @property {boolean} [runTime]
 * @property {boolean} [mismatched]
 * @property {boolean} [missing] the code names it, and nothing has it
 * @property {number[]} findings
 *
 * @typedef {object} FindingData
 * @property {string} severity
 * @property {string} rule
 * @property {string} name
 * @property {string} [suggestion] the name that was probably meant
 * @property {string} message
 * @property {string} place
 * @property {string[]} details
 * @property {{message: string, place: string}[]} related
 * @property {boolean} [folded] lint only counts it, among many similar ones
 * @property {string[]} [spellings] the two names of a mismatch, the wrong one first
 *
 * @typedef {object} PlayData
 * @property {string} name
 * @property {string} place
 * @property {string} pattern
 * @property {string} outcome
 * @property {boolean} [unsure] it may get hosts besides its certain ones
 * @property {string[]} groups
 * @property {string[]} termPlaces
 * @property {Verdict[]} verdicts
 * @property {string[]} files the playbooks that import it, and the one that holds it
 * @property {boolean} [assumesDefault] its pattern uses the default of a variable
 *
 * @typedef {{in: "yes" | "maybe" | "no", reason: string, hostSet: number}} Verdict
 * @typedef {{group: string, how: string, place: string, certain: boolean, hostSet: number}} Join
 */

/**
 * The page's own types. A key identifies a group, host or play in the URL.
 * @typedef {Omit<GroupData, "children" | "findings"> & GroupLinks} Group
 * @typedef {{kind: "group", key: string, parents: Group[], children: Group[], findings: Finding[]}} GroupLinks
 * @typedef {{kind: "host", key: string, name: string, number: number}} Host
 * @typedef {Omit<PlayData, "groups"> & PlayLinks} Play
 * @typedef {{kind: "play", key: string, number: number, playbook: Playbook, groups: Group[]}} PlayLinks
 * @typedef {{path: string, plays: Play[], joins: Join[]}} Playbook
 * @typedef {FindingData & {groups: Group[]}} Finding
 * @typedef {Group | Host | Play} Subject
 */

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");

/** @type {Finding[]} */
const findings = data.findings.map((finding) => ({ ...finding, groups: [] }));

/** @type {Group[]} */
const namedGroups = data.groups.map((group) => ({
  ...group,
  kind: "group",
  key: group.name,
  parents: [],
  children: [],
  findings: [],
}));
const groupsByName = new Map(namedGroups.map((group) => [group.name, group]));

/** @param {string[]} names */
const groupsNamed = (names) => [...new Set(names)].flatMap((name) => groupsByName.get(name) ?? []);

namedGroups.forEach((group, i) => {
  group.children = data.groups[i].children.map((child) => namedGroups[child]);
  for (const child of group.children) child.parents.push(group);
  for (const finding of data.groups[i].findings) findings[finding].groups.push(group);
});
for (const finding of findings) {
  // A mismatch concerns both names. A group that a run makes under the right one would otherwise look healthy.
  finding.groups = [...new Set([...finding.groups, ...groupsNamed(finding.spellings ?? [])])];
  for (const group of finding.groups) group.findings.push(finding);
}

const groups = namedGroups.filter((group) => !group.missing);
const roots = groups.filter((group) => group.parents.length === 0);

/** @type {Host[]} */
const hosts = data.hosts.map((name, i) => ({ kind: "host", key: name, name, number: i }));

/**
 * playKeys names each play of a playbook in a way that survives the insertion or removal of other plays.
 * @param {PlayData[]} plays
 */
function playKeys(plays) {
  /** @type {Map<string, number>[]} */
  const [names, keys] = [new Map(), new Map()];
  for (const { name } of plays) names.set(name, (names.get(name) ?? 0) + 1);
  return plays.map(({ name, pattern, files }) => {
    const key = name && names.get(name) === 1 ? name : `${name} (${pattern} in ${files.at(-1)})`.trim();
    keys.set(key, (keys.get(key) ?? 0) + 1);
    return keys.get(key) === 1 ? key : `${key} ${keys.get(key)}`;
  });
}

const playbooks = data.playbooks.map(({ path, plays, joins }) => {
  /** @type {Playbook} */
  const playbook = { path, joins, plays: [] };
  const keys = playKeys(plays);
  playbook.plays = plays.map((play, i) => ({
    ...play,
    kind: "play",
    key: `${path}:${keys[i]}`,
    number: i + 1,
    playbook,
    groups: groupsNamed(play.groups),
  }));
  return playbook;
});
const allPlays = playbooks.flatMap((playbook) => playbook.plays);
const playsByTermPlace = new Map(
  allPlays.toReversed().flatMap((play) => play.termPlaces.map((place) => [place, play])),
);
const hostSets = data.hostSets.map((bits) => atob(bits).padEnd(Math.ceil(hosts.length / 8), "\0"));

/**
 * @param {number} hostSet
 * @param {Host} host
 */
const isInSet = (hostSet, host) => (hostSets[hostSet].charCodeAt(host.number >> 3) & (1 << (host.number & 7))) !== 0;

/**
 * counterOf returns a function that counts how many of some hosts a set has. It takes eight hosts at a time.
 * @param {Host[]} some
 * @returns {(hostSet: number) => number}
 */
function counterOf(some) {
  const mask = new Uint8Array(Math.ceil(hosts.length / 8));
  for (const host of some) mask[host.number >> 3] |= 1 << (host.number & 7);
  const used = [...mask.keys()].filter((i) => mask[i] !== 0);
  /** @type {number[]} */
  const counted = [];
  return (hostSet) =>
    (counted[hostSet] ??= used.reduce((sum, i) => sum + BITS_IN_BYTE[mask[i] & hostSets[hostSet].charCodeAt(i)], 0));
}
const BITS_IN_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll("0", "").length);

/**
 * badgeOf returns the severity to mark a group with. Folded warnings do not count, or every group would be marked.
 * @param {Group} group
 */
function badgeOf(group) {
  if (group.findings.some(({ severity }) => severity === "error")) return "error";
  return group.findings.some(({ folded }) => !folded) ? "warning" : "";
}

/**
 * reach returns start and its ancestors or descendants, nearest first.
 * @param {Iterable<Group>} start
 * @param {"parents" | "children"} direction
 */
function reach(start, direction) {
  const found = new Set(start);
  for (const group of found) for (const next of group[direction]) found.add(next);
  return found;
}

/** @param {Group} group */
function hostsOf(group) {
  /** @type {Set<Host>} */
  const found = new Set();
  for (const each of reach([group], "children")) for (const host of each.hosts) found.add(hosts[host]);
  return [...found];
}

// If a host has more run-time groups than this, they are flags such as enable_nova_True and are not highlighted.
const MOST_RUN_TIME_GROUPS = 6;

/**
 * mainGroups returns the groups that have any of some hosts as their own.
 * @param {Host[]} some
 */
function mainGroups(some) {
  const numbers = new Set(some.map((host) => host.number));
  const own = groups.filter((group) => group.hosts.some((host) => numbers.has(host)));
  const declared = own.filter((group) => !group.runTime);
  return declared.length > 0 && own.length - declared.length > MOST_RUN_TIME_GROUPS ? declared : own;
}

/**
 * groupsOf returns the groups that represent a subject in the drawing.
 * @param {Subject} subject
 */
function groupsOf(subject) {
  if (subject.kind === "host") return mainGroups([subject]);
  return (subject.kind === "play" ? subject.groups : [subject]).filter((group) => !group.missing);
}

/** @typedef {{name: string, how: string, place: string, certain: boolean}} Membership */

/**
 * membershipsOf returns all of a host's groups: those that list it, those above them, and those that it joins in a run.
 * @param {Host} host
 */
function membershipsOf(host) {
  const listers = groups.filter((group) => group.hosts.slice(0, group.listedHosts).includes(host.number));
  const declared = new Map(listers.map((group) => [group, "listed"]));
  for (const group of declared.keys()) {
    for (const parent of group.parents) {
      if (!declared.has(parent) && parent.children.indexOf(group) < parent.listedChildren)
        declared.set(parent, `parent of ${group.name}`);
    }
  }
  /** @type {Map<string, Membership>} */
  const found = new Map(Array.from(declared, ([{ name }, how]) => [name, { name, how, place: "", certain: true }]));
  for (const { path, joins } of playbooks) {
    for (const { group: name, how, place, certain, hostSet } of joins) {
      const isNew = !found.has(name) || (certain && !found.get(name)?.certain);
      if (isNew && isInSet(hostSet, host)) found.set(name, { name, how: `${how} of ${path}`, place, certain });
    }
  }
  found.delete("all");
  return [...found.values()];
}
