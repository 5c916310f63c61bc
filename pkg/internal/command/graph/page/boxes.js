// Which groups are drawn, and in what boxes.

// Up to this many groups, each gets a card with its hosts.
// With more, groups that have the same parents and children share a block.
const MOST_CARDS = 24;
// More boxes than this cannot be read, so the groups farthest from what was asked for are left out.
const MOST_BOXES = 300;
const CARD_HEIGHT = 44;
const PILL_HEIGHT = 24;
// A card's second line is cut at this width. A group's name never is, since names often differ at their end.
const WIDEST_CAPTION = 240;
const BLOCK_WIDTH = 360;
const BLOCK_GAP = 4;
// A block shows this many of its groups until it is expanded. One in the last column has room for more.
const BLOCK_PREVIEW = 20;
const LAST_BLOCK_PREVIEW = 65;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
const fontFamily = getComputedStyle(document.body).fontFamily;
const alphabet = new Intl.Collator("en", { numeric: true });

/**
 * A Cell is one button: a group, or the button that expands a block.
 * @typedef {object} Cell
 * @property {Group} [group]
 * @property {Group[]} collapsed
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 *
 * @typedef {Box & {members: Group[], cells: Cell[]}} GroupBox
 */

/**
 * spread returns start, its parents or children, and as many further levels as can be read at a glance.
 * @param {Iterable<Group>} start
 * @param {"parents" | "children"} direction
 */
function spread(start, direction) {
  const found = new Set(start);
  let level = [...found];
  for (let depth = 0; level.length > 0; depth++) {
    level = [...new Set(level.flatMap((group) => group[direction]))].filter((group) => !found.has(group));
    if (found.size + (depth > 0 ? level.length : 0) > MOST_CARDS) break;
    for (const group of level) found.add(group);
  }
  return found;
}

/** @param {Subject} subject */
function groupsAround(subject) {
  const own = groupsOf(subject);
  return new Set([...spread(own, "parents"), ...(subject.kind === "host" ? [] : spread(own, "children"))]);
}

/**
 * @param {string} text
 * @param {string} font
 */
function textWidth(text, font) {
  ruler.font = `${font} ${fontFamily}`;
  return ruler.measureText(text).width;
}

/**
 * countLabel is a group's number of hosts, with an arrow if it has children that are not drawn.
 * @param {Group} group
 * @param {Set<Group>} shown
 */
function countLabel(group, shown) {
  const isOnSecondLine = shown.size <= MOST_CARDS && captionOf(group) === group.summary;
  const hostCount = group.hostCount > 0 || group.empty ? number(group.hostCount) : "?";
  return `${isOnSecondLine ? "" : hostCount}${isFolded(group, shown) ? " ▸" : ""}`;
}

/** @type {(group: Group, shown: Set<Group>) => boolean} */
const isFolded = (group, shown) => group.children.some((child) => !shown.has(child));

/**
 * otherSpelling describes a group's mismatch, or returns "" if it has none.
 * @param {Group} group
 */
function otherSpelling(group) {
  const [wrong, right] = group.findings.find((finding) => finding.spellings)?.spellings ?? [];
  if (wrong === undefined) return "";
  return group.name === wrong ? `should be ${right}` : `misspelt as ${wrong}`;
}

/** @param {Group} group */
const captionOf = (group) => otherSpelling(group) || group.folded || group.summary;

/**
 * @param {Group} group
 * @param {Set<Group>} shown
 * @returns {Cell}
 */
function groupCell(group, shown) {
  const isCard = shown.size <= MOST_CARDS;
  const title = textWidth(group.name, "500 13px") + textWidth(countLabel(group, shown), "12px") + 10;
  const caption = isCard ? textWidth(captionOf(group), "12px") : 0;
  const width = Math.ceil(Math.max(title, otherSpelling(group) ? caption : Math.min(caption, WIDEST_CAPTION))) + 22;
  return { group, collapsed: [], x: 0, y: 0, width, height: isCard ? CARD_HEIGHT : PILL_HEIGHT };
}

/**
 * bundle returns the groups in lists that each become one box.
 * @param {Set<Group>} shown
 */
function bundle(shown) {
  const numbers = new Map(Array.from(shown, (group, i) => [group, i]));
  /** @param {Group[]} list */
  const keyOf = (list) =>
    list
      .flatMap((group) => numbers.get(group) ?? [])
      .sort()
      .join();
  /** @type {Map<string | Group, Group[]>} */
  const bundles = new Map();
  for (const group of shown) {
    const key = shown.size > MOST_CARDS ? `${keyOf(group.parents)}/${keyOf(group.children)}` : group;
    if (!bundles.has(key)) bundles.set(key, []);
    bundles.get(key)?.push(group);
  }
  return [...bundles.values()];
}

/**
 * drawable returns as many of the first groups as fit into the limit on boxes.
 * @param {Set<Group>} wanted
 */
function drawable(wanted) {
  let shown = wanted;
  while (bundle(shown).length > MOST_BOXES)
    shown = new Set([...shown].slice(0, Math.max(shown.size * 0.8, MOST_BOXES)));
  return shown;
}

/**
 * setInColumns places cells from top to bottom, in as many columns as fit into room, and returns their box.
 * @param {Cell[]} cells
 * @param {number} room
 */
function setInColumns(cells, room) {
  const fewestRows = 6;
  /** @param {number} columns */
  const split = (columns) => {
    const rows = Math.max(Math.ceil(cells.length / columns), fewestRows);
    return Array.from({ length: Math.ceil(cells.length / rows) }, (_, i) => cells.slice(i * rows, (i + 1) * rows));
  };
  /** @param {Cell[]} column */
  const widthOf = (column) => column.reduce((most, cell) => Math.max(most, cell.width), 0);
  /** @param {Cell[][]} columns */
  const fits = (columns) => columns.reduce((sum, column) => sum + widthOf(column) + BLOCK_GAP, BLOCK_GAP) <= room;
  const columns = [8, 7, 6, 5, 4, 3, 2].map(split).find(fits) ?? [cells];
  let x = BLOCK_GAP;
  for (const column of columns) {
    const width = widthOf(column);
    column.forEach((cell, row) => Object.assign(cell, { x, y: BLOCK_GAP + row * (PILL_HEIGHT + BLOCK_GAP), width }));
    x += width + BLOCK_GAP;
  }
  return new Box(x, BLOCK_GAP + columns[0].length * (PILL_HEIGHT + BLOCK_GAP));
}

/** @param {Cell} cell */
const moreLabel = (cell) => `${number(cell.collapsed.length)} more`;

/**
 * makeBoxes never hides a group that has an error, or that is revealed.
 * @param {Set<Group>} shown
 * @param {Set<Group>} revealed
 * @param {number} room the width for a block in the last column
 */
function makeBoxes(shown, revealed, room) {
  /** @type {GroupBox[]} */
  const boxes = bundle(shown).map((members) => {
    if (members.length === 1) {
      const cell = groupCell(members[0], shown);
      return Object.assign(new Box(cell.width, cell.height), { members, cells: [cell] });
    }
    members.sort((a, b) => Number(a.runTime ?? 0) - Number(b.runTime ?? 0) || alphabet.compare(a.name, b.name));
    const isLast = !members[0].children.some((child) => shown.has(child));
    const preview = isLast && shown.size <= MOST_BOXES ? LAST_BLOCK_PREVIEW : BLOCK_PREVIEW;
    const collapsed = new Set(
      members.slice(preview).filter((group) => badgeOf(group) !== "error" && !revealed.has(group)),
    );
    if (collapsed.size === 1) collapsed.clear();
    const cells = members.filter((group) => !collapsed.has(group)).map((group) => groupCell(group, shown));
    if (collapsed.size > 0) {
      const more = { collapsed: [...collapsed], x: 0, y: 0, width: 0, height: PILL_HEIGHT };
      cells.push({ ...more, width: Math.ceil(textWidth(moreLabel(more), "13px")) + 22 });
    }
    return Object.assign(setInColumns(cells, isLast ? Math.max(room, BLOCK_WIDTH) : BLOCK_WIDTH), {
      members,
      cells,
      isLast,
    });
  });
  const boxOf = new Map(boxes.flatMap((box) => box.members.map((group) => [group, box])));
  for (const box of boxes)
    box.children = [...new Set(box.members[0].children.flatMap((child) => boxOf.get(child) ?? []))];
  return boxes;
}
