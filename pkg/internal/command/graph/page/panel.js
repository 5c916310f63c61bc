// The details beside the drawing.

const panel = byId("panel");
const FINDINGS_PREVIEW = 3;
// Other lists start this short where more sections follow.
const SHORT_PREVIEW = 12;

const KEYS = [
  ["/", "Search"],
  ["← ↑ ↓ →", "Move between groups or search results"],
  ["Enter", "Show a group's details"],
  ["i", "Isolate the group"],
  ["+ − 0", "Zoom in, out, to fit"],
  ["Esc", "Clear the selection"],
];

/** @param {Subject} subject */
const chip = (subject) => link("chip", subject);

/** @param {string} text */
const placeNote = (text) => element("span", "place", text);

/** @param {Finding["related"][number]} related */
function relatedNote({ message, place }) {
  const play = playsByTermPlace.get(place);
  return element("div", "", play ? link("", play, message || titleOf(play)) : message, placeNote(place));
}

/**
 * findingNote shows a finding as lint does. Related places are expanded if they have a message.
 * @param {Finding} finding
 * @param {Subject} [subject]
 */
function findingNote({ severity, rule, message, place, details, related, groups: named }, subject) {
  const note = element(
    "div",
    `finding ${severity}`,
    element("b", "", severity),
    " ",
    message,
    placeNote(`${place} [${rule}]`),
  );
  note.append(...details.map((line) => element("p", "", line)));
  const [explained, others] = [related.filter((each) => each.message), related.filter((each) => !each.message)];
  if (explained.length > 0) note.append(growingList("related-places", explained, relatedNote, SHORT_PREVIEW));
  if (others.length > 0) {
    const title = element("span", "quiet", count(others.length, "other place"));
    note.append(disclosure([title], false, () => growingList("related-places", others, relatedNote)));
  }
  const elsewhere = named.filter((group) => group !== subject);
  if (elsewhere.length > 0) note.append(growingList("chips", elsewhere, chip));
  return note;
}

/**
 * findingsSection shows the first few of each rule, so that one rule cannot hide the others.
 * @param {Finding[]} some
 * @param {Subject} [subject]
 */
function findingsSection(some, subject) {
  const errorsFirst = some.toSorted((a, b) => Number(b.severity === "error") - Number(a.severity === "error"));
  /** @type {Map<string, Finding[]>} */
  const alike = new Map();
  for (const finding of errorsFirst) {
    const key = `${finding.severity} ${finding.rule}`;
    if (!alike.has(key)) alike.set(key, []);
    alike.get(key)?.push(finding);
  }
  const lists = [...alike.values()].map((list) =>
    growingList("notes", list, (finding) => findingNote(finding, subject), FINDINGS_PREVIEW),
  );
  return some.length > 0
    ? element("section", "", element("h3", "", `Findings · ${number(some.length)}`), ...lists)
    : "";
}

/**
 * @param {string} title
 * @param {string} summary
 */
function heading(title, summary, place = "") {
  const close = actionButton("action close", "×", clearSelection);
  close.title = close.ariaLabel = "Clear the selection";
  return [close, element("h2", "", title), element("p", "quiet", summary, placeNote(place))];
}

/**
 * statusNote explains a group's status, unless the heading or a finding already does.
 * @param {Group} group
 */
function statusNote(group) {
  const { status, why, empty } = group;
  if (status === "present")
    return empty ? element("p", "why", "it may still get hosts from a run or from the user") : "";
  return status === "empty" || otherSpelling(group) ? "" : element("p", "why", why ?? status);
}

/** @param {Group} group */
const mayBeAbsent = (group) => ["made", "optional", "unread"].includes(group.status);

/** @param {Group} group */
function groupDetails(group) {
  const members = hostsOf(group);
  const { naming, others } = sharesOfGroup(group, members);
  const only = actionButton("action", "Isolate", () => isolate(group));
  only.title = "Draw only the groups above and below this one";
  return [
    ...heading(group.name, group.summary, group.place),
    statusNote(group),
    group.missing ? "" : only,
    findingsSection(group.findings, group),
    flatPlaysSection("Plays that name it", naming),
    section("Hosts", "chips", members, chip, SHORT_PREVIEW),
    section("Parents", "chips", group.parents, chip, SHORT_PREVIEW),
    section("Children", "chips", group.children, chip, SHORT_PREVIEW),
    members.length === 0
      ? flatPlaysSection("Plays that name a group above it", others)
      : playsSection(naming.length > 0 ? "Other plays" : "Plays", others),
  ];
}

/** @param {Membership} membership */
function membershipNote({ name, how, place }) {
  const group = groupsByName.get(name);
  return element(
    "div",
    "membership",
    group ? link("", group) : name,
    " ",
    element("span", "quiet", how),
    placeNote(place),
  );
}

/** @param {Host} host */
function hostDetails(host) {
  const memberships = membershipsOf(host);
  const own = groupsNamed(memberships.map(({ name }) => name));
  return [
    ...heading(host.name, "host"),
    findingsSection(
      findings.filter(
        (finding) =>
          finding.name === host.name || (finding.spellings && finding.groups.some((group) => own.includes(group))),
      ),
    ),
    section("Groups", "rows", memberships, membershipNote, SHORT_PREVIEW),
    playsSection("Plays", sharesOf([host])),
  ];
}

/** @param {Play} play */
function positionOf({ number: position, playbook, files }) {
  const imported = files.length > 1 ? `, from ${files.at(-1)}` : "";
  return `play ${position} of ${playbook.path}${imported}`;
}

/** @param {Play} play */
function playDetails(play) {
  /** @param {Verdict["in"]} answer */
  const hostsWith = (answer) => {
    const verdicts = play.verdicts.filter((verdict) => verdict.in === answer);
    return hosts.filter((host) => verdicts.some(({ hostSet }) => isInSet(hostSet, host)));
  };
  const isAbout = (/** @type {Finding} */ finding) =>
    play.termPlaces.includes(finding.place) || playsOfFinding(finding).includes(play.place);
  return [
    ...heading(titleOf(play), positionOf(play), play.place),
    element("p", "outcome", element("code", "", play.pattern), `→ ${play.outcome}`),
    findingsSection(findings.filter(isAbout)),
    section("Groups in the pattern", "chips", play.groups, chip),
    section("Hosts", "chips", hostsWith("yes"), chip),
    section("Maybe", "chips", hostsWith("maybe"), chip),
  ];
}

/** @param {Found} found */
function searchResults(found) {
  const sections = {
    group: section("Groups", "chips", found.groups, chip),
    host: section("Hosts", "chips", found.hosts, chip),
    play: section("Plays", "notes", found.plays, (play) => playNote(play, positionOf(play))),
  };
  if (!found.best)
    return [element("h2", "", "Search"), element("p", "quiet", "No group, host or play has that in its name.")];
  return [
    element("h2", "", "Search"),
    element("p", "quiet", "Enter shows ", link("", found.best, found.best.name || found.best.key)),
    ...new Set([sections[found.best.kind], ...Object.values(sections)]),
  ];
}

/** @param {Playbook} playbook */
function playbookNote({ path, plays }) {
  const title = [path, " ", element("span", "quiet", count(plays.length, "play"))];
  return disclosure(title, false, () => growingList("notes", plays, (play) => playNote(play, `→ ${play.outcome}`)));
}

function overview() {
  /** @type {(title: string, test: (group: Group) => unknown) => HTMLElement | string} */
  const those = (title, test) => section(title, "chips", namedGroups.filter(test), chip, SHORT_PREVIEW);
  const listers = groups.filter((group) => group.listedHosts > 0);
  return [
    element("h2", "", "Overview"),
    element("p", "quiet", "Choose a group, or search for a host or a play."),
    // Where services are parents of a few groups of machines, those few are what the drawing shows last.
    groups.length > MOST_CARDS && listers.length <= MOST_CARDS
      ? section("Groups that list hosts", "chips", listers, chip)
      : "",
    findingsSection(findings),
    those("Named in the code, but not defined", (group) => group.missing && !mayBeAbsent(group)),
    those("Optional, disabled or not read", (group) => group.missing && mayBeAbsent(group)),
    those("Made at run time", (group) => group.runTime),
    those("Empty", (group) => group.empty),
    section("Playbooks", "playbooks", playbooks, playbookNote, SHORT_PREVIEW),
    section("Not checked", "notes quiet", data.unchecked, (line) => line, SHORT_PREVIEW),
    element("h3", "", "Keys"),
    element("dl", "keys", ...KEYS.flatMap(([key, action]) => [element("dt", "", key), element("dd", "", action)])),
  ];
}

/**
 * @param {Choice} choice
 * @param {Found} found
 */
function detailsOf({ subject, gone, query }, found) {
  if (subject?.kind === "host") return hostDetails(subject);
  if (subject) return subject.kind === "play" ? playDetails(subject) : groupDetails(subject);
  const details = query.trim() ? searchResults(found) : overview();
  if (!gone) return details;
  const notice = `The link is to the ${gone.kind} “${gone.key}”, which is not on this page.`;
  const note = element("p", "finding warning", `${notice} It may have been renamed or removed.`);
  note.role = "alert";
  return [note, ...details];
}

// The details of this many earlier choices are kept as the reader left them.
const MOST_KEPT_DETAILS = 30;
/** @type {Map<string, {content: Node[], scrollTop: number, focused: Element | null}>} */
const keptDetails = new Map();
let addressOfDetails = "";

/**
 * showDetails fills the panel. On a return to a choice, its lists are as open and as far scrolled as they were.
 * @param {Choice} choice
 * @param {Found} found
 * @param {boolean} isReturn
 */
function showDetails(choice, found, isReturn) {
  const focused = panel.contains(document.activeElement) ? document.activeElement : null;
  keptDetails.delete(addressOfDetails);
  keptDetails.set(addressOfDetails, { content: [...panel.childNodes], scrollTop: panel.scrollTop, focused });
  const [oldest] = keptDetails.keys();
  if (keptDetails.size > MOST_KEPT_DETAILS) keptDetails.delete(oldest);

  addressOfDetails = addressOf(choice);
  const kept = isReturn ? keptDetails.get(addressOfDetails) : undefined;
  panel.replaceChildren(...(kept?.content ?? detailsOf(choice, found)));
  panel.scrollTop = kept?.scrollTop ?? 0;
  if (kept?.focused instanceof HTMLElement) kept.focused.focus({ preventScroll: true });
}
