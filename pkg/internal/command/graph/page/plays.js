// Which plays some hosts get. The verdicts are those of plan --host.

/**
 * A Share is how a play treats some hosts.
 * @typedef {object} Share
 * @property {Play} play
 * @property {"yes" | "some" | "maybe" | "no"} gets
 * @property {string} label
 * @property {string} reason
 */

// Up to this many playbooks are listed open.
const MOST_OPEN_PLAYBOOKS = 3;
const FLAT_PLAYS_PREVIEW = 5;

/**
 * sharesOf returns how each play treats some hosts. A play whose run knows none of them is left out.
 * @param {Host[]} some
 * @returns {Share[]}
 */
function sharesOf(some) {
  const countIn = counterOf(some);
  /** @param {Verdict} verdict */
  const sizeOf = ({ hostSet }) => countIn(hostSet);
  return allPlays.flatMap((play) => {
    const verdicts = play.verdicts.filter((verdict) => sizeOf(verdict) > 0);
    if (verdicts.length === 0) return [];
    /** @param {Verdict["in"]} answer */
    const total = (answer) => verdicts.reduce((sum, verdict) => sum + (verdict.in === answer ? sizeOf(verdict) : 0), 0);
    const sure = total("yes");
    /** @type {Share["gets"]} */
    const gets = sure === some.length ? "yes" : sure > 0 ? "some" : total("maybe") > 0 ? "maybe" : "no";
    const reasons = verdicts.map((verdict) =>
      verdicts.length === 1 ? verdict.reason : `${number(sizeOf(verdict))} ${verdict.reason}`,
    );
    return [
      {
        play,
        gets,
        label: gets === "some" ? `${number(sure)} of ${number(some.length)}` : gets,
        reason: reasons.join("; "),
      },
    ];
  });
}

/**
 * sharesOfGroup returns the plays that name a group, even with a typo, and the others that concern it: those that
 * name a group above it, that get any of its hosts, or that one of its findings points at.
 * @param {Group} group
 * @param {Host[]} members
 */
function sharesOfGroup(group, members) {
  const above = reach([group], "parents");
  const typos = findings.filter(({ suggestion }) => suggestion === group.name).map(({ name }) => name);
  const spellings = new Set([group, ...groupsNamed(typos).filter(({ missing }) => missing)]);
  const pointedAt = new Set(group.findings.flatMap(playsOfFinding));
  /** @param {Play} play */
  const namesGroup = (play) => play.groups.some((named) => spellings.has(named));
  /** @param {Play} play */
  const parentNamedBy = (play) => play.groups.find((named) => above.has(named));
  /** @type {(play: Play) => Share} */
  const shareOfNoHosts = (play) => {
    const mayHaveHosts = !group.empty && (!group.missing || group.status === "unread");
    const gets = play.unsure && mayHaveHosts ? "maybe" : "no";
    const through = `${group.name} has no known hosts; it is under ${parentNamedBy(play)?.name}`;
    const isThroughParent = !namesGroup(play) && parentNamedBy(play);
    return { play, gets, label: gets, reason: isThroughParent ? through : `the play gets ${play.outcome}` };
  };
  /** @param {Play} play */
  const concernsGroup = (play) => namesGroup(play) || parentNamedBy(play) || pointedAt.has(play.place);
  const shares =
    members.length > 0
      ? sharesOf(members).filter(({ play, gets }) => gets !== "no" || play.assumesDefault || concernsGroup(play))
      : allPlays.filter(concernsGroup).map(shareOfNoHosts);
  return {
    naming: shares.filter(({ play }) => namesGroup(play)),
    others: shares.filter(({ play }) => !namesGroup(play)),
  };
}

/**
 * playsOfFinding returns the places of the plays that a finding points at.
 * @param {Finding} finding
 */
const playsOfFinding = (finding) => finding.related.flatMap(({ place }) => playsByTermPlace.get(place)?.place ?? []);

/** @param {Play} play */
const titleOf = (play) => play.name || `play at ${play.place}`;

/**
 * @param {Play} play
 * @param {string} text
 */
const playNote = (play, text) =>
  element(
    "div",
    "play",
    link("", play, titleOf(play)),
    element("code", "", play.pattern),
    element("span", "quiet", text),
  );

/** @param {Share} share */
const shareNote = ({ play, gets, label, reason }) =>
  element("div", `share ${gets}`, element("b", "", label), playNote(play, reason));

/**
 * tallyOf counts the plays that surely get some of the hosts, and those that may.
 * @param {Share[]} shares
 */
function tallyOf(shares) {
  const maybe = shares.filter(({ gets }) => gets === "maybe").length;
  return { sure: shares.filter(({ gets }) => gets !== "no").length - maybe, maybe };
}

/**
 * @param {Share[]} shares
 * @param {string} whole
 */
function tallyLabel(shares, whole = "") {
  const { sure, maybe } = tallyOf(shares);
  if (sure === 0 && maybe > 0) return `maybe ${number(maybe)}${whole}`;
  return `${number(sure)}${whole}${maybe > 0 ? `, maybe ${number(maybe)} more` : ""}`;
}

/** @param {Share[][]} lists the shares of one playbook each */
function playbookList(lists) {
  return growingList("playbooks", lists, (shares) => {
    const { path, plays } = shares[0].play.playbook;
    const assumesDefault = shares.some(({ play, gets }) => gets === "no" && play.assumesDefault);
    const tally = tallyLabel(shares, ` of ${number(plays.length)}`) + (assumesDefault ? ", assuming a default" : "");
    const title = [path, " ", element("span", "quiet", tally)];
    return disclosure(title, lists.length <= MOST_OPEN_PLAYBOOKS, () => growingList("notes", shares, shareNote));
  });
}

/**
 * flatPlaysSection lists shares without grouping them. A play that several playbooks import alike is listed once.
 * @param {string} title
 * @param {Share[]} shares
 */
function flatPlaysSection(title, shares) {
  /** @type {Map<string, {share: Share, paths: Set<string>}>} */
  const rows = new Map();
  for (const share of shares) {
    const key = [share.play.place, share.label, share.reason].join("\n");
    if (!rows.has(key)) rows.set(key, { share, paths: new Set() });
    rows.get(key)?.paths.add(share.play.playbook.path);
  }
  /** @param {{share: Share, paths: Set<string>}} row */
  const render = ({ share, paths }) => {
    const note = shareNote(share);
    const [first, ...rest] = paths;
    const more = rest.length > 0 ? ` and ${count(rest.length, "more playbook")}` : "";
    if (playbooks.length > 1) note.lastElementChild?.append(placeNote(first + more));
    return note;
  };
  return section(title, "notes", [...rows.values()], render, FLAT_PLAYS_PREVIEW);
}

/**
 * playsSection lists shares by playbook, the certain ones first. Among many playbooks, it folds away those that get
 * none of the hosts.
 * @param {string} title
 * @param {Share[]} shares
 */
function playsSection(title, shares) {
  if (shares.length === 0) return "";
  /** @type {Map<Playbook, Share[]>} */
  const byPlaybook = new Map(playbooks.map((playbook) => [playbook, []]));
  for (const share of shares) byPlaybook.get(share.play.playbook)?.push(share);
  /** @type {Share[][][]} */
  const [running, doubtful, skipping] = [[], [], []];
  for (const some of byPlaybook.values()) {
    const { sure, maybe } = tallyOf(some);
    if (some.length > 0) (sure > 0 ? running : maybe > 0 ? doubtful : skipping).push(some);
  }
  const made = element("section", "plays", element("h3", "", `${title} · ${tallyLabel(shares)}`));
  const isFew = running.length + doubtful.length + skipping.length <= MOST_OPEN_PLAYBOOKS;
  made.append(playbookList([...running, ...doubtful, ...(isFew ? skipping : [])]));
  if (!isFew && skipping.length > 0) {
    const assuming = skipping.filter((some) => some.some(({ play }) => play.assumesDefault)).length;
    const caveat = assuming > 0 ? `, assuming a variable's default in ${number(assuming)}` : "";
    const summary = element("span", "quiet", `Left out of ${count(skipping.length, "playbook")}${caveat}`);
    made.append(disclosure([summary], false, () => playbookList(skipping)));
  }
  return made;
}
