// What the reader has chosen, and the controls that change it.

const searchBox = document.getElementById("search");
const resetButton = document.getElementById("reset");
const everything = reach(roots, "children");

// wanted are the groups that pass the search or the isolation, and shown are those of them that there is room for.
let wanted = everything;
let shown = everything;
let matches = new Set();
let selected = null;
// No block may hold back a revealed group.
const revealed = new Set();

function redraw() {
  draw(shown, revealed);
  highlight(selected, matches);
}

// show draws a new choice of groups, with one of them in the middle.
function show(chosen, status, middle) {
  wanted = chosen;
  shown = drawable(wanted);
  if (shown !== wanted) status += `; only ${number(shown.size)} groups are drawn, so search or isolate one to see more`;
  document.getElementById("status").textContent = status;
  resetButton.hidden = wanted === everything;
  redraw();
  zoomTo(readableScale());
  drawing.cells.get(middle)?.button.scrollIntoView({ block: "center", inline: "nearest" });
  showDetails(selected, matches);
}

function clearSearch() {
  searchBox.value = "";
  matches = new Set();
}

function showEverything() {
  clearSearch();
  show(everything, `${count(groups.length, "group")}, ${count(hosts.length, "host")}`, selected ?? roots[0]);
}

function search() {
  const text = searchBox.value.trim();
  if (text === "") return showEverything();
  matches = findGroups(text);
  selected = null;
  const status = `${count(matches.size, "group")} of ${number(groups.length)} found`;
  show(reach(matches, "parents"), status, matches.values().next().value);
}

function isolate(group) {
  clearSearch();
  selected = group;
  show(lineage(group), `Only the groups above and below ${group.name}`, group);
  focusOn(group);
}

function select(group) {
  selected = group;
  revealed.add(group);
  highlight(selected, matches);
  showDetails(selected, matches);
}

// goTo selects a group that may not be drawn yet.
function goTo(group) {
  select(group);
  if (!drawing.cells.has(group)) redraw();
  if (!drawing.cells.has(group)) isolate(group);
  focusOn(group);
}

function reveal(members) {
  const next = members.find((group) => !drawing.cells.has(group));
  for (const group of members) revealed.add(group);
  redraw();
  focusOn(next);
}

function focusOn(key) {
  const { button } = drawing.cells.get(key);
  button.focus({ preventScroll: true });
  button.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function goBack() {
  if (wanted === everything) return select(null);
  showEverything();
  if (drawing.cells.has(selected)) focusOn(selected);
}

const focusedCell = () => [...drawing.cells.values()].find((cell) => cell.button === document.activeElement);

function step(dx, dy) {
  const from = focusedCell();
  const to = from ? neighbour(from, dx, dy) : (drawing.cells.get(selected) ?? drawing.cells.values().next().value);
  if (to) focusOn(to.group ?? to);
}

const zoomIn = () => zoomTo(scale * 1.25);
const zoomOut = () => zoomTo(scale / 1.25);
const zoomToFit = () => zoomTo(wholeScale());

const shortcuts = {
  "/": () => {
    searchBox.focus();
    searchBox.select();
  },
  Escape: goBack,
  ArrowLeft: () => step(-1, 0),
  ArrowRight: () => step(1, 0),
  ArrowUp: () => step(0, -1),
  ArrowDown: () => step(0, 1),
  i: () => {
    const group = focusedCell()?.group ?? selected;
    if (group) isolate(group);
  },
  "+": zoomIn,
  "=": zoomIn,
  "-": zoomOut,
  0: zoomToFit,
};

const searchShortcuts = {
  Escape: goBack,
  Enter: () => matches.size > 0 && goTo(matches.values().next().value),
};

document.onkeydown = (event) => {
  const action = (event.target === searchBox ? searchShortcuts : shortcuts)[event.key];
  const scrollsPanel = event.key.startsWith("Arrow") && panel.contains(event.target);
  if (!action || scrollsPanel || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};

// Dragging the drawing moves it. Dragging a scroll bar, which lies outside the client area, is left to the browser.
let isDragging = false;
viewport.onmousedown = (event) => {
  isDragging = event.target !== viewport || (event.offsetX < viewport.clientWidth && event.offsetY < viewport.clientHeight);
};
document.onmousemove = (event) => {
  isDragging &&= event.buttons === 1;
  if (isDragging) viewport.scrollBy(-event.movementX, -event.movementY);
};

searchBox.oninput = search;
resetButton.onclick = goBack;
document.getElementById("zoom-in").onclick = zoomIn;
document.getElementById("zoom-out").onclick = zoomOut;
document.getElementById("zoom-fit").onclick = zoomToFit;

showEverything();
