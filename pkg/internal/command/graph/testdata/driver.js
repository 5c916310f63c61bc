// What a test can do to the page, and see of it. It goes through the elements only, as a reader would.

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) =>
  all(selector)
    .map((found) => found.textContent)
    .join("|");
const box = (name) => all(".group").find((found) => found.querySelector(".name").textContent === name);
const link = (text) => all("#panel a, #panel button, summary").find((found) => found.textContent.startsWith(text));
// rows returns the items under a heading of the details, with a space between their parts.
const rows = (title) =>
  [
    ...all("section")
      .find((found) => found.firstChild.textContent.startsWith(title))
      .querySelectorAll("li:not(:has(li))"),
  ]
    .map((row) => row.innerText.replace(/\s+/g, " ").trim())
    .join("|");
const focused = () => document.activeElement.querySelector(".name")?.textContent ?? document.activeElement.id;

// click hits whatever lies on top at the middle of an element.
const click = (target) => clickAt(...middleOf(target));

function mouse(kinds, clientX, clientY, more) {
  const target = document.elementFromPoint(clientX, clientY);
  if (kinds.includes("mousedown")) target.closest("a, button")?.focus({ preventScroll: true });
  const options = { bubbles: true, cancelable: true, detail: 1, clientX, clientY, ...more };
  for (const kind of kinds) target.dispatchEvent(new MouseEvent(kind, options));
}

const clickAt = (x, y) => mouse(["mousedown", "click"], x, y);

function middleOf(target) {
  target.scrollIntoView({ block: "center", inline: "center" });
  const [{ x, y, width, height }] = target.getClientRects();
  return [x + width / 2, y + height / 2];
}

// doubleClick sends the second click to whatever lies there after the first.
function doubleClick(target) {
  const [x, y] = middleOf(target);
  clickAt(x, y);
  mouse(["mousedown", "click", "dblclick"], x, y, { detail: 2 });
}

// drag ends with a click on the element where it began, as it does when the drawing follows the pointer.
function drag(target, movementY) {
  const [x, y] = middleOf(target);
  mouse(["mousedown"], x, y);
  mouse(["mousemove"], x, y + movementY, { buttons: 1, movementY });
  target.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
}

// back presses the browser's Back, and waits until the page has followed.
async function back() {
  const before = location.hash;
  history.back();
  // The events of earlier steps may still be on their way.
  while (location.hash === before)
    await new Promise((resolve) => window.addEventListener("hashchange", resolve, { once: true }));
}

// smallestText returns the size on the screen, in pixels, of the smallest text in the drawing.
function smallestText() {
  const sizes = all(".group > *").map((text) => parseFloat(getComputedStyle(text).fontSize));
  return (Math.min(...sizes) * all("#canvas")[0].getBoundingClientRect().width) / all("#canvas")[0].offsetWidth;
}

// cutNames counts the names that do not fit into their box.
const cutNames = () => all(".name").filter((name) => name.scrollWidth > name.clientWidth).length;

function type(text) {
  const [input] = all("input");
  input.focus();
  input.value = text;
  input.dispatchEvent(new Event("input"));
}

function press(...keys) {
  for (const key of keys) document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

function overlaps() {
  const places = all(".group").map((found) => found.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return places.filter((a, i) => places.slice(i + 1).some((b) => meet(a, b))).length;
}

// crossings counts the pairs of edges that swap places between the same two columns.
function crossings() {
  const ends = all("path").map((path) => [path.getPointAtLength(0), path.getPointAtLength(path.getTotalLength())]);
  return ends.flatMap(([a, b]) => ends.filter(([c, d]) => Math.abs(b.x - d.x) < 1 && a.y < c.y - 1 && b.y > d.y + 1))
    .length;
}

const seen = [];
const see = (...values) => seen.push(...values.map(String));

async function drive(steps) {
  window.onerror = (message) => see(message);
  try {
    await steps();
  } catch (error) {
    see(error.stack);
  }
  return seen;
}
