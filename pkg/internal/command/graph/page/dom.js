// Helpers that create elements and format text.

/** @param {number} n */
const number = (n) => n.toLocaleString("en");

/**
 * @param {number} n
 * @param {string} noun
 */
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} id the name of an element of page.html */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * element takes strings as text, never as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} content
 */
function element(tag, className, ...content) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content);
  return made;
}

/**
 * @param {string} className
 * @param {string} label
 * @param {() => void} action
 */
function actionButton(className, label, action) {
  const button = element("button", className, label);
  button.onclick = action;
  return button;
}

// A list shows this many items at first, and ten times as many at each request.
const LIST_PREVIEW = 40;

/**
 * @template Item
 * @param {string} className
 * @param {Item[]} items
 * @param {(item: Item) => Node | string} render
 */
function growingList(className, items, render, preview = LIST_PREVIEW) {
  const list = element("ul", className);
  /** @param {number} limit */
  const showUpTo = (limit) => {
    const isAll = items.length <= limit + 1; // A button in place of one item would save nothing.
    for (const item of items.slice(list.children.length, isAll ? items.length : limit))
      list.append(element("li", "", render(item)));
    if (isAll) return;
    const showMore = () => {
      more.remove();
      showUpTo(Math.max(limit * 10, LIST_PREVIEW));
      const next = /** @type {HTMLElement} */ (list.children[limit]);
      next.tabIndex = -1;
      next.focus({ preventScroll: true });
    };
    const more = list.appendChild(
      element("li", "", actionButton("chip", `${number(items.length - limit)} more`, showMore)),
    );
  };
  showUpTo(preview);
  return list;
}

/**
 * section returns nothing to show if there is no item.
 * @template Item
 * @param {string} title
 * @param {string} className
 * @param {Item[]} items
 * @param {(item: Item) => Node | string} render
 */
function section(title, className, items, render, preview = LIST_PREVIEW) {
  if (items.length === 0) return "";
  return element(
    "section",
    "",
    element("h3", "", `${title} · ${number(items.length)}`),
    growingList(className, items, render, preview),
  );
}

/**
 * disclosure makes its content only when it is first opened.
 * @param {(Node | string)[]} title
 * @param {boolean} isOpen
 * @param {() => Node} content
 */
function disclosure(title, isOpen, content) {
  const summary = element("summary", "", ...title);
  const details = element("details", "", summary);
  const fill = () => {
    if (details.children.length === 1) details.append(content());
  };
  details.open = isOpen;
  summary.onclick = details.ontoggle = fill;
  if (isOpen) fill();
  return details;
}
