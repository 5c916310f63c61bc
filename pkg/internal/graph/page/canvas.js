// The drawing: which boxes there are, and the elements that show them.

// Up to this many groups, each gets a card with its hosts. Beyond, groups with the same parents and children share a block.
const MOST_CARDS = 24;
// More boxes than this cannot be read, so the groups farthest from what was asked for are left out.
const MOST_BOXES = 300;
const CARD_HEIGHT = 44;
const PILL_HEIGHT = 24;
const WIDEST_GROUP = 260;
const BLOCK_WIDTH = 360;
const LAST_BLOCK_WIDTH = 620;
const BLOCK_GAP = 4;
// A block holds back all but this many of its groups until asked.
const BLOCK_PREVIEW = 11;

const viewport = document.getElementById("viewport");
const canvas = document.getElementById("canvas");
const ruler = document.createElement("canvas").getContext("2d");
const fontFamily = getComputedStyle(document.body).fontFamily;

// drawing is what is on the canvas. cells maps each drawn group to its place and its button.
let drawing = { cells: new Map(), edges: [], width: 0, height: 0 };
let scale = 1;

function textWidth(text, font) {
  ruler.font = `${font} ${fontFamily}`;
  return ruler.measureText(text).width;
}

function countLabel(group, isCard) {
  if (isCard && !group.folded) return ""; // The card's second line has it.
  return group.hostCount > 0 || group.empty ? number(group.hostCount) : "?";
}

const hostsLabel = (group) => group.folded || group.summary;

function groupWidth(group, isCard) {
  const title = textWidth(group.name, "500 13px") + textWidth(countLabel(group, isCard), "11px") + 10;
  return Math.min(Math.ceil(Math.max(title, isCard ? textWidth(hostsLabel(group), "11px") : 0)) + 22, WIDEST_GROUP);
}

// bundle returns the groups in lists that each become one box.
function bundle(shown) {
  const numbers = new Map(Array.from(shown, (group, i) => [group, i]));
  const keyOf = (list) => list.map((group) => numbers.get(group) ?? -1).filter((i) => i >= 0).sort().join();
  const bundles = new Map();
  for (const group of shown) {
    const key = shown.size > MOST_CARDS ? `${keyOf(group.parents)}/${keyOf(group.children)}` : group;
    if (!bundles.has(key)) bundles.set(key, []);
    bundles.get(key).push(group);
  }
  return [...bundles.values()];
}

// drawable returns as many of the first groups as fit into the limit on boxes.
function drawable(wanted) {
  let shown = wanted;
  while (bundle(shown).length > MOST_BOXES) shown = new Set([...shown].slice(0, Math.max(shown.size * 0.8, MOST_BOXES)));
  return shown;
}

function singleBox(group, isCard) {
  const size = { width: groupWidth(group, isCard), height: isCard ? CARD_HEIGHT : PILL_HEIGHT };
  return { ...size, members: [group], cells: [{ ...size, group, x: 0, y: 0 }] };
}

// blockBox sets groups in rows. It never holds back one that has a fault, or that is revealed.
function blockBox(members, revealed, last) {
  const isListed = (group, i) =>
    i < BLOCK_PREVIEW || members.length === BLOCK_PREVIEW + 1 || group.mismatched || group.severity || revealed.has(group);
  const cells = members.filter(isListed).map((group) => ({ group, width: groupWidth(group, false) }));
  if (cells.length < members.length) {
    const label = `${number(members.length - cells.length)} more`;
    cells.push({ label, members, width: Math.ceil(textWidth(label, "13px")) + 22 });
  }
  let [x, y, width] = [BLOCK_GAP, BLOCK_GAP, 0];
  for (const cell of cells) {
    if (x + cell.width > (last ? LAST_BLOCK_WIDTH : BLOCK_WIDTH)) [x, y] = [BLOCK_GAP, y + PILL_HEIGHT + BLOCK_GAP];
    Object.assign(cell, { x, y, height: PILL_HEIGHT });
    x += cell.width + BLOCK_GAP;
    width = Math.max(width, x);
  }
  return { width, height: y + PILL_HEIGHT + BLOCK_GAP, members, cells, last };
}

function makeBoxes(shown, revealed) {
  const boxes = bundle(shown).map((members) =>
    members.length > 1
      ? blockBox(members, revealed, !members[0].children.some((child) => shown.has(child)))
      : singleBox(members[0], shown.size <= MOST_CARDS),
  );
  const boxOf = new Map(boxes.flatMap((box) => box.members.map((group) => [group, box])));
  for (const box of boxes) {
    box.children = [...new Set(box.members[0].children.map((child) => boxOf.get(child)))].filter(Boolean);
  }
  return boxes;
}

function groupButton({ group, height }) {
  const isCard = height === CARD_HEIGHT;
  const button = element("button", "group", element("span", "name", group.name), element("span", "count", countLabel(group, isCard)));
  if (isCard) button.append(element("span", "hosts", hostsLabel(group)));
  const marks = [group.empty && "empty", group.runTime && "run-time", group.mismatched && "mismatched", group.severity];
  button.classList.add(...marks.filter(Boolean));
  button.title = button.ariaLabel = `${group.name}: ${group.summary}`;
  button.onclick = () => select(group);
  button.ondblclick = () => isolate(group);
  return button;
}

function moreButton({ label, members }) {
  const button = element("button", "more", label);
  button.onclick = () => reveal(members);
  return button;
}

function position(made, { x, y, width, height }) {
  made.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
  return made;
}

function svgElement(tag) {
  return document.createElementNS("http://www.w3.org/2000/svg", tag);
}

function draw(shown, revealed) {
  const boxes = makeBoxes(shown, revealed);
  const svg = svgElement("svg");
  drawing = { ...layOut(boxes), cells: new Map() };
  canvas.replaceChildren(svg);
  for (const edge of drawing.edges) {
    edge.element = svg.appendChild(svgElement("path"));
    edge.element.setAttribute("d", edge.path);
  }
  for (const box of boxes) {
    const top = box.y - box.height / 2;
    if (box.members.length > 1) canvas.append(position(element("div", "block"), { ...box, y: top }));
    for (const cell of box.cells) {
      Object.assign(cell, { x: cell.x + box.x, y: cell.y + top });
      cell.button = canvas.appendChild(position(cell.group ? groupButton(cell) : moreButton(cell), cell));
      drawing.cells.set(cell.group ?? cell, cell);
    }
  }
  zoomTo(scale);
}

// highlight marks the selected group, the groups above and below it, and those that a search found.
function highlight(selected, matches) {
  const [above, below] = ["parents", "children"].map((direction) => reach(selected ? [selected] : [], direction));
  const first = drawing.cells.get(selected) ?? drawing.cells.values().next().value;
  canvas.classList.toggle("selecting", drawing.cells.has(selected));
  for (const [group, cell] of drawing.cells) {
    cell.button.classList.toggle("related", above.has(group) || below.has(group));
    cell.button.classList.toggle("match", matches.has(group));
    cell.button.ariaCurrent = group === selected ? "true" : null;
    cell.button.tabIndex = cell === first ? 0 : -1; // One tab stop, then arrow keys.
  }
  for (const { from, to, element: path } of drawing.edges) {
    const isRelated = from.members.some((group) => below.has(group)) || to.members.some((group) => above.has(group));
    path.classList.toggle("related", isRelated);
    if (isRelated) path.parentNode.append(path); // on top of the edges that share its lane
  }
}

// zoomTo keeps the middle of the view where it is.
function zoomTo(wanted) {
  const [x, y] = [viewport.scrollLeft + viewport.clientWidth / 2, viewport.scrollTop + viewport.clientHeight / 2];
  const factor = Math.min(Math.max(wanted, 0.05), 2) / scale;
  scale *= factor;
  canvas.style.cssText = `width:${drawing.width}px;height:${drawing.height}px;transform:scale(${scale})`;
  canvas.parentNode.style.cssText = `width:${Math.floor(drawing.width * scale)}px;height:${Math.floor(drawing.height * scale)}px`;
  viewport.scrollTo(x * factor - viewport.clientWidth / 2, y * factor - viewport.clientHeight / 2);
}

const widthScale = () => (viewport.offsetWidth - 18) / drawing.width; // less a scroll bar
const wholeScale = () => Math.min(widthScale(), viewport.offsetHeight / drawing.height, 1.25);

// readableScale shows all of a small drawing, and the full width of a tall one, unless the text would get too small.
function readableScale() {
  return wholeScale() >= 0.8 ? wholeScale() : Math.min(Math.max(widthScale(), 0.7), 1);
}

// neighbour returns the cell that an arrow key leads to: a parent or child where there is one, else the nearest that way.
function neighbour(from, dx, dy) {
  const distance = (to) => {
    const gapX = Math.max(to.x - from.x - from.width, from.x - to.x - to.width, 0);
    const ahead = dx ? dx * (to.x - from.x) : dy * (to.y - from.y);
    return ahead <= 0 ? Infinity : ahead + (dx ? 20 * Math.abs(to.y - from.y) : 20 * gapX + Math.abs(to.x - from.x) / 20);
  };
  const nearest = (cells) => cells.filter((to) => to && distance(to) < Infinity).sort((a, b) => distance(a) - distance(b))[0];
  const all = [...drawing.cells.values()];
  if (dy) return nearest(all);
  const beside = nearest(all.filter((to) => to.y === from.y && distance(to) <= (dx > 0 ? from : to).width + BLOCK_GAP));
  return beside ?? nearest((from.group?.[dx > 0 ? "children" : "parents"] ?? []).map((group) => drawing.cells.get(group)));
}

