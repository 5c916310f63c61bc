// The details beside the drawing.

const panel = document.getElementById("panel");
// A list shows this many items at first, and ten times as many at each request.
const LIST_PREVIEW = 40;

const KEYS = [
  ["/", "Search"],
  ["← ↑ ↓ →", "Move between groups"],
  ["Enter", "Show a group's details"],
  ["i", "Isolate the group"],
  ["+ − 0", "Zoom in, out, to fit"],
  ["Esc", "Go back"],
];

function section(title, className, items, render) {
  if (items.length === 0) return "";
  const list = element("ul", className);
  const showUpTo = (limit) => {
    for (const item of items.slice(list.children.length, limit)) list.append(element("li", "", render(item)));
    if (items.length <= limit) return;
    const more = element("button", "chip", `${number(items.length - limit)} more`);
    more.onclick = () => {
      more.parentNode.remove();
      showUpTo(limit * 10);
      list.children[limit].tabIndex = -1;
      list.children[limit].focus({ preventScroll: true });
    };
    list.append(element("li", "", more));
  };
  showUpTo(LIST_PREVIEW);
  return element("section", "", element("h3", "", `${title} · ${number(items.length)}`), list);
}

function groupChip(group) {
  const chip = element("button", "chip", group.name);
  chip.onclick = () => goTo(group);
  return chip;
}

function findingNote({ severity, text, place }) {
  return element("div", `finding ${severity}`, element("b", "", severity), " ", text, element("span", "place", place));
}

const playNote = ({ text, place }) => element("div", "", text, element("span", "place", place));

function groupDetails(group) {
  const only = element("button", "action", "Isolate");
  only.title = "Draw only the groups above and below this one";
  only.onclick = () => isolate(group);
  return [
    element("h2", "", group.name),
    element("p", "quiet", group.summary),
    only,
    section("Findings", "notes", group.findings, findingNote),
    section("Hosts", "chips", hostsOf(group), (host) => element("span", "chip", host)),
    section("Parents", "chips", group.parents, groupChip),
    section("Children", "chips", group.children, groupChip),
    section("Plays", "notes", group.plays, playNote),
  ];
}

function overview(matches) {
  const those = (title, test) => section(title, "chips", groups.filter(test), groupChip);
  return [
    element("h2", "", "Overview"),
    element("p", "quiet", "Choose a group to see its hosts, plays and findings."),
    section("Matches", "chips", [...matches], groupChip),
    those("Mismatched", (group) => group.mismatched),
    those("With findings", (group) => group.findings.length > 0),
    those("Made at run time", (group) => group.runTime),
    those("Empty", (group) => group.empty),
    element("h3", "", "Keys"),
    element("dl", "keys", ...KEYS.flatMap(([key, action]) => [element("dt", "", key), element("dd", "", action)])),
  ];
}

function showDetails(selected, matches) {
  panel.replaceChildren(...(selected ? groupDetails(selected) : overview(matches)));
  panel.scrollTop = 0;
}

