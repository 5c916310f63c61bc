// What a test can do to the page, and see of it. It goes through the elements only, as a reader would.

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((found) => found.textContent).join("|");
const box = (name) => all(".group").find((found) => found.querySelector(".name").textContent === name);
const focused = () => document.activeElement.querySelector(".name")?.textContent ?? document.activeElement.id;

// click hits whatever lies on top at the middle of an element.
function click(target) {
  target.scrollIntoView({ block: "center", inline: "center" });
  const { x, y, width, height } = target.getBoundingClientRect();
  document.elementFromPoint(x + width / 2, y + height / 2).click();
}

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
  return ends.flatMap(([a, b]) => ends.filter(([c, d]) => Math.abs(b.x - d.x) < 1 && a.y < c.y - 1 && b.y > d.y + 1)).length;
}

const seen = [];
const see = (...values) => seen.push(...values.map(String));

function drive(steps) {
  window.onerror = (message) => see(message);
  try {
    steps();
  } catch (error) {
    see(error.stack);
  }
  document.documentElement.textContent = `seen=${encodeURIComponent(JSON.stringify(seen))};`;
}
