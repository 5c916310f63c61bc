// The selection and the search are stored in the URL, so that a reload, a link and Back all keep them.

/**
 * @typedef {object} Choice
 * @property {Subject | undefined} subject
 * @property {{kind: string, key: string}} [gone] what the address names and the page does not have
 * @property {string} query
 * @property {string} view "all" draws every group, "near" those around the subject, and "" what suits the size
 */

/** @returns {Choice} */
function choiceInAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  /** @type {Record<string, Subject[]>} */
  const subjects = { group: namedGroups, host: hosts, play: allPlays };
  const kind = Object.keys(subjects).find((each) => parts.has(each)) ?? "";
  const key = parts.get(kind) ?? "";
  const subject = subjects[kind]?.find((each) => each.key === key);
  const gone = kind && !subject ? { kind, key } : undefined;
  return { subject, gone, query: parts.get("search") ?? "", view: parts.get("view") ?? "" };
}

/** @param {Choice} choice */
function addressOf({ subject, gone, query, view }) {
  const parts = new URLSearchParams();
  const named = subject ?? gone;
  if (named) parts.set(named.kind, named.key);
  if (query) parts.set("search", query);
  if (view) parts.set("view", view);
  return `#${parts}`;
}

/**
 * link selects a subject. It is a real link, so it can be copied or opened in another tab.
 * @param {string} className
 * @param {Subject} subject
 */
function link(className, subject, label = subject.name) {
  const made = element("a", className, label);
  made.href = addressOf({ subject, query: "", view: "" });
  made.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(subject);
  };
  return made;
}
