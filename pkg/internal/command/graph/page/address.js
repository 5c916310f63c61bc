// The reader's choice lives in the address, so that a reload, a link and Back all keep it.

/**
 * @typedef {object} Choice
 * @property {Subject | undefined} subject
 * @property {string} query
 * @property {string} view "all" draws every group, "near" those around the subject, and "" what suits the inventory's size
 */

/** @returns {Choice} */
function choiceInAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const [group, host, play] = ["group", "host", "play"].map((kind) => parts.get(kind));
  return {
    subject: namedGroups.find(({ key }) => key === group) ?? hosts.find(({ key }) => key === host) ?? allPlays.find(({ key }) => key === play),
    query: parts.get("search") ?? "",
    view: parts.get("view") ?? "",
  };
}

/** @param {Choice} choice */
function addressOf({ subject, query, view }) {
  const parts = new URLSearchParams();
  if (subject) parts.set(subject.kind, subject.key);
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

