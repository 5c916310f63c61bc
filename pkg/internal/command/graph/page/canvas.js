// The drawing: its elements, highlighting, zoom and keyboard movement.

// A drawing opens no smaller than this, and scrolls if it must.
const SMALLEST_READABLE = 0.9;

const viewport = byId("viewport");
const canvas = byId("canvas");

/** @typedef {Cell & {button: HTMLButtonElement}} DrawnCell */

// drawing is what is on the canvas.
const drawing = {
  /** @type {DrawnCell[]} */
  cells: [],
  /** @type {{from: Group[], to: Group[], path: SVGPathElement}[]} */
  edges: [],
  width: 0,
  height: 0,
  scale: 1,
};

/** @param {Subject | undefined} subject */
const cellOf = (subject) => subject && drawing.cells.find((cell) => cell.group === subject);

/**
 * @param {Group} group
 * @param {Set<Group>} shown
 */
function groupButton(group, shown) {
  const button = element(
    "button",
    "group",
    element("span", "name", group.name),
    element("span", "count", countLabel(group, shown)),
  );
  if (shown.size <= MOST_CARDS) button.append(element("span", "hosts", captionOf(group)));
  const isMismatched = group.mismatched || otherSpelling(group) !== "";
  const marks = [group.empty && "empty", group.runTime && "run-time", isMismatched && "mismatched", badgeOf(group)];
  button.classList.add(...marks.flatMap((mark) => mark || []));
  button.title = button.ariaLabel = `${group.name}: ${group.summary}`;
  if (group.children.length > 0) button.ariaExpanded = String(!isFolded(group, shown));
  button.onclick = () => goTo(group);
  return button;
}

/**
 * @template {HTMLElement} Made
 * @param {Made} made
 * @param {{x: number, y: number, width: number, height: number}} place
 */
function position(made, { x, y, width, height }) {
  made.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
  return made;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 */
const svgElement = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);

/**
 * @param {Set<Group>} shown
 * @param {Set<Group>} revealed
 */
function draw(shown, revealed) {
  // A last block takes the width that the columns before it leave.
  const draft = layOut(makeBoxes(shown, revealed, 0));
  const boxes = makeBoxes(
    shown,
    revealed,
    (viewport.offsetWidth - SCROLL_BAR) / SMALLEST_READABLE - draft.lastColumn - MARGIN,
  );
  const { width, height, edges } = layOut(boxes);
  const svg = svgElement("svg");
  canvas.replaceChildren(svg);
  Object.assign(drawing, { width, height, cells: [] });
  drawing.edges = edges.map(({ from, to, path: outline }) => {
    const path = svg.appendChild(svgElement("path"));
    path.setAttribute("d", outline);
    return { from: /** @type {GroupBox} */ (from).members, to: /** @type {GroupBox} */ (to).members, path };
  });
  for (const box of boxes) {
    const y = box.y - box.height / 2;
    if (box.members.length > 1) canvas.append(position(element("div", "block"), { ...box, y }));
    for (const cell of box.cells) {
      const button = cell.group
        ? groupButton(cell.group, shown)
        : actionButton("more", moreLabel(cell), () => reveal(cell.collapsed));
      const drawn = { ...cell, x: cell.x + box.x, y: cell.y + y, button };
      canvas.append(position(button, drawn));
      drawing.cells.push(drawn);
    }
  }
  zoomTo(drawing.scale);
}

/**
 * highlight marks the subject's groups, those above and below them, and those that a search found.
 * @param {Subject | undefined} subject
 * @param {Set<Group>} marked
 */
function highlight(subject, marked) {
  const own = new Set(subject ? groupsOf(subject) : []);
  const above = reach(subject?.kind === "play" ? [] : own, "parents");
  const below = reach(subject?.kind === "host" ? [] : own, "children");
  const first = cellOf(subject) ?? drawing.cells[0];
  canvas.classList.toggle("selecting", own.size > 0);
  for (const cell of drawing.cells) {
    const { group, button } = cell;
    button.tabIndex = cell === first ? 0 : -1; // One tab stop, then arrow keys.
    if (!group) continue;
    button.classList.toggle("related", above.has(group) || below.has(group));
    button.classList.toggle("match", marked.has(group));
    button.ariaCurrent = own.has(group) ? "true" : null;
  }
  for (const { from, to, path } of drawing.edges) {
    const isRelated = from.some((group) => below.has(group)) || to.some((group) => above.has(group));
    path.classList.toggle("related", isRelated);
    if (isRelated) path.parentNode?.append(path); // on top of the edges that share its lane
  }
}

/**
 * zoomTo keeps the middle of the view where it is.
 * @param {number} wanted
 */
function zoomTo(wanted) {
  const [x, y] = [viewport.scrollLeft + viewport.clientWidth / 2, viewport.scrollTop + viewport.clientHeight / 2];
  const scale = Math.min(Math.max(wanted, 0.05), 2);
  const factor = scale / drawing.scale;
  drawing.scale = scale;
  canvas.style.cssText = `width:${drawing.width}px;height:${drawing.height}px;transform:scale(${scale})`;
  byId("extent").style.cssText =
    `width:${Math.floor(drawing.width * scale)}px;height:${Math.floor(drawing.height * scale)}px`;
  viewport.scrollTo(x * factor - viewport.clientWidth / 2, y * factor - viewport.clientHeight / 2);
}

const SCROLL_BAR = 18;
const widthScale = () => (viewport.offsetWidth - SCROLL_BAR) / drawing.width;
const wholeScale = () => Math.min(widthScale(), viewport.offsetHeight / drawing.height, 1.25);

// readableScale fits all of a small drawing, or the width of a tall one, unless the text would get too small.
function readableScale() {
  return wholeScale() >= SMALLEST_READABLE ? wholeScale() : Math.min(Math.max(widthScale(), SMALLEST_READABLE), 1);
}

/**
 * neighbour returns the cell that an arrow key moves to. Left and right give one in the same block,
 * or else a parent or a child. Up and down give the nearest one.
 * @param {DrawnCell} from
 * @param {number} dx
 * @param {number} dy
 * @returns {DrawnCell | undefined}
 */
function neighbour(from, dx, dy) {
  /** @param {DrawnCell} to */
  const distance = (to) => {
    const gapX = Math.max(to.x - from.x - from.width, from.x - to.x - to.width, 0);
    const ahead = dx ? dx * (to.x - from.x) : dy * (to.y - from.y);
    return ahead <= 0
      ? Infinity
      : ahead + (dx ? 20 * Math.abs(to.y - from.y) : 20 * gapX + Math.abs(to.x - from.x) / 20);
  };
  /** @param {DrawnCell[]} cells */
  const nearest = (cells) => cells.filter((to) => distance(to) < Infinity).sort((a, b) => distance(a) - distance(b))[0];
  if (dy) return nearest(drawing.cells);
  const beside = nearest(
    drawing.cells.filter((to) => to.y === from.y && distance(to) <= (dx > 0 ? from : to).width + BLOCK_GAP),
  );
  const relatives = new Set(from.group?.[dx > 0 ? "children" : "parents"]);
  return beside ?? nearest(drawing.cells.filter(({ group }) => group && relatives.has(group)));
}
