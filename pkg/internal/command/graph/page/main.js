// The current selection, and the controls that change it.

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const everything = reach(roots, "children");
// A small inventory is drawn whole. A fleet opens on its top groups, and unfolds from the selected one.
const opening = groups.length <= MOST_CARDS ? everything : spread(roots, "children");

/** @type {Choice} */
let chosen = { subject: undefined, query: "", view: "" };
let found = find("");
/**
 * wanted are the groups that the choice asks for, and shown are those of them that there is room for.
 * @type {Set<Group>}
 */
let wanted = new Set();
let shown = wanted;
/**
 * A block never hides a revealed group.
 * @type {Set<Group>}
 */
const revealed = new Set();

/**
 * groupsFor returns the groups to draw. It prefers those on the screen, so that the drawing moves only to show more.
 * @param {Choice} choice
 */
function groupsFor({ subject, query, view }) {
  const own = subject ? groupsOf(subject) : [];
  /** @param {Set<Group>} some */
  const showsSubject = (some) => own.every((group) => some.has(group) && (group !== subject || !isFolded(group, some)));
  const usual = view === "all" ? everything : found.marked.size > 0 ? spread(found.marked, "parents") : opening;
  if (!subject) return usual;
  if (view === "near" && own.length > 0) return groupsAround(subject);
  const isSameView = query === chosen.query && view === chosen.view && wanted.size > 0;
  if (isSameView && showsSubject(shown)) return wanted;
  if (showsSubject(drawable(usual))) return usual;
  return opening === everything ? everything : groupsAround(subject);
}

/**
 * @param {Choice} choice
 * @param {boolean} isReturn the reader goes back to it
 */
function show(choice, isReturn) {
  if (choice.query !== chosen.query) found = find(choice.query);
  const next = groupsFor(choice);
  const own = choice.subject ? groupsOf(choice.subject) : [];
  const isNew = next.size !== wanted.size || [...next].some((group) => !wanted.has(group));
  chosen = choice;
  for (const group of [...own, ...[...found.marked].slice(0, 1)]) revealed.add(group);
  if (isNew) [wanted, shown] = [next, drawable(next)];
  if (isNew || own.some((group) => !cellOf(group))) draw(shown, revealed);
  highlight(choice.subject, found.marked);
  if (searchBox.value !== choice.query) searchBox.value = choice.query;
  showStatus();
  showDetails(choice, found, isReturn);
  if (isNew) {
    zoomTo(readableScale());
    viewport.scrollTo(0, 0);
  }
  cellOf(own[0] ?? [...found.marked][0])?.button.scrollIntoView({
    block: isNew ? "center" : "nearest",
    inline: "nearest",
  });
}

function showStatus() {
  const parts = chosen.query.trim()
    ? [
        `${count(found.groups.length, "group")}, ${count(found.hosts.length, "host")} and ` +
          `${count(found.plays.length, "play")} found`,
      ]
    : [`${count(groups.length, "group")}, ${count(roots[0].hostCount, "host")}`];
  if (shown !== wanted) parts.push(`only ${number(shown.size)} groups are drawn, so search or isolate one to see more`);
  else if (shown.size < groups.length && !chosen.query)
    parts.push(`${count(drawing.cells.filter((cell) => cell.group).length, "group")} drawn`);
  byId("status").textContent = parts.join("; ");
  byId("reset").hidden =
    !chosen.query && shown.size === opening.size && [...shown].every((group) => opening.has(group));
  byId("draw-all").hidden = opening.size === everything.size || wanted.size === everything.size;
}

/**
 * choose adds a change to the browser's history. A correction replaces the current entry instead.
 * @param {Partial<Choice>} change
 */
function choose(change, { isCorrection = false, isReturn = false } = {}) {
  const choice = { ...chosen, gone: undefined, ...change };
  if (addressOf(choice) !== addressOf(chosen)) location[isCorrection ? "replace" : "assign"](addressOf(choice));
  show(choice, isReturn);
}

/** @param {Subject} subject */
function goTo(subject) {
  choose({ subject, view: chosen.view === "near" && subject !== chosen.subject ? "" : chosen.view });
  const cell = cellOf(subject);
  focusOn(cell);
  if (document.activeElement !== cell?.button) panel.focus();
}

/** @param {Group} group */
function isolate(group) {
  choose({ subject: group, view: "near" });
  focusOn(cellOf(group));
}

// clearSelection keeps the search, so that the reader is back at its results.
function clearSelection() {
  const { subject, view } = chosen;
  choose({ subject: undefined, view: view === "near" ? "" : view }, { isReturn: true });
  if (!isShowingResults() || !panel.contains(document.activeElement)) focusOn(cellOf(subject));
}

/** @param {Group[]} collapsed */
function reveal(collapsed) {
  for (const group of collapsed) revealed.add(group);
  draw(shown, revealed);
  highlight(chosen.subject, found.marked);
  showStatus();
  focusOn(cellOf(collapsed[0]));
}

/** @param {DrawnCell | undefined} cell */
function focusOn(cell) {
  cell?.button.focus({ preventScroll: true });
  cell?.button.scrollIntoView({ block: "nearest", inline: "nearest" });
}

const focusedCell = () => drawing.cells.find((cell) => cell.button === document.activeElement);

/**
 * @param {number} dx
 * @param {number} dy
 */
function step(dx, dy) {
  const from = focusedCell();
  focusOn(from ? neighbour(from, dx, dy) : (cellOf(chosen.subject) ?? drawing.cells[0]));
}

const isShowingResults = () => !chosen.subject && chosen.query.trim() !== "";

/**
 * stepInResults moves the focus along the search results. Before the first one lies the search box.
 * @param {number} direction
 */
function stepInResults(direction) {
  const stops = /** @type {HTMLElement[]} */ ([searchBox, ...panel.querySelectorAll("section a, section button")]);
  const focused = document.activeElement;
  const at = stops.findIndex((stop) => stop === focused || (focused?.tagName === "LI" && focused.contains(stop)));
  stops[Math.max(at, 0) + direction]?.focus();
}

const zoomIn = () => zoomTo(drawing.scale * 1.25);
const zoomOut = () => zoomTo(drawing.scale / 1.25);
const zoomToFit = () => zoomTo(wholeScale());

/** @type {Record<string, () => void>} */
const shortcuts = {
  "/": () => {
    searchBox.focus();
    searchBox.select();
  },
  Escape: clearSelection,
  ArrowLeft: () => step(-1, 0),
  ArrowRight: () => step(1, 0),
  ArrowUp: () => step(0, -1),
  ArrowDown: () => step(0, 1),
  i: () => {
    const subject = focusedCell()?.group ?? chosen.subject;
    if (subject?.kind === "group") isolate(subject);
  },
  "+": zoomIn,
  "=": zoomIn,
  "-": zoomOut,
  0: zoomToFit,
};

/** @type {Record<string, () => void>} */
const searchShortcuts = {
  Escape: () => {
    searchBox.blur();
    clearSelection();
  },
  Enter: () => found.best && goTo(found.best),
  ArrowDown: () => {
    if (chosen.subject && chosen.query.trim()) clearSelection();
    searchBox.focus();
    if (isShowingResults()) stepInResults(1);
  },
};

/** @type {Record<string, () => void>} */
const resultShortcuts = {
  ArrowLeft: () => stepInResults(-1),
  ArrowUp: () => stepInResults(-1),
  ArrowRight: () => stepInResults(1),
  ArrowDown: () => stepInResults(1),
};

/** @param {KeyboardEvent} event */
function shortcutFor({ key, target }) {
  if (target === searchBox) return searchShortcuts[key];
  if (!key.startsWith("Arrow") || !(target instanceof Node && panel.contains(target))) return shortcuts[key];
  return isShowingResults() ? resultShortcuts[key] : undefined; // Other details scroll.
}

document.addEventListener("keydown", (event) => {
  const action = shortcutFor(event);
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

// Dragging the drawing moves it. Dragging a scroll bar, which lies outside the client area, is left to the browser.
const LEAST_DRAG = 4;
let isDragging = false;
let dragged = 0;
/** @param {MouseEvent} event */
const isOnScrollBar = (event) =>
  event.target === viewport && (event.offsetX >= viewport.clientWidth || event.offsetY >= viewport.clientHeight);
viewport.addEventListener("mousedown", (event) => {
  isDragging = !isOnScrollBar(event);
  dragged = 0;
});
document.addEventListener("mousemove", (event) => {
  isDragging &&= event.buttons === 1;
  if (!isDragging) return;
  dragged += Math.hypot(event.movementX, event.movementY);
  viewport.scrollBy(-event.movementX, -event.movementY);
});

/**
 * The first click of a double click may redraw, so that the second lands elsewhere. This is where the first landed.
 * @type {Group | undefined}
 */
let firstClicked;

/**
 * filterClick runs before the handlers of the boxes. A click from the keyboard has a detail of 0.
 * @param {MouseEvent} event
 */
function filterClick(event) {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  const endsDrag = event.detail > 0 && dragged >= LEAST_DRAG;
  if (endsDrag || event.detail > 1) {
    event.stopPropagation();
    if (!endsDrag && firstClicked) isolate(firstClicked);
    firstClicked = undefined;
    return;
  }
  firstClicked = drawing.cells.find((cell) => cell.button === button)?.group;
  if (!button && !isOnScrollBar(event)) clearSelection();
}
viewport.addEventListener("click", filterClick, { capture: true });

searchBox.oninput = () => {
  const isCorrection = chosen.query !== "" && !chosen.subject;
  choose({ subject: undefined, query: searchBox.value, view: "" }, { isCorrection });
};
byId("enlarge").onclick = () => {
  const isEnlarged = document.body.classList.toggle("enlarged");
  byId("enlarge").textContent = isEnlarged ? "Show the drawing" : "Enlarge details";
  byId("enlarge").ariaExpanded = String(isEnlarged);
  if (!isEnlarged) cellOf(chosen.subject)?.button.scrollIntoView({ block: "center", inline: "nearest" });
};
byId("reset").onclick = () => choose({ subject: undefined, query: "", view: "" });
byId("draw-all").onclick = () => choose({ query: "", view: "all" });
byId("zoom-in").onclick = zoomIn;
byId("zoom-out").onclick = zoomOut;
byId("zoom-fit").onclick = zoomToFit;
window.onhashchange = () => {
  const choice = choiceInAddress();
  if (addressOf(choice) !== addressOf(chosen)) show(choice, true);
};

for (const severity of ["error", "warning"]) {
  const total = findings.filter((finding) => finding.severity === severity).length;
  if (total > 0)
    byId("tally").append(
      actionButton(`action ${severity}`, count(total, severity), () => choose({ subject: undefined, query: "" })),
    );
}
show(choiceInAddress(), false);
