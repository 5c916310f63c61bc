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
    const reasons = verdicts.map((verdict) => (verdicts.length === 1 ? verdict.reason : `${number(sizeOf(verdict))} ${verdict.reason}`));
    return [{ play, gets, label: gets === "some" ? `${number(sure)} of ${number(some.length)}` : gets, reason: reasons.join("; ") }];
  });
}

/**
 * sharesOfGroup returns the plays that get any of a group's hosts, and those that name it or a group above it.
 * @param {Group} group
 * @param {Host[]} members
 * @returns {Share[]}
 */
function sharesOfGroup(group, members) {
  if (members.length > 0) {
    const above = reach([group], "parents");
    const skipping = new Set(group.findings.flatMap(playsOfFinding));
    return sharesOf(members).filter(({ play, gets }) => gets !== "no" || skipping.has(play.place) || play.groups.some((named) => above.has(named)));
  }
  return allPlays
    .filter((play) => play.groups.includes(group))
    .map((play) => {
      const gets = play.unsure && !group.empty && (!group.missing || group.status === "unread") ? "maybe" : "no";
      return { play, gets, label: gets, reason: `the play gets ${play.outcome}` };
    });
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
const playNote = (play, text) => element("div", "play", link("", play, titleOf(play)), element("code", "", play.pattern), element("span", "quiet", text));

/** @param {Share} share */
const shareNote = ({ play, gets, label, reason }) => element("div", `share ${gets}`, element("b", "", label), playNote(play, reason));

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
    const title = [path, " ", element("span", "quiet", tallyLabel(shares, ` of ${number(plays.length)}`))];
    return disclosure(title, lists.length <= MOST_OPEN_PLAYBOOKS, () => growingList("notes", shares, shareNote));
  });
}

/**
 * playsSection lists shares by playbook, the certain ones first. Among many, those that get none of the hosts are folded away.
 * @param {Share[]} shares
 */
function playsSection(shares) {
  if (shares.length === 0) return "";
  /** @type {Map<Playbook, Share[]>} */
  const byPlaybook = new Map(playbooks.map((playbook) => [playbook, []]));
  for (const share of shares) byPlaybook.get(share.play.playbook)?.push(share);
  /** @type {Share[][][]} */
  const [running, doubtful, passing] = [[], [], []];
  for (const some of byPlaybook.values()) {
    const { sure, maybe } = tallyOf(some);
    if (some.length > 0) (sure > 0 ? running : maybe > 0 ? doubtful : passing).push(some);
  }
  const made = element("section", "plays", element("h3", "", `Plays · ${tallyLabel(shares)}`));
  const isFew = running.length + doubtful.length + passing.length <= MOST_OPEN_PLAYBOOKS;
  made.append(playbookList([...running, ...doubtful, ...(isFew ? passing : [])]));
  if (!isFew && passing.length > 0) {
    made.append(disclosure([element("span", "quiet", `Left out of ${count(passing.length, "playbook")}`)], false, () => playbookList(passing)));
  }
  return made;
}

