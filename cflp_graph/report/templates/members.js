{% include "network.js" %}

{% include "neighbourhood.js" %}

{% include "member.js" %}

// Find a member by typing.
const MOST_MATCHES = 8;

// A function from what was typed to the members that match: whole ids and names first, then by their ties.
function memberSearch(network) {
  const entries = [...network.degrees.keys()].map((node) => {
    const spellings = [network.ids[node], network.name(node)];
    return { node, spellings, foldings: spellings.map(folded) };
  });
  return (typed) => {
    const matches = matcher(typed);
    const whole = folded(typed);
    const found = entries.filter((entry) => matches(entry.foldings.join(" ")));
    const exact = found.filter((entry) => entry.spellings.includes(typed));
    const alike = found.filter((entry) => entry.foldings.includes(whole));
    return [...new Set([...exact, ...alike, ...found])].map((entry) => entry.node);
  };
}

function describeMatches(typed, count) {
  if (!typed) return "Or start from those with the most ties:";
  if (!count) return `No member on this page matches “${typed}”.`;
  const found = `Found ${counted(count, "member")}`;
  return count > MOST_MATCHES ? `${found}. These are the first ${MOST_MATCHES}:` : `${found}:`;
}

function addFinder(box, network) {
  const search = memberSearch(network);
  const input = html("input", { type: "search", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const status = html("p", { role: "status", class: "quiet" });
  const matches = html("div", { class: "matches" });
  const view = html("div", { class: "member" });
  let shown;

  function show(member) {
    shown = member;
    view.replaceChildren(...memberView(network, member, open, box.clientWidth));
  }

  function open(member) {
    show(member);
    view.firstChild.focus();
  }

  // The best match shows at once, and the keyboard stays in the box.
  function refresh() {
    const typed = input.value.trim();
    const found = search(typed);
    status.textContent = describeMatches(typed, found.length);
    matches.replaceChildren(...found.slice(0, MOST_MATCHES).map((node) => button(network.nameAndId(node), () => open(node))));
    if (typed && found.length) show(found[0]);
    else view.replaceChildren();
  }

  input.addEventListener("input", refresh);
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) view.firstChild?.focus();
  });
  // The picture is drawn to the page's width, so that its labels keep their size when a phone is turned.
  window.addEventListener("resize", () => {
    view.querySelector("figure")?.replaceWith(neighbourhood(network, shown, box.clientWidth));
  });
  box.querySelector(".without-script").replaceWith(html("label", {}, "Type a member's name or id", input), status, matches, view);
  refresh();
}

document.addEventListener("DOMContentLoaded", () => {
  for (const data of document.querySelectorAll(".finder script")) {
    addFinder(data.parentElement, new Network(JSON.parse(data.textContent)));
  }
});
