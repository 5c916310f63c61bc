// Finding groups, hosts and plays by a part of their name.

/**
 * Case and separators are ignored, so that a search finds a mismatched group under either name.
 * @param {string} text
 */
const searchKey = (text) => text.toLowerCase().replace(/[-_]/g, "_");

/**
 * closeness ranks a name that holds the text: 0 if it is the text, 1 if it is but for case and separators,
 * 2 if it is but for a domain, and 3 otherwise.
 * @param {string} name
 * @param {string} text
 */
function closeness(name, text) {
  const [key, wanted] = [searchKey(name), searchKey(text)];
  return [name === text, key === wanted, key.startsWith(`${wanted}.`), true].indexOf(true);
}
const PARTLY = 3;

/**
 * @typedef {object} Found
 * @property {Group[]} groups
 * @property {Host[]} hosts
 * @property {Play[]} plays
 * @property {Subject | undefined} best
 * @property {Set<Group>} marked the groups that were found, and those that list a host that was
 */

/**
 * find returns each kind with its closest names first.
 * A host's whole name wins: web1 does not mark the groups of web10.
 * @param {string} query
 * @returns {Found}
 */
function find(query) {
  const text = query.trim();
  const key = searchKey(text);
  /** @type {<Kind extends Subject>(all: Kind[], textOf: (subject: Kind) => string) => Kind[]} */
  const among = (all, textOf) =>
    (text === "" ? [] : all)
      .filter((subject) => searchKey(textOf(subject)).includes(key))
      .map((subject) => ({ subject, rank: closeness(subject.name, text) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ subject }) => subject);
  const found = {
    groups: among(namedGroups, (group) => group.name),
    hosts: among(hosts, (host) => host.name),
    plays: among(allPlays, (play) => [play.name, play.pattern, ...play.files].join("\n")),
  };
  const firsts = [found.groups, found.hosts, found.plays].flatMap(
    (list) => /** @type {Subject[]} */ (list.slice(0, 1)),
  );
  const [best] = firsts.sort((a, b) => closeness(a.name, text) - closeness(b.name, text));
  const whole = found.hosts.filter((host) => closeness(host.name, text) < PARTLY);
  const marked = new Set([
    ...found.groups.filter((group) => !group.missing),
    ...mainGroups(whole.length > 0 ? whole : found.hosts),
  ]);
  return { ...found, best, marked };
}
